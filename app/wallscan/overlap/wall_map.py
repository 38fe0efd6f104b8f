"""Gather the findings of a group's photos, and give them as one answer for the whole wall."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from wallscan.measure.plane import project
from wallscan.measure.ratings import scales_of
from wallscan.measure.scale import describe_plane
from wallscan.measure.totals import add_up
from wallscan.overlap.coverage import Coverage
from wallscan.overlap.joining import join
from wallscan.overlap.layout import Place
from wallscan.overlap.merging import merge
from wallscan.overlap.scales import Scales
from wallscan.overlap.sightings import Sighting, centres, half_stroke_px, moved, shape_of
from wallscan.schema.answer import Answer, Origin, PhotoInfo, Region, ScaleSource
from wallscan.vocabulary import Defect, Geometry

CORRECTED, CHECKED, WITHDRAWN, AUTOMATIC = range(4)  # whose word counts first
CUT_COST = 1.5  # of a finding that the photo's frame cuts
CUT_PX = 2
HAIRLINE_PX = 1  # in mean width

Sources = dict[str, list[tuple[str, str]]]  # for each number on the map, the photos and their numbers, best first


class WallMap:
    """Takes the photos one at a time, and keeps only their findings."""

    def __init__(self, places: Mapping[str, Place]) -> None:
        self.places, self.scales = places, Scales(places)
        self._coverage = Coverage(list(places.values()))
        self._positions = {name: at for at, name in enumerate(places)}
        self._sightings: defaultdict[Defect, list[Sighting]] = defaultdict(list)
        self._probabilities: defaultdict[Defect, float] = defaultdict(float)

    def add(self, name: str, reviewed: Answer, automatic: Answer) -> None:
        standing = CHECKED if reviewed.review and reviewed.review.checked else AUTOMATIC
        for defect, found in reviewed.defects.items():
            self._probabilities[defect] = max(self._probabilities[defect], found.probability)
            standings = [CORRECTED if _is_touched(region) else standing for region in found.regions]
            kept = {region.id for region in found.regions}
            before = automatic.defects[defect].regions if defect in automatic.defects else []
            withdrawn = [region for region in before if region.id not in kept]
            self._sight(name, defect, found.regions + withdrawn, standings + [WITHDRAWN] * len(withdrawn))

    def finish(self) -> tuple[Answer, Sources]:
        answer, sources = self._bare_answer(), {}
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

    def _sight(self, name: str, defect: Defect, regions: Sequence[Region], standings: Sequence[int]) -> None:
        if not regions:
            return
        place, photo = self.places[name], self._positions[name]
        middles = project(place.to_map, centres(regions))
        boxes, size = np.array([region.box_xyxy for region in regions]), place.answer.photo
        cut = (boxes[:, :2] < CUT_PX).any(1) | (boxes[:, 2:] > (size.width - CUT_PX, size.height - CUT_PX)).any(1)
        costs = self._coverage.costs(photo, middles) * np.where(cut, CUT_COST, 1)
        # Voids and hairlines are at the limit of what is found, so with every photo's their sum would grow with the
        # overlap. Unless a person has spoken of them, they count only where this photo is the best.
        spoken_of = np.not_equal(standings, AUTOMATIC)
        chosen = list(range(len(regions)))
        if defect.traits.geometry is Geometry.VOID:
            chosen = np.flatnonzero(spoken_of | self._coverage.is_best(photo, middles)).tolist()
        for at, region in zip(chosen, moved([regions[at] for at in chosen], place.to_map), strict=True):
            shape = offered = shape_of(region)
            tolerance_px = place.tolerance_px + half_stroke_px(region)
            if not spoken_of[at] and _is_hairline(regions[at]):
                offered = self._coverage.best_stretches(photo, shape, place.tolerance_px)
            rank, withdrawn = (standings[at], costs[at]), standings[at] == WITHDRAWN
            self._sightings[defect].append(Sighting(name, region, shape, offered, rank, tolerance_px, withdrawn))

    def _bare_answer(self) -> Answer:
        answers = [place.answer for place in self.places.values()]
        width, height = (math.ceil(side) for side in np.max([each.frame for each in self.places.values()], (0, 1)))
        photo, (plane, note) = PhotoInfo(width=width, height=height, sha256=""), self.scales.of_map()
        scale = describe_plane(plane, ScaleSource.OVERLAP, photo) if plane else None
        if scale:
            scale.wall_area_mm2 = self._coverage.area_px * scale.mm_per_px**2
        best = max(answers, key=lambda answer: answer.quality.usable)
        return Answer(
            photo=photo,
            models=best.models,
            wallscan_version=best.wallscan_version,
            quality=best.quality,
            scale=scale,
            scale_note=note,
            rating_scales=best.rating_scales,
            defects={},
        )


def _is_touched(region: Region) -> bool:
    return bool(region.note) or region.origin in (Origin.CORRECTED, Origin.MANUAL)


def _is_hairline(region: Region) -> bool:
    return region.mean_width_px is not None and region.mean_width_px < HAIRLINE_PX
