"""Findings as CSV, one row each."""

from operator import attrgetter

from wallscan import wording
from wallscan.report.filling import Report
from wallscan.report.sheet import as_text, csv_file, csv_lines
from wallscan.schema.answer import Answer, Region
from wallscan.site import ResolvedMap, ResolvedPhoto
from wallscan.vocabulary import Defect, RatedBy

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
COLUMNS = (*PLACE_COLUMNS, *FINDING_COLUMNS, *PHOTO_COLUMNS)
_sizes = attrgetter(*SIZES)


def photo_cells(photo: ResolvedPhoto) -> dict[str, object]:
    """What every table says of a whole photo."""
    cells: dict[str, object] = {
        "file": photo.file,
        "element": photo.element,
        "status": photo.status,
        "inspector_note": photo.notes,
        "wall_map": photo.wall_map,
        "photo_note": photo.problem,
        "format_version": 1,
    }
    return cells | _answer_cells(photo.answer) if photo.answer else cells


def _answer_cells(answer: Answer) -> dict[str, object]:
    return {
        "reference": answer.reference,
        "checked": "yes" if answer.review and answer.review.checked else "no",
        "also_seen": wording.also_seen(answer),
        "mm_per_px": answer.scale and answer.scale.mm_per_px,
        "smallest_crack_mm": answer.smallest_crack_mm,
        "taken_at": answer.photo.taken_at and answer.photo.taken_at.isoformat(" "),
        "latitude": answer.photo.gps and answer.photo.gps.latitude,
        "longitude": answer.photo.gps and answer.photo.gps.longitude,
        "models": " ".join(f"{model.name}:{model.version}" for model in answer.models),
        "wallscan_version": answer.wallscan_version,
    }


class CsvReport(Report):
    """A photo with no finding gets a row whose ``defect`` is its status, unless a summary lists ``every_photo``."""

    def __init__(self, every_photo: bool = True) -> None:
        super().__init__()
        self._every_photo, self._lines = every_photo, list[bytes]()

    def add(self, photo: ResolvedPhoto) -> None:
        answer = photo.answer
        findings = (
            [_finding_cells(answer, *finding, finding[1].note) for finding in answer.findings()] if answer else []
        )
        if not findings and self._every_photo:
            findings = [[photo.status if column == "defect" else None for column in FINDING_COLUMNS]]
        self._lines.append(_lines(photo_cells(photo), findings))

    def finish(self) -> bytes:
        return csv_file(COLUMNS, self._lines)


def map_table(wall: ResolvedMap) -> bytes:
    """The findings of a wall map. Each one's note names the photos' findings behind it."""
    findings = [
        _finding_cells(wall.answer, defect, region, f"{region.note or ''} {wall.seen_as(region.number)}".strip())
        for defect, region in wall.answer.findings()
    ]
    cells = {"file": wall.name, "element": wall.element, "status": wall.answer.status, "format_version": 1}
    return csv_file(COLUMNS, [_lines(cells | _answer_cells(wall.answer), findings)])


def _lines(cells: dict[str, object], findings: list[list[object]]) -> bytes:
    place, facts = ([as_text(cells.get(column)) for column in part] for part in (PLACE_COLUMNS, PHOTO_COLUMNS))
    return csv_lines(place + finding + facts for finding in findings)


def _finding_cells(answer: Answer, defect: Defect, region: Region, note: str | None) -> list[object]:
    rating = answer.defects[defect].rating if defect.traits.rated_by is RatedBy.VOID_SHARE else region.rating
    words = (region.number, region.id, defect, region.origin, rating and rating.text, rating and rating.scale)
    return [*map(as_text, words), *_sizes(region), *region.box_xyxy, as_text(note)]
