"""Gather the findings of a group's photos, and give them as one answer for the whole wall."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from wallscan.measure.plane import project
from wallscan.measure.ratings import scales_of
from wallscan.measure.scale import describe_plane
from wallscan.measure.totals import add_up
from wallscan.overlap.coverage import DEPTH, Coverage, needed_places
from wallscan.overlap.joining import join
from wallscan.overlap.layout import Place
from wallscan.overlap.merging import merge
from wallscan.overlap.scales import Scales
from wallscan.overlap.sightings import Sighting, centres, half_stroke_px, moved, shape_of
from wallscan.schema.answer import Answer, Origin, PhotoInfo, Region, Rejected, ReviewOutcome, ScaleSource
from wallscan.vocabulary import Defect, Geometry

CORRECTED, WITHDRAWN, AUTOMATIC = range(3)  # whose word counts first
CUT_COST = 1.5  # of a finding that the photo's frame cuts
CUT_PX = 2
HAIRLINE_PX = 1  # in mean width

Sources = dict[str, list[tuple[str, str]]]  # for each number on the map, the photos and their numbers, best first


class WallMap:
    """Takes the photos one at a time, by their files, and keeps only their findings."""

    def __init__(self, places: Mapping[str, Place]) -> None:
        """Copies of a photo share its ``to_map``. The order of the places settles ties."""
        self.places, self.scales = places, Scales(places.values())
        distinct = list({place.summary.sha256: place for place in places.values()}.values())
        needed = [distinct[at] for at in needed_places(distinct)]
        self._coverage = Coverage(needed)
        self._positions = {place.summary.sha256: at for at, place in enumerate(needed)}
        self._copies = Counter[str | None]()
        self._sightings: defaultdict[Defect, list[Sighting]] = defaultdict(list)
        self._probabilities: defaultdict[Defect, float] = defaultdict(float)
        self._best: Answer | None = None

    def add(self, file: str, answer: Answer) -> None:
        """``answer`` follows its review, and has its scale. Of a photo that is not needed only the review counts."""
        if self._best is None or answer.quality.usable > self._best.quality.usable:
            self._best = answer.model_copy(update={"defects": {}})
        self._copies[answer.photo.sha256] += 1
        position = self._positions.get(answer.photo.sha256) if self._copies[answer.photo.sha256] <= DEPTH else None
        review = answer.review or ReviewOutcome(checked=False)
        for defect, found in answer.defects.items():
            self._probabilities[defect] = max(self._probabilities[defect], found.probability)
            sighted = [(region, CORRECTED if _is_touched(region) else AUTOMATIC) for region in found.regions]
            sighted += [(_outline(each), WITHDRAWN) for each in review.taken_out if each.defect == defect]
            if sighted := [each for each in sighted if position is not None or each[1] != AUTOMATIC]:
                self._sightings[defect] += self._sight(file, position, defect, sighted, review.checked)

    def finish(self) -> tuple[Answer, Sources] | None:
        """None if every photo failed."""
        if self._best is None:
            return None
        answer, sources = self._bare_answer(self._best), {}
        map_px = answer.photo.width * answer.photo.height
        for defect, probability in self._probabilities.items():
            sightings = self._sightings[defect]
            findings = [(join(parts), parts) for parts in merge(sightings, defect.traits.geometry)] if sightings else []
            findings.sort(key=lambda finding: -finding[0].area_px)
            for count, (region, parts) in enumerate(findings, 1):
                region.number = f"{defect.traits.letter}{count}"
                sources[region.number] = [(part.sighting.photo, part.sighting.region.number) for part in parts]
            regions = [region for region, _ in findings]
            answer.defects[defect] = add_up(defect, probability, regions, map_px, answer.scale, scales_of(answer))
        return answer, sources

    def _sight(
        self, file: str, position: int | None, defect: Defect, sighted: list[tuple[Region, int]], checked: bool
    ) -> Iterator[Sighting]:
        regions, priorities = zip(*sighted, strict=True)
        place, size = self.places[file], self.places[file].summary.seen
        middles, boxes = project(place.to_map, centres(regions)), np.array([region.box_xyxy for region in regions])
        cut = (boxes[:, :2] < CUT_PX).any(1) | (boxes[:, 2:] > (size.width - CUT_PX, size.height - CUT_PX)).any(1)
        costs = place.pixel_px if position is None else self._coverage.costs(position, middles)
        costs = costs * np.where(cut, CUT_COST, 1)
        # Voids and hairlines are at the limit of what is found, so with every photo's their sum would grow with the
        # overlap. Unless a person has spoken of them, they count only where this photo is the best.
        spoken_of = np.not_equal(priorities, AUTOMATIC)
        chosen = list(range(len(regions)))
        if position is not None and defect.traits.geometry is Geometry.VOID:
            chosen = np.flatnonzero(spoken_of | self._coverage.is_best(position, middles)).tolist()
        for at, region in zip(chosen, moved([regions[at] for at in chosen], place.to_map), strict=True):
            shape = offered = shape_of(region)
            if position is not None and not spoken_of[at] and _is_hairline(regions[at]):
                offered = self._coverage.best_stretches(position, shape, place.tolerance_px)
            rank, tolerance_px = (
                (priorities[at], costs[at], size.sha256, file),
                place.tolerance_px + half_stroke_px(region),
            )
            yield Sighting(
                file, region, shape, offered, rank, tolerance_px, place.repeat, checked, priorities[at] == WITHDRAWN
            )

    def _bare_answer(self, best: Answer) -> Answer:
        width, height = (math.ceil(side) for side in np.max([each.frame for each in self.places.values()], (0, 1)))
        photo, (plane, note) = PhotoInfo(width=width, height=height, sha256=""), self.scales.of_map()
        scale = describe_plane(plane, ScaleSource.OVERLAP, photo) if plane else None
        if scale:
            scale.wall_area_mm2 = self._coverage.area_px * scale.mm_per_px**2
        same = {name: getattr(best, name) for name in ("models", "wallscan_version", "quality", "rating_scales")}
        return Answer(photo=photo, scale=scale, scale_note=note, defects={}, **same)


def _outline(gone: Rejected) -> Region:
    box_xyxy = (*np.min(gone.polygon, 0).tolist(), *(np.max(gone.polygon, 0) + 1).tolist())
    return Region(id="", number=gone.number, box_xyxy=box_xyxy, polygon=gone.polygon, area_px=0, probability=0)


def _is_touched(region: Region) -> bool:
    return bool(region.note) or region.origin in (Origin.CORRECTED, Origin.MANUAL)


def _is_hairline(region: Region) -> bool:
    return region.mean_width_px is not None and region.mean_width_px < HAIRLINE_PX
