"""Read the bughole paper's table: per row, 108 features and then 1 for a bughole or 0."""

import csv
import io
from pathlib import Path

import numpy as np

from wallscan.arrays import Array
from wallscan.errors import BadDatasetError
from wallscan.features.texture import NAMES

MIN_ROWS_PER_CLASS = 10


def read_feature_table(path: Path) -> tuple[Array, Array]:
    """Features and classes. A header, empty rows and a spreadsheet's separator and decimal comma are accepted."""
    content = path.read_bytes()
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
    separator = next((mark for mark in "\t;" if text.count(mark) >= len(NAMES)), ",")
    try:
        lines = list(enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=separator), 1))
    except csv.Error as error:
        raise BadDatasetError(f"{path} is not a CSV table: {error}") from error
    filled = [(number, cells) for number, cells in lines if "".join(cells).strip()]
    rows = []
    for number, cells in filled:
        values = [_number(cell) for cell in cells]
        if number == filled[0][0] and np.isnan(values).all():
            continue
        if len(values) != len(NAMES) + 1 or not np.isfinite(values).all() or values[-1] not in (0, 1):
            raise BadDatasetError(f"Line {number} of {path} is not {len(NAMES)} numbers and then a 0 or a 1.")
        rows.append(values)
    table = np.array(rows).reshape(-1, len(NAMES) + 1)
    classes = table[:, -1].astype(np.int64)
    if np.bincount(classes, minlength=2).min() < MIN_ROWS_PER_CLASS:
        raise BadDatasetError(f"{path} needs at least {MIN_ROWS_PER_CLASS} rows with a bughole and as many without.")
    return table[:, :-1].copy(), classes


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
