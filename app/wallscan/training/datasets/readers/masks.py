"""Read photos with mask files: black and white, class numbers, a palette or colours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from wallscan.errors import BadDatasetError
from wallscan.progress import progress
from wallscan.training.datasets.labels import UNSURE_NAME, alias_key, meaning_of, target_of, words_of
from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import Folder, PhotoFinder, read_lines
from wallscan.training.datasets.readers.shapes import MaskFile, lit, read_codes

UNNAMED = "mask"  # the class of black and white masks that nothing names
MASK_FOLDER = re.compile(r"\b(masks?|labels?|lab|ann|annotations?|gt|ground truth|segmentation class( png)?)$")
PREVIEW_FOLDER = re.compile(r"segmentation (object|class visuali[sz]ation)")
MASK_ENDING = re.compile(r"[ _.-](mask|label|gt|seg)$", re.IGNORECASE)
MOST_CLASSES = 32  # a mask with more values than this has soft edges
VOID = 255  # among class numbers: not labelled, as Pascal VOC has it
SUSPECT_COVER = 0.8


@dataclass(frozen=True)
class _Scan:
    size: tuple[int, int]
    codes: set[int]  # empty if the mask has soft edges
    cover: float


def read_masks(folder: Folder, aliases: Mapping[str, str]) -> Export | None:
    def lies_in(path: Path, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(" ".join(words_of(name))) for name in folder.folders_of(path))

    previews = {path for path in folder.pictures if lies_in(path, PREVIEW_FOLDER)}
    pictures = [path for path in folder.pictures if path not in previews]
    masks = [path for path in pictures if lies_in(path, MASK_FOLDER) or MASK_ENDING.search(path.stem)]
    export = Export("PNG masks", not_photos=previews | set(masks))
    finder = PhotoFinder(folder, (path for path in pictures if path not in export.not_photos))
    photos = {mask: _photo_of(mask, finder) for mask in masks}
    if not any(photos.values()):
        return None

    legend, by_colour = _legend(folder)
    scans = {mask: _scan(folder, mask, by_colour) for mask in progress(masks, "Reading masks")}
    is_binary = not legend and _are_binary(list(scans.values()))
    one_per_folder = {mask.parent: mask for mask in masks}
    classes = {parent: _class_folder(folder, mask, aliases) for parent, mask in one_per_folder.items()}
    export.declared |= set(legend.values())
    numbered = {code for scan in scans.values() for code in scan.codes if code and code in legend}
    if numbered and not by_colour and str(VOID) not in aliases:
        legend.setdefault(VOID, UNSURE_NAME)
    for mask, scan in scans.items():
        named = None if legend else classes[mask.parent]
        if named or is_binary:
            export.cleared.add(named or UNNAMED)
            marks = [Mark(named or UNNAMED, MaskFile(mask))] if scan.cover else []
        elif scan.codes:
            codes = [code for code in sorted(scan.codes) if code or legend.get(0)]
            marks = [Mark(legend.get(code) or _code_name(code), MaskFile(mask, code, by_colour)) for code in codes]
        else:
            raise BadDatasetError(f"{folder.name(mask)} has blended values. Save it as a PNG with one value per class.")
        export.add(photos[mask], f"the photo of {folder.name(mask)}", marks, size=scan.size)
    if is_binary and median(scan.cover for scan in scans.values()) > SUSPECT_COVER:
        raise BadDatasetError("Most masks are nearly all white, and white is read as the defect. Invert them.")
    return export


def _photo_of(mask: Path, finder: PhotoFinder) -> Path | None:
    stem = MASK_ENDING.sub("", mask.stem)  # may still end in the photo's suffix, as in wall.jpg.png
    return finder.find(f"{mask.stem}.*", mask) or finder.find(f"{stem}.*", mask) or finder.find(stem, mask)


def _scan(folder: Folder, mask: Path, by_colour: bool) -> _Scan:
    try:
        codes = read_codes(mask, by_colour)
    except (OSError, SyntaxError, ValueError) as error:
        raise BadDatasetError(f"The mask {folder.name(mask)} cannot be read. Replace or remove it.") from error
    counted = Image.fromarray(codes).getcolors(MOST_CLASSES) or []
    size = codes.shape[1], codes.shape[0]
    return _Scan(size, {int(np.asarray(code)) for _, code in counted}, float(lit(codes).mean()))


def _are_binary(scans: list[_Scan]) -> bool:
    """One class throughout, though some files may write it as 1 and others as 255."""
    used = set().union(*(scan.codes for scan in scans)) - {0}
    return len(used) <= 1 or (used == {1, 255} and not any(scan.codes >= used for scan in scans))


def _class_folder(folder: Folder, mask: Path, aliases: Mapping[str, str]) -> str | None:
    """The class that the mask's place gives, as in masks/crack/ or crack/masks/."""
    names = [" ".join(words_of(name)) for name in folder.folders_of(mask)]
    bare = [MASK_FOLDER.sub("", name).strip() for name in reversed(names)]
    for name in (*reversed(folder.folders_of(mask)), *bare):
        if (meaning := meaning_of(name, aliases)) and (target_of(meaning) or alias_key(name) in aliases):
            return name
    # Beside masks/crack, masks/stain is a class too, and must be named as unknown.
    if len(names) > 1 and MASK_FOLDER.search(names[-2]):
        siblings = (path.name for path in mask.parents[1].iterdir())
        return mask.parent.name if any(target_of(meaning_of(name)) for name in siblings) else None
    return None


def _code_name(code: int) -> str:
    return str(code) if code <= 255 else f"#{code:06x}"


def _legend(folder: Folder) -> tuple[dict[int, str], bool]:
    """Class names by code, and whether the codes are colours."""
    for path in folder.called("labelmap.txt"):  # CVAT: crack:250,50,83::
        rows = _rows(folder, path, r"(.+?):\s*(\d+),\s*(\d+),\s*(\d+).*", "NAME:R,G,B::")
        return {int(red) << 16 | int(green) << 8 | int(blue): name for name, red, green, blue in rows}, True
    for path in folder.called("_classes.csv"):  # Roboflow: 1, crack
        rows = _rows(folder, path, r"\"?(\d+)\"?\s*[,;\t]\s*\"?([^\"]+?)\"?[,;\s]*", "VALUE, NAME")
        return {int(code): name for code, name in rows}, False
    for path in folder.called("class_names.txt"):  # LabelMe: a name on each line, from 0
        return dict(enumerate(read_lines(path))), False
    return {}, False


def _rows(folder: Folder, path: Path, pattern: str, form: str) -> list[tuple[str, ...]]:
    """Headers and comments do not fit. A code whose line is lost turns up as an unknown label."""
    rows = [row.groups() for line in read_lines(path) if (row := re.fullmatch(pattern, line))]
    if not rows:
        raise BadDatasetError(f"{folder.name(path)} has no line of the form {form}")
    return rows
