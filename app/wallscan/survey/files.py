"""Find the photos in a folder."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from wallscan.photo import format_of

SURVEY_MARK = "survey.json"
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
    """Linked folders are followed once. Hidden files and the output of surveys are left out.

    A folder that cannot be listed is named like a photo, so that it shows among the failures.
    """
    listing, seen = Listing(), set()

    def add(path: Path) -> None:
        listing.names.append(path.relative_to(folder).as_posix())

    for parent, folders, files in os.walk(folder, onerror=lambda error: add(Path(error.filename)), followlinks=True):
        here = Path(parent)
        if (real := here.resolve()) in seen or (SURVEY_MARK in files and "results" in folders):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in SYSTEM_FOLDERS)
        for path in (here / name for name in sorted(files) if not name.startswith(".")):
            if PHOTO_SUFFIX.fullmatch(path.suffix) or _starts_like_a_photo(path):
                add(path)
            else:
                listing.other_files += 1
    return listing


def _starts_like_a_photo(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return format_of(file.read(64)) is not None
    except OSError:
        return False
