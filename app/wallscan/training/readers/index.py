"""Read a corpus that lists its photos, labels and split in ``index.csv``."""

import csv
from functools import partial
from pathlib import Path

import cv2

from wallscan.arrays import ByteImage
from wallscan.errors import BadDatasetError
from wallscan.training.dataset import Dataset, Sample
from wallscan.vocabulary import Defect, Label


def read_index(root: Path) -> Dataset:
    with (root / "index.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    train, val = ([_sample(root, row) for row in rows if row["split"] == split] for split in ("train", "val"))
    return Dataset(train, val, _credits(root / "README.md"))


def _sample(root: Path, row: dict[str, str]) -> Sample:
    return Sample(
        path=root / row["image"],
        source=row["source"],
        group=row["group"],
        present={defect: row[defect] == "1" for defect in Defect if row[defect]},
        label=Label(row["label"]) if row["label"] else None,
        masked=frozenset(Defect(name) for name in row["masked"].split(";") if name),
        read_flags=partial(_read_flags, root / row["mask"]) if row["mask"] else None,
        tags=frozenset(filter(None, row["tags"].split(";"))),
    )


def _read_flags(path: Path) -> ByteImage:
    flags = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if flags is None:
        raise BadDatasetError(f"The mask {path} cannot be read.")
    return flags


def _credits(readme: Path) -> dict[str, tuple[str, str]]:
    """Credit and licence from the last two columns of the README's table of sources."""
    credits = {}
    for line in readme.read_text(encoding="utf-8").splitlines() if readme.exists() else []:
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("| `") and len(cells) == 5:
            names = cells[0].split(" (")[0].replace("`", "").split(", ")
            parts = [cell.split("; ") if len(names) > 1 else [cell] for cell in cells[3:]]
            credits |= {name: (credit, licence) for name, credit, licence in zip(names, *parts, strict=False)}
    return credits
