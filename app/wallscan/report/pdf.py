"""The inspection report. Photos are added one at a time, and only their words and small pictures are kept."""

import datetime
import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

from wallscan import wording
from wallscan.report.filling import Report
from wallscan.report.pdf_map import describe_map
from wallscan.report.pdf_method import Method, origins_in_words
from wallscan.report.pdf_photo import describe_photo, show_photo
from wallscan.report.quantities import ALL, NO_SCALE, Item, Quantities, Total
from wallscan.report.typeset import Pictures, typeset
from wallscan.schema.answer import Status
from wallscan.schema.stored import DEFAULT_TITLE, FAILED, NOT_INSPECTED, STATUSES, TitlePage, worst_first
from wallscan.site import ResolvedMap, ResolvedPhoto, Site
from wallscan.vocabulary import Defect

LISTED_PHOTOS = 200  # of those with defects and no picture, the worst; the totals count every photo
NAMED_INTACT_PHOTOS = 60  # in each element
MOST_SERIOUS_PHOTOS = 5
SHOWN_MAPS = 30  # the worst; the totals count every map

_Drawn = Callable[[], dict[str, Any]]  # gives what the template shows of a photo or a map


class _Photo(NamedTuple):
    file: str
    status: str
    severity: float
    content: dict[str, Any]


@dataclass
class _Element:
    photos: list[_Photo] = field(default_factory=list)
    quantities: Quantities = field(default_factory=Quantities)
    maps: int = 0
    shown_maps: list[dict[str, Any]] = field(default_factory=list)
    separate: list[str] = field(default_factory=list)  # the photos that are on no map


class PdfReport(Report):
    """Shows the ``most_pictures`` worst photos, if their pixels are at hand, and lists the others.

    Which those are is known only at the end. The likeliest are drawn meanwhile, by a thread that takes one at a time.
    """

    def __init__(self, site: Site, title_page: TitlePage, most_pictures: int | None) -> None:
        super().__init__()
        photos = site.records.photos
        self._most_pictures = len(photos) if most_pictures is None else most_pictures
        self._likeliest = set(heapq.nlargest(self._most_pictures, photos, lambda name: (photos[name].severity, name)))
        self._title_page, self._not_aligned = title_page, len(site.not_aligned)
        self._elements: defaultdict[str, _Element] = defaultdict(_Element)
        self._quantities, self._method = Quantities(), Method()
        self._pictures, self._drawing = Pictures(), ThreadPoolExecutor(1)
        self._worst: list[tuple[float, str, dict[str, Any], _Drawn]] = []  # heaps
        self._worst_maps: list[tuple[float, int, str, _Drawn]] = []

    def add(self, photo: ResolvedPhoto) -> None:
        element, content = self._elements[photo.element], describe_photo(photo)
        element.photos.append(_Photo(photo.file, photo.status, photo.severity, content))
        element.quantities.add(photo)
        self._quantities.add(photo)
        if photo.answer:
            self._method.add(photo.answer)
            element.separate += [] if photo.wall_map else [content["title"]]
            drawn = self._draw(partial(show_photo, photo, self._pictures), now=photo.name in self._likeliest)
            _keep_greatest(self._worst, (photo.severity, photo.name, content, drawn), self._most_pictures)

    def add_map(self, wall: ResolvedMap) -> None:
        element = self._elements[wall.element]
        element.maps += 1
        element.quantities.add_map(wall)
        self._quantities.add_map(wall)
        drawn = self._draw(partial(describe_map, wall, self._pictures), now=wall.number <= SHOWN_MAPS)
        _keep_greatest(self._worst_maps, (wall.answer.severity, -wall.number, wall.element, drawn), SHOWN_MAPS)

    def _draw(self, job: _Drawn, now: bool) -> _Drawn:
        return self._drawing.submit(job).result if now else job

    def finish(self) -> bytes:
        self._drawing.shutdown()
        for *_, described, drawn in self._worst:
            described |= drawn()
            self.missing_pictures += "picture" not in described
        for *_, element, drawn in sorted(self._worst_maps, key=lambda kept: -kept[1]):
            self._elements[element].shown_maps.append(drawn())
        page, days = self._title_page, self._method.days
        photos = sorted((photo for element in self._elements.values() for photo in element.photos), key=worst_first)
        with_defects = [photo for photo in photos if photo.status == Status.DEFECTS]
        listed = {photo.file for photo in [each for each in with_defects if not _is_shown(each)][:LISTED_PHOTOS]}
        elements = sorted(self._elements.items(), key=lambda named: min(map(worst_first, named[1].photos)))
        content = {
            **page.model_dump(),
            "title": page.title or DEFAULT_TITLE,
            "date": wording.day(page.date or datetime.date.today()),
            "taken": " to ".join(map(wording.day, sorted({min(days), max(days)}))) if days else "",
            "software": f"wallscan {version('wallscan')}",
            "defects": {
                defect: {"title": defect.traits.title, "colour": defect.traits.colour}
                for defect in (*Defect, *(term for term in self._method.sought if isinstance(term, Defect)))
            },
            "statuses": _statuses(photos),
            "quantities": [_quantity(*row) for row in self._quantities.rows()],
            "most_serious": [photo.content for photo in with_defects[:MOST_SERIOUS_PHOTOS]],
            "not_aligned": self._not_aligned,
            "left_out": _left_out(photos),
            "method": self._method.describe(sum((total.origins for _, total in self._quantities.rows()), Counter())),
            "elements": [_element(name, element, listed) for name, element in elements],
        }
        return typeset("pdf", content, self._pictures)


def _keep_greatest(heap: list[Any], item: Any, most: int) -> None:
    (heapq.heappush if len(heap) < most else heapq.heappushpop)(heap, item)


def _is_shown(photo: _Photo) -> bool:
    return "picture" in photo.content


def _statuses(photos: Iterable[_Photo]) -> dict[str, int]:
    return dict.fromkeys(STATUSES, 0) | Counter(photo.status for photo in photos)


def _quantity(item: Item, total: Total) -> dict[str, str]:
    area = "not measured" if total.area_mm2 is None else wording.area(total.area_mm2)
    return {
        "defect": item.defect,
        "band": {ALL: "", NO_SCALE: "in photos with no scale"}.get(item.band, item.band),
        "count": f"{total.origins.total():,}",
        "size": area if total.length_mm is None else wording.length(total.length_mm),
        "origins": origins_in_words(total.origins),
    }


def _left_out(photos: Iterable[_Photo]) -> list[dict[str, Any]]:
    """Every photo that says nothing of the wall, by element and reason."""
    groups = defaultdict(list)
    for photo in photos:
        if photo.status in NOT_INSPECTED:
            groups[photo.content["element"], photo.content["problem"]].append(photo.content["title"])
    return [{"element": element, "reason": reason, "names": names} for (element, reason), names in groups.items()]


def _element(name: str, element: _Element, listed: set[str]) -> dict[str, Any]:
    photos = [photo for photo in sorted(element.photos, key=worst_first) if photo.status != FAILED]
    rows = element.quantities.rows()
    counts: Counter[Defect] = Counter()
    for item, total in rows:
        counts[item.defect] += total.origins.total()
    shown = [photo for photo in photos if _is_shown(photo)]
    remarked = [
        photo
        for photo in photos
        if not _is_shown(photo) and (photo.file in listed or photo.content["remarks"] or photo.content["also_seen"])
    ]
    told = {photo.file for photo in shown + remarked}
    intact = [photo.content["title"] for photo in photos if photo.status == Status.INTACT and photo.file not in told]
    return {
        "name": name,
        "statuses": _statuses(element.photos),
        "found": ", ".join(wording.count_of(defect, count) for defect, count in counts.items()),
        "also_seen": Counter(words for photo in photos for words in photo.content["also_seen"]),
        "quantities": [_quantity(*row) for row in rows],
        "maps": element.shown_maps,
        "other_maps": element.maps - len(element.shown_maps),
        "separate": sorted(element.separate) if element.maps else [],
        "with_findings": [photo.content for photo in shown if photo.status == Status.DEFECTS],
        "without_findings": [photo.content for photo in shown if photo.status != Status.DEFECTS],
        "listed": [photo.content for photo in remarked],
        "unlisted": sum(photo.status == Status.DEFECTS and photo.file not in told for photo in photos),
        "intact": intact[:NAMED_INTACT_PHOTOS],
        "unnamed": len(intact[NAMED_INTACT_PHOTOS:]),
    }
