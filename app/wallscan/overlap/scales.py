"""Carry the scale of some photos in a group to the others, and to their map."""

import math
from collections.abc import Mapping

import numpy as np

from wallscan.align.homography import zoom_at
from wallscan.measure.plane import WallPlane, frame_of
from wallscan.measure.rescale import rescaled
from wallscan.measure.scale import AGREEMENT
from wallscan.overlap.layout import Place
from wallscan.schema.answer import Inspection, Scale

# Added to the uncertainty of a scale that is carried: once, and for each photo's side that it is carried.
CARRY_ERROR, CARRY_ERROR_PER_SIDE = 0.02, 0.01


class Scales:
    """A photo that has a scale keeps it. Any other takes that of the nearest one."""

    def __init__(self, places: Mapping[str, Place]) -> None:
        self._places = places
        self._given = {name: place.answer.scale for name, place in places.items() if place.answer.scale}
        self._mm_per_px = np.array([_mm_per_map_px(places[name], scale) for name, scale in self._given.items()])
        self._centres = np.array([places[name].frame.mean(0) for name in self._given])

    def carry_to(self, name: str, automatic: Inspection) -> Inspection:
        if automatic.scale or not self._given:
            return automatic
        place = self._places[name]
        distances_px = np.hypot(*(self._centres - place.frame.mean(0)).T)
        nearest = int(distances_px.argmin())
        source, mm_per_px = list(self._given)[nearest], self._mm_per_px[nearest]
        sides = distances_px[nearest] / math.sqrt(np.ptp(place.frame, axis=0).prod())
        error = self._given[source].uncertainty + CARRY_ERROR + CARRY_ERROR_PER_SIDE * sides
        centre = (automatic.photo.width / 2, automatic.photo.height / 2)
        plane = WallPlane(np.diag([mm_per_px, mm_per_px, 1]) @ place.to_map, round(float(error), 3), centre)
        return rescaled(automatic, plane, f"The scale was carried over from {source}.")

    def of_map(self) -> tuple[WallPlane | None, str | None]:
        """The map's plane, and a note on it."""
        if not self._given:
            return None, "No photo of this map has a scale."
        spread = float(self._mm_per_px.max() / self._mm_per_px.min() - 1)
        error = max(scale.uncertainty for scale in self._given.values()) + CARRY_ERROR
        note = f"The photos' scales differ by up to {spread:.0%}, so check them. Each finding keeps that of its photo."
        plane = WallPlane.square_on(float(np.median(self._mm_per_px)), round(max(error, spread / 2), 3))
        return plane, note if spread > 2 * AGREEMENT else None


def _mm_per_map_px(place: Place, scale: Scale) -> float:
    photo = place.answer.photo
    surest = np.array(scale.card_xy or frame_of((photo.width, photo.height)).mean(0))
    return math.sqrt(WallPlane.of(scale).mm2_per_px(surest)) / zoom_at(place.to_map, surest)
