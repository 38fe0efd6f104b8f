"""Findings as CSV, one row each."""

from operator import attrgetter

from wallscan.report import wording
from wallscan.report.entry import Entry, Report
from wallscan.report.sheet import as_text, csv_file, csv_lines
from wallscan.schema.answer import Answer, Region
from wallscan.vocabulary import Defect

SIZES = (
    *("length_mm", "max_width_mm", "max_width_uncertainty_mm", "mean_width_mm", "mean_width_uncertainty_mm"),
    *("width_under_mm", "gauge_width_mm", "filled", "area_mm2", "diameter_mm", "extent_mm", "direction", "angle_deg"),
    *("probability", "length_px", "max_width_px", "max_width_uncertainty_px", "mean_width_px", "width_under_px"),
    *("area_px", "diameter_px", "extent_px"),
)
PLACE_COLUMNS = ("file", "element", "reference")
FINDING_COLUMNS = ("number", "id", "defect", "origin", "rating", "rating_scale", *SIZES, "x0", "y0", "x1", "y1", "note")
PHOTO_FACTS = (
    *("checked", "also_seen", "mm_per_px", "smallest_crack_mm", "taken_at", "latitude", "longitude"),
    *("inspector_note", "wall_map", "models", "wallscan_version", "format_version"),
)
PHOTO_COLUMNS = ("status", "photo_note", *PHOTO_FACTS)
_sizes = attrgetter(*SIZES)


def photo_cells(entry: Entry) -> dict[str, object]:
    """What every table says of a whole photo."""
    cells: dict[str, object] = {
        "file": entry.name,
        "element": entry.element,
        "status": entry.status,
        "inspector_note": entry.notes,
        "wall_map": entry.wall_map,
        "photo_note": entry.problem,
        "format_version": 1,
    }
    if answer := entry.answer:
        cells |= {
            "reference": answer.reference,
            "checked": "yes" if entry.checked else "no",
            "also_seen": wording.also_seen(answer),
            "mm_per_px": answer.scale and answer.scale.mm_per_px,
            "smallest_crack_mm": answer.smallest_crack_mm,
            "taken_at": answer.photo.taken_at and answer.photo.taken_at.isoformat(" "),
            "latitude": answer.photo.gps and answer.photo.gps.latitude,
            "longitude": answer.photo.gps and answer.photo.gps.longitude,
            "models": " ".join(f"{model.name}:{model.version}" for model in answer.models),
            "wallscan_version": answer.wallscan_version,
        }
    return cells


class CsvReport(Report):
    """A photo with no finding gets a row whose ``defect`` is its status, unless a summary lists ``every_photo``."""

    def __init__(self, every_photo: bool = True) -> None:
        super().__init__()
        self._every_photo, self._lines = every_photo, list[bytes]()

    def _add(self, entry: Entry) -> None:
        answer, cells = entry.answer, photo_cells(entry)
        findings = [_finding_cells(answer, *finding) for finding in answer.findings()] if answer else []
        if not findings and self._every_photo:
            findings = [[entry.status if column == "defect" else None for column in FINDING_COLUMNS]]
        place, photo = ([as_text(cells.get(column)) for column in part] for part in (PLACE_COLUMNS, PHOTO_COLUMNS))
        self._lines.append(csv_lines(place + finding + photo for finding in findings))

    def finish(self) -> bytes:
        return csv_file((*PLACE_COLUMNS, *FINDING_COLUMNS, *PHOTO_COLUMNS), self._lines)


def _finding_cells(answer: Answer, defect: Defect, region: Region) -> list[object]:
    rating = region.rating or answer.defects[defect].rating
    words = (region.number, region.id, defect, region.origin, rating and rating.text, rating and rating.scale)
    return [*map(as_text, words), *_sizes(region), *region.box_xyxy, as_text(region.note)]
