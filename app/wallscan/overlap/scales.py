"""The scales of a group's photos: for those that have none, and for their map."""

import math
from collections.abc import Iterable

import numpy as np

from wallscan.align.homography import zoom_at
from wallscan.arrays import Array
from wallscan.measure.plane import WallPlane, frame_of, project
from wallscan.measure.rescale import CARRY_ERROR, carry_scale, centre_of
from wallscan.measure.scale import AGREEMENT
from wallscan.overlap.layout import Place
from wallscan.schema.answer import Inspection, Scale


class Scales:
    """A photo that has a scale keeps it. Any other takes that of the nearest one."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._given = [(place, place.summary.scale) for place in places if place.summary.scale]
        self._mm_per_px = np.array([_mm_per_map_px(*given) for given in self._given])
        self._centres = np.array([_centre(place) for place, _ in self._given])

    def carry_to(self, place: Place, answer: Inspection) -> Inspection:
        if answer.scale or not self._given:
            return answer
        nearest = int(np.hypot(*(self._centres - _centre(place)).T).argmin())
        (source, scale), mm_per_px = self._given[nearest], self._mm_per_px[nearest]
        to_mm = np.diag([mm_per_px, mm_per_px, 1]) @ place.to_map
        return carry_scale(answer, to_mm, source.summary.file, scale, mm_per_px * self._centres[nearest])

    def of_map(self) -> tuple[WallPlane | None, str | None]:
        """The map's plane, and a note on it."""
        if not self._given:
            return None, "No photo of this map has a scale."
        spread = float(self._mm_per_px.max() / self._mm_per_px.min() - 1)
        error = max(scale.uncertainty for _, scale in self._given) + CARRY_ERROR
        note = f"The photos' scales differ by up to {spread:.0%}, so check them. Each finding keeps that of its photo."
        plane = WallPlane.square_on(float(np.median(self._mm_per_px)), round(max(error, spread / 2), 3))
        return plane, note if spread > 2 * AGREEMENT else None


def _centre(place: Place) -> Array:
    return np.asarray(project(place.to_map, centre_of(place.summary.seen))[0])


def _mm_per_map_px(place: Place, scale: Scale) -> float:
    photo = place.summary.seen
    surest = np.array(scale.card_xy or frame_of((photo.width, photo.height)).mean(0))
    return math.sqrt(WallPlane.of(scale).mm2_per_px(surest)) / zoom_at(place.to_map, surest)
