"""The survey's summary: one row a photo, worst first."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from wallscan.report.spreadsheet import as_text
from wallscan.schema.answer import Inspection
from wallscan.vocabulary import Defect

DEFECTS, UNDETERMINED, INTACT, FAILED = "defects", "undetermined", "intact", "failed"
RANK = {DEFECTS: 0, UNDETERMINED: 1, FAILED: 2, INTACT: 3}
COLUMNS = (
    *("file", "status", "severity", "labels", "note"),
    *(f"{defect}_{column}" for defect in Defect for column in ("count", "area_ratio", "rating")),
    *("crack_length_mm", "crack_max_width_mm", "crack_max_width_px", "mm_per_px", "reference", "format_version"),
)


class Row(NamedTuple):
    """Sorts worst first. The cells are kept as one line of text, so that many thousands take little memory."""

    order: tuple[int, float]
    name: str
    status: str
    line: str


def status_of(answer: Inspection | None) -> str:
    if answer is None:
        return FAILED
    if answer.labels:
        return DEFECTS
    return INTACT if answer.quality.usable else UNDETERMINED


def summarise(name: str, file: str, answer: Inspection | None, error: str | None) -> Row:
    status = status_of(answer)
    cells: dict[str, object] = {"file": file, "status": status, "note": error, "format_version": 1}
    if answer:
        crack = answer.defects[Defect.CRACK]
        cells |= {
            "severity": answer.severity,
            "labels": " ".join(answer.labels),
            "note": answer.quality.advice,
            "crack_length_mm": crack.length_mm,
            "crack_max_width_mm": crack.max_width_mm,
            "crack_max_width_px": crack.max_width_px,
            "mm_per_px": answer.scale and answer.scale.mm_per_px,
            "reference": answer.reference,
        }
        for defect, found in answer.defects.items():
            if found.present or answer.quality.usable:  # an unseen wall has no count, not a count of zero
                cells[f"{defect}_count"] = len(found.regions)
                cells[f"{defect}_area_ratio"] = found.area_ratio
                cells[f"{defect}_rating"] = found.rating and found.rating.text
    line = io.StringIO()
    csv.writer(line).writerow(as_text(cells.get(column)) for column in COLUMNS)
    return Row((RANK[status], -answer.severity if answer else 0), name, status, line.getvalue())


def write_summary(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        csv.writer(file).writerow(COLUMNS)
        file.writelines(row.line for row in rows)
