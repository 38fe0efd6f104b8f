"""Write a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

DRAFT_SUFFIX = ".wallscan-draft"


def write_whole(path: Path, content: bytes) -> None:
    """A full disk, a kill or a power cut leaves the earlier file as it was. Missing folders are made."""
    write_together({path: content})


def write_together(files: Mapping[Path, bytes]) -> None:
    """Each file whole, and on a full disk none of them."""
    drafts = {}
    try:
        for path, content in files.items():
            if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
                path.write_bytes(content)
                continue
            target = path.resolve()  # a link stays a link
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{uuid.uuid4().hex}{DRAFT_SUFFIX}")
            with drafts[target].open("xb") as file:
                if target.exists():
                    shutil.copymode(target, drafts[target])
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
