"""Findings as CSV, one row each."""

import csv
import io

from wallscan.arrays import RgbImage
from wallscan.schema.answer import Answer

SIZES = (
    *("length_mm", "max_width_mm", "max_width_uncertainty_mm", "mean_width_mm", "mean_width_uncertainty_mm"),
    *("width_under_mm", "area_mm2", "diameter_mm", "extent_mm", "direction", "angle_deg", "probability"),
    *("length_px", "max_width_px", "max_width_uncertainty_px", "mean_width_px", "width_under_px"),
    *("area_px", "diameter_px", "extent_px"),
)
COLUMNS = (
    *("file", "reference", "number", "id", "defect", "rating", "rating_scale"),
    *SIZES,
    *("x0", "y0", "x1", "y1", "mm_per_px", "photo_note", "models", "format_version"),
)


def as_text(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula; an apostrophe stops it."""
    risky = isinstance(cell, str) and (cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")))
    return f"'{cell}" if risky else cell


class CsvReport:
    def __init__(self) -> None:
        self._text = io.StringIO()
        self._rows = csv.writer(self._text)
        self._rows.writerow(COLUMNS)

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        """A photo that could not be judged gets a row that says so: no row at all would read as a sound wall."""
        photo: dict[str, object] = {
            "file": name,
            "reference": answer.reference,
            "mm_per_px": answer.scale and answer.scale.mm_per_px,
            "photo_note": answer.quality.advice,
            "models": " ".join(f"{model.name}:{model.version}" for model in answer.models),
            "format_version": 1,
        }
        findings = []
        for defect, region in answer.findings():
            rating = region.rating or answer.defects[defect].rating
            findings.append(
                {"number": region.number, "id": region.id, "defect": defect}
                | {"rating": rating and rating.text, "rating_scale": rating and rating.scale}
                | {size: getattr(region, size) for size in SIZES}
                | dict(zip(("x0", "y0", "x1", "y1"), region.box_xyxy, strict=True))
            )
        if not findings and not answer.quality.usable:
            findings = [{"defect": "undetermined"}]
        for finding in findings:
            self._rows.writerow(as_text(cell) for cell in map((photo | finding).get, COLUMNS))

    def finish(self) -> bytes:
        return self._text.getvalue().encode("utf-8-sig", "replace")  # the mark tells Excel that it is UTF-8
