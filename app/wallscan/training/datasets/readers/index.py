"""Read a corpus that lists its photos, labels and split in ``index.csv``."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel, BeforeValidator, field_validator, model_validator

from wallscan.arrays import ByteImage
from wallscan.errors import BadDatasetError
from wallscan.schema.csv_rows import read_rows
from wallscan.training.datasets.dataset import Dataset, Sample, Truth
from wallscan.training.datasets.readers.folder import read_text
from wallscan.vocabulary import TARGETS, Defect, Label, Target

INDEX_FILE = "index.csv"
# A mask marks each of these defects with its bit, and "unknown here" with that bit times 16.
FLAGS = {Defect.CRACK: 1, Defect.SPALL: 2, Defect.BUGHOLE: 4, Defect.EFFLORESCENCE: 8}
ON = 255  # in a file of outlines/

Presence = Annotated[bool, BeforeValidator(lambda cell: re.sub(r"[.,]0+$", "", cell))]  # pandas writes 1.0


class _Outline(NamedTuple):
    defect: Defect
    path: Path
    holds_boxes: bool


class _Row(BaseModel):
    """An empty cell is left out, and so takes its default."""

    image: str
    split: Literal["train", "val", "test"]
    source: str
    group: str
    mask: str | None = None
    masked: frozenset[Defect] = frozenset()
    label: Label | None = None
    tags: frozenset[str] = frozenset()
    present: dict[Target, Presence] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, cells: dict[str, str]) -> dict[str, object]:
        return {**cells, "present": {target: cells[target] for target in TARGETS if target in cells}}

    @field_validator("split", "label", mode="before")
    @classmethod
    def _word(cls, cell: str) -> str:
        return cell.lower()

    @field_validator("masked", "tags", mode="before")
    @classmethod
    def _items(cls, cell: str) -> list[str]:
        return [item.strip() for item in cell.lower().split(";") if item.strip()]


def read_index(root: Path) -> Dataset:
    sides: dict[str, list[Sample]] = {"train": [], "val": [], "test": []}
    outlines = _find_outlines(root)
    rows = read_rows(root / INDEX_FILE, _Row, BadDatasetError).values()
    if any(row.mask for row in rows) and not any(row.masked for row in rows):
        raise BadDatasetError(f"{INDEX_FILE} gives masks, but no column `masked` says which defects they cover.")
    for row in rows:
        sides[row.split].append(_sample(root, row, outlines))
    if shared := {each.group for each in sides["train"]} & {each.group for each in sides["val"] + sides["test"]}:
        raise BadDatasetError(f"{INDEX_FILE} puts the group {min(shared)} in train and in another split.")
    return Dataset(sides["train"], sides["val"], _credits(root / "README.md"), sides["test"], came_split=True)


def _sample(root: Path, row: _Row, outlines: Mapping[tuple[str, str], list[_Outline]]) -> Sample:
    own = outlines.get((row.source, Path(row.image).stem), [])
    flagged = frozenset(FLAGS.keys() & row.masked if row.mask else ())
    return Sample(
        path=root / row.image,
        source=row.source,
        group=row.group,
        present=row.present,
        label=row.label,
        masked=flagged | {each.defect for each in own if not each.holds_boxes},
        read_truths=partial(_read_truths, root / (row.mask or ""), flagged, own),
        tags=row.tags,
    )


def _find_outlines(root: Path) -> dict[tuple[str, str], list[_Outline]]:
    """By source and the photo's stem. A folder that marks no pixel as certain can only hold boxes."""
    outlines = defaultdict(list)
    for defect in Defect:
        for folder in sorted(root.glob(f"outlines/{defect}/*/")):
            paths = sorted(folder.glob("[!.]*.png"))
            holds_boxes = not any(_read_levels(path).max() == ON for path in paths)
            for path in paths:
                outlines[folder.name, path.stem].append(_Outline(defect, path, holds_boxes))
    return outlines


def _read_truths(mask: Path, flagged: Collection[Defect], outlines: list[_Outline]) -> dict[Defect, Truth]:
    truths = {}
    if flagged:
        flags = _read_levels(mask)
        for defect in filter(flagged.__contains__, FLAGS):
            bit = FLAGS[defect]
            truths[defect] = Truth(flags & bit > 0, flags & (bit << 4) == 0, np.zeros(flags.shape, bool))
    for defect, path, holds_boxes in outlines:
        levels = _read_levels(path)
        unsure = (levels > 0) & (levels < ON)
        if not (holds_boxes and defect in truths):
            truths[defect] = Truth(levels == ON, ~unsure, unsure & holds_boxes)
    return truths


def _read_levels(path: Path) -> ByteImage:
    levels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if levels is None:
        raise BadDatasetError(f"The mask {path} cannot be read.")
    return levels


def _credits(readme: Path) -> dict[str, tuple[str, str]]:
    """Credit and licence from the last two columns of the README's table of sources."""
    credits: dict[str, tuple[str, str]] = {}
    for line in read_text(readme).splitlines() if readme.exists() else []:
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("| `") and len(cells) == 5:
            names = cells[0].split(" (")[0].replace("`", "").split(", ")
            parts = [cell.split("; ") if len(names) > 1 else [cell] for cell in cells[3:]]
            credits |= {name: (credit, licence) for name, credit, licence in zip(names, *parts, strict=False)}
    return credits
