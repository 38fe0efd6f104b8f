"""Write a file whole or not at all."""

import os
import shutil
import uuid
from pathlib import Path

DRAFT_SUFFIX = ".wallscan-draft"


def write_whole(path: Path, content: bytes) -> None:
    """A full disk, a kill or a power cut leaves the earlier file as it was. Missing folders are made."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        path.write_bytes(content)
        return
    target = path.resolve()  # a link stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
