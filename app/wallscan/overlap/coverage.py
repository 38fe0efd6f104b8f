"""Which photo of a group shows each place of the wall best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from wallscan.arrays import Array
from wallscan.measure.plane import project
from wallscan.measure.runs import travelled_along
from wallscan.overlap.layout import Place

EDGE_COST = 0.3  # a lens is softer at the frame's edge, and a model sees less around a finding there
UNUSABLE_COST = 4
EQUAL_COST = 1.02  # both photos count as best near a seam, so that nothing falls between them
DEPTH = 4  # photos of one place; each further one adds more false findings than true ones
PROBES = np.stack(np.meshgrid(*[np.linspace(0.03, 0.97, 7)] * 2), -1).reshape(-1, 2)  # as shares of a photo's sides


def needed_places(places: Sequence[Place], depth: int = DEPTH) -> list[int]:
    """The positions of the photos that show some place which fewer than ``depth`` better ones do."""
    frames = shapely.STRtree(shapely.polygons([place.frame for place in places]))
    needed = np.zeros(len(places), bool)
    for at in sorted(range(len(places)), key=lambda at: (not places[at].summary.is_clear, places[at].pixel_px)):
        photo, others = places[at].summary.seen, frames.query(frames.geometries[at])
        probes = project(places[at].to_map, PROBES * (photo.width, photo.height))
        needed[at] = (
            shapely.contains_xy(frames.geometries[others[needed[others]], None], *probes.T).sum(0).min() < depth
        )
    return [int(at) for at in np.flatnonzero(needed)]


class Coverage:
    """A photo's cost at a place is the size of its pixels there, made worse by what else speaks against it."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.area_px = float(shapely.union_all(shapely.polygons([place.frame for place in places])).area)
        repeated = [replace(place, to_map=place.repeat @ place.to_map) for place in places if place.repeat is not None]
        places = [*places, *repeated]
        summaries = [place.summary for place in places]
        self._from_map = np.linalg.inv([place.to_map for place in places])
        self._halves = np.array([(each.seen.width, each.seen.height) for each in summaries]) / 2
        self._penalties = np.array([1 if each.is_clear else UNUSABLE_COST for each in summaries])
        self._frames = shapely.STRtree(shapely.polygons([place.frame for place in places]))
        self._cards = [
            [shapely.Polygon(project(place.to_map, np.array(card))) for card in place.summary.cards or ()]
            for place in places
        ]

    def costs(self, photo: int, points: Array) -> Array:
        """At points of the map that the photo shows."""
        return np.asarray(self._costs(np.array([photo]), points)[0][0])

    def is_best(self, photo: int, points: Array) -> Array:
        others = self._frames.query(self._frames.geometries[photo])
        costs, shown = self._costs(others, points)
        for row, other in enumerate(others):
            for card in self._cards[other]:
                shown[row] &= ~shapely.contains_xy(card, points)
        return np.asarray(self.costs(photo, points) <= EQUAL_COST * costs.min(0, where=shown, initial=np.inf))

    def best_stretches(self, photo: int, lines: Any, step_px: float) -> Any:
        """Those parts of the lines that the photo shows best."""
        points, owners = shapely.get_coordinates(shapely.get_parts(lines.segmentize(step_px)), return_index=True)
        best = self.is_best(photo, points)
        if best.all():
            return lines
        breaks = np.flatnonzero(np.diff(best) | (np.diff(owners) != 0)) + 1
        stretches = zip(np.split(points, breaks), best[np.append(0, breaks)], strict=True)
        kept = [stretch for stretch, is_best in stretches if is_best and travelled_along(stretch)[-1] > 2 * step_px]
        return shapely.MultiLineString(kept).simplify(0.01)

    def _costs(self, photos: Array, points: Array) -> tuple[Array, Array]:
        """Both (photos, points): the costs, and whether the point lies in the photo at all."""
        homographies = self._from_map[photos]
        mapped = homographies @ np.vstack([points.T, np.ones(len(points))])
        outward = np.abs(mapped[:, :2] / mapped[:, 2:] / self._halves[photos, :, None] - 1).max(1)
        pixel_sizes = np.sqrt(np.abs(mapped[:, 2] ** 3 / np.linalg.det(homographies)[:, None]))
        return pixel_sizes * (1 + EDGE_COST * outward**2) * self._penalties[photos, None], outward < 1
