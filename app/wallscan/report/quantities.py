"""Quantities for a repair bill: length of crack by width, and area of the other defects, for each element."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from wallscan.report.filling import Report
from wallscan.report.sheet import csv_file, csv_line
from wallscan.schema.answer import Answer, Origin, Region
from wallscan.schema.stored import NOT_INSPECTED
from wallscan.site import ResolvedMap, ResolvedPhoto
from wallscan.vocabulary import Defect, Geometry

WIDTH_LIMITS_MM = (0.3, 1, 5, 15)  # AASHTO's first condition state, then BRE Digest 251's categories 1 to 3
WIDTH_BANDS = (
    f"up to {WIDTH_LIMITS_MM[0]} mm",
    *(f"{low} to {high} mm" for low, high in pairwise(WIDTH_LIMITS_MM)),
    f"over {WIDTH_LIMITS_MM[-1]} mm",
)
ALL, NO_WIDTH, NO_SCALE = "all", "width not measured", "no scale"
BANDS = (*WIDTH_BANDS, ALL, NO_WIDTH, NO_SCALE)
COLUMNS = ("element", "defect", "band", "count", "length_mm", "area_mm2", "photos", *Origin, "format_version")


class Item(NamedTuple):
    defect: Defect
    band: str


@dataclass
class Total:
    """A size is None where nothing was measured, so that it cannot be taken for zero."""

    photos: int = 0
    length_mm: float | None = None
    area_mm2: float | None = None
    origins: Counter[Origin] = field(default_factory=Counter)

    def add(self, findings: list[Region], photos: int) -> None:
        self.photos += photos
        self.origins.update(finding.origin for finding in findings)
        self.length_mm = _sum(self.length_mm, *(finding.length_mm for finding in findings))
        self.area_mm2 = _sum(self.area_mm2, *(finding.area_mm2 for finding in findings))


def _sum(*sizes: float | None) -> float | None:
    measured = [size for size in sizes if size is not None]
    return sum(measured) if measured else None


def band_of(defect: Defect, finding: Region) -> str:
    """A crack goes whole into the band of its greatest width."""
    geometry = defect.traits.geometry
    if geometry is Geometry.PLACE:
        return ALL
    if geometry is not Geometry.LINE:
        return NO_SCALE if finding.area_mm2 is None else ALL
    if finding.length_mm is None:
        return NO_SCALE
    width_mm = finding.width_under_mm or finding.max_width_mm
    if width_mm is None or (finding.width_under_mm and width_mm > WIDTH_LIMITS_MM[0]):
        return NO_WIDTH
    return WIDTH_BANDS[bisect_left(WIDTH_LIMITS_MM, width_mm)]


def _by_item(answer: Answer) -> dict[Item, list[Region]]:
    findings = defaultdict(list)
    for defect, finding in answer.findings():
        findings[Item(defect, band_of(defect, finding))].append(finding)
    return findings


class Quantities:
    """Photos that are on a wall map are counted through it."""

    def __init__(self) -> None:
        self._totals: defaultdict[Item, Total] = defaultdict(Total)

    def add(self, photo: ResolvedPhoto) -> None:
        if photo.answer and not photo.wall_map:
            for item, findings in _by_item(photo.answer).items():
                self._totals[item].add(findings, 1)

    def add_map(self, wall: ResolvedMap) -> None:
        for item, findings in _by_item(wall.answer).items():
            photos = {photo for finding in findings for photo, _ in wall.sources[finding.number]}
            self._totals[item].add(findings, len(photos))

    def rows(self) -> list[tuple[Item, Total]]:
        order = list(dict.fromkeys([*Defect, *(item.defect for item in self._totals)]))
        return sorted(self._totals.items(), key=lambda row: (order.index(row[0].defect), BANDS.index(row[0].band)))


class QuantitiesReport(Report):
    """An element's photos that were not inspected get a row of their own, with their status as its ``defect``."""

    def __init__(self) -> None:
        super().__init__()
        self._quantities: defaultdict[str, Quantities] = defaultdict(Quantities)
        self._statuses: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, photo: ResolvedPhoto) -> None:
        self._statuses[photo.element][photo.status] += 1
        self._quantities[photo.element].add(photo)

    def add_map(self, wall: ResolvedMap) -> None:
        self._quantities[wall.element].add_map(wall)

    def finish(self) -> bytes:
        lines = []
        for element, statuses in sorted(self._statuses.items()):
            rows = [_cells(*row) for row in self._quantities[element].rows()]
            rows += [{"defect": status, "photos": statuses[status]} for status in NOT_INSPECTED if statuses[status]]
            lines += [csv_line(COLUMNS, row | {"element": element, "format_version": 1}) for row in rows]
        return csv_file(COLUMNS, lines)


def _cells(item: Item, total: Total) -> dict[str, object]:
    return {
        **item._asdict(),
        "count": total.origins.total(),
        "length_mm": total.length_mm and round(total.length_mm, 2),
        "area_mm2": total.area_mm2 and round(total.area_mm2, 2),
        "photos": total.photos,
        **{origin: total.origins[origin] for origin in Origin},
    }
