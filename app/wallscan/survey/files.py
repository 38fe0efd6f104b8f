"""Find the photos in a folder."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from wallscan.overlay.drawing import OVERLAY_COMMENT
from wallscan.photo import format_of
from wallscan.survey.folder import MARK, is_survey
from wallscan.survey.photo_table import PHOTO_TABLE

OVERLAY_SUFFIX = ".overlay.jpg"
HEAD_BYTES = 64
# With these endings a file was meant as a photo, so one that cannot be read is listed, not passed over.
PHOTO_SUFFIX = re.compile(
    r"(?i)\.(jpe?g?|jfif|mpo|png|webp|tiff?|bmp|hei[cf]|hif|avif|gif|jxl|jp2|dng|cr[23]|nef|arw|raf|orf|rw2)"
)
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


@dataclass
class Listing:
    names: list[str] = field(default_factory=list)  # relative, with forward slashes
    other_files: int = 0


def list_photos(folder: Path) -> Listing:
    """Linked folders are followed once. Hidden files, overlays and the output of surveys are left out.

    A folder that cannot be listed is named like a photo, so that it shows among the failures.
    """
    listing, seen = Listing(), set()

    def add(path: Path) -> None:
        listing.names.append(path.relative_to(folder).as_posix())

    for parent, folders, files in os.walk(folder, onerror=lambda error: add(Path(error.filename)), followlinks=True):
        here = Path(parent)
        if (real := here.resolve()) in seen or is_survey(here):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in SYSTEM_FOLDERS)
        for path in (here / name for name in sorted(files) if not name.startswith(".")):
            if _is_photo(path):
                add(path)
            elif path.name.lower() != PHOTO_TABLE:
                listing.other_files += 1
    return listing


def is_passed_over(name: str) -> bool:
    """Whether a file of this name would not be listed as a photo, or would hide its folder."""
    *folders, file = name.split("/")
    return (
        file.lower() in (PHOTO_TABLE, MARK)
        or file.endswith(OVERLAY_SUFFIX)
        or not set(folders).isdisjoint(SYSTEM_FOLDERS)
    )


def _is_photo(path: Path) -> bool:
    head = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(HEAD_BYTES)
    if OVERLAY_COMMENT in head or path.name.endswith(OVERLAY_SUFFIX):
        return False
    return bool(PHOTO_SUFFIX.fullmatch(path.suffix) or format_of(head))
