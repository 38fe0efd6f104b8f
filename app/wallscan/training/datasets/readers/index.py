"""Read a corpus that lists its photos, labels and split in ``index.csv``."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import cv2
from pydantic import BaseModel, BeforeValidator, field_validator

from wallscan.arrays import ByteImage
from wallscan.errors import BadDatasetError
from wallscan.schema.csv_rows import read_rows
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.datasets.readers.folder import read_text
from wallscan.vocabulary import Defect, Label

INDEX_FILE = "index.csv"

Presence = Annotated[bool, BeforeValidator(lambda cell: re.sub(r"[.,]0+$", "", cell))]  # pandas writes 1.0


class _Row(BaseModel):
    """An empty cell is left out, and so takes its default."""

    image: str
    split: Literal["train", "val", "test"]
    source: str
    group: str
    mask: str | None = None
    crack: Presence | None = None
    spall: Presence | None = None
    bughole: Presence | None = None
    efflorescence: Presence | None = None
    masked: frozenset[Defect] = frozenset()
    label: Label | None = None
    tags: frozenset[str] = frozenset()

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
    for row in read_rows(root / INDEX_FILE, _Row, BadDatasetError).values():
        sides[row.split].append(_sample(root, row))
    if shared := {each.group for each in sides["train"]} & {each.group for each in sides["val"] + sides["test"]}:
        raise BadDatasetError(f"{INDEX_FILE} puts the group {min(shared)} in train and in another split.")
    return Dataset(sides["train"], sides["val"], _credits(root / "README.md"), sides["test"], came_split=True)


def _sample(root: Path, row: _Row) -> Sample:
    return Sample(
        path=root / row.image,
        source=row.source,
        group=row.group,
        present={defect: present for defect in Defect if (present := getattr(row, defect, None)) is not None},
        label=row.label,
        masked=row.masked,
        read_flags=partial(_read_flags, root / row.mask) if row.mask else None,
        tags=row.tags,
    )


def _read_flags(path: Path) -> ByteImage:
    flags = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if flags is None:
        raise BadDatasetError(f"The mask {path} cannot be read.")
    return flags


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
