"""The summary as CSV: one row a photo, worst first."""

from wallscan.report.filling import Report
from wallscan.report.sheet import csv_file, csv_line
from wallscan.report.spreadsheet import PHOTO_FACTS, photo_cells
from wallscan.schema.answer import Answer
from wallscan.schema.stored import worst_first
from wallscan.site import ResolvedPhoto
from wallscan.vocabulary import Defect

COLUMNS = (
    *("file", "element", "status", "severity", "labels", "note"),
    *(f"{defect}_{column}" for defect in Defect for column in ("count", "area_ratio", "rating")),
    *("crack_length_mm", "crack_max_width_mm", "crack_max_width_px", "reference", "origins", "rejected", *PHOTO_FACTS),
)


class SummaryReport(Report):
    def __init__(self) -> None:
        super().__init__()
        self._lines: list[tuple[tuple[int, float, str], bytes]] = []

    def add(self, photo: ResolvedPhoto) -> None:
        cells = photo_cells(photo) | {"note": photo.problem} | (_answer_cells(photo.answer) if photo.answer else {})
        self._lines.append((worst_first(photo), csv_line(COLUMNS, cells)))

    def finish(self) -> bytes:
        return csv_file(COLUMNS, (line for _, line in sorted(self._lines)))


def _answer_cells(answer: Answer) -> dict[str, object]:
    cells: dict[str, object] = {
        "severity": answer.severity,
        "labels": " ".join(defect for defect, found in answer.defects.items() if found.present),
        "origins": " ".join(sorted({finding.origin for _, finding in answer.findings()})),
        "rejected": len(answer.review.rejected) if answer.review else 0,
    }
    for defect, found in answer.defects.items():
        if found.present or answer.quality.usable:  # an unseen wall has no count, not a count of zero
            cells[f"{defect}_count"] = len(found.regions)
            cells[f"{defect}_rating"] = found.rating and found.rating.text
            for size in ("area_ratio", "length_mm", "max_width_mm", "max_width_px"):
                cells[f"{defect}_{size}"] = getattr(found, size)
    return cells
