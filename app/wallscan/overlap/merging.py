"""Count each finding once: the best sighting whole, and of the others only what they add to it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from wallscan.overlap.sightings import Sighting
from wallscan.vocabulary import Geometry

# In tolerances.
SHORTEST_PIECE = 2  # of a crack that another photo adds; less is the two photos' disagreement on where it ends
SHARED_STRETCH = 3  # two cracks that run together for longer are one


class Part(NamedTuple):
    """What one sighting adds to a finding. ``shape`` may be empty."""

    sighting: Sighting
    shape: Any
    share: float  # of the sighting's length or area


def merge(sightings: Sequence[Sighting], geometry: Geometry) -> list[list[Part]]:
    """The parts of each finding: best first, and last those that add nothing."""
    sightings = sorted(sightings, key=lambda sighting: sighting.rank)
    shapes = [sighting.shape for sighting in sightings]
    tolerances_px = np.array([sighting.tolerance_px for sighting in sightings])
    tree = shapely.STRtree(shapely.buffer(shapely.envelope(shapes), tolerances_px, quad_segs=1))
    parts: list[Part] = []
    claims = np.zeros(len(shapes), bool)
    same = DisjointSet(range(len(shapes)))
    for at, (sighting, whole) in enumerate(zip(sightings, shapes, strict=True)):
        near, rest = tree.query(tree.geometries[at]), sighting.offered
        better = [] if sighting.withdrawn else np.sort(near[claims[near]]).tolist()
        for other in better:
            tolerance_px = max(sighting.tolerance_px, sightings[other].tolerance_px)
            if sightings[other].photo != sighting.photo and _is_same(whole, shapes[other], tolerance_px, geometry):
                rest = _without(rest, parts[other].shape, tolerance_px, geometry)
                if not sightings[other].withdrawn:
                    same.merge(at, other)
        parts.append(Part(sighting, rest, 1 if rest is whole else _size(rest, geometry) / _size(whole, geometry)))
        claims[at] = not rest.is_empty
    findings = defaultdict(list)
    for at, part in enumerate(parts):
        findings[same[at]].append(part)
    counted = (sorted(each, key=lambda part: not part.share) for each in findings.values())
    return [each for each in counted if each[0].share and not each[0].sighting.withdrawn]


def _size(shape: Any, geometry: Geometry) -> float:
    return float(shape.length if geometry is Geometry.LINE else shape.area)


def _is_same(one: Any, other: Any, tolerance_px: float, geometry: Geometry) -> bool:
    if not shapely.dwithin(one, other, tolerance_px):
        return False
    if geometry is Geometry.LINE:
        together_px = one.intersection(other.buffer(tolerance_px)).length
        return bool(together_px >= min(SHARED_STRETCH * tolerance_px, one.length / 2, other.length / 2))
    return bool(one.intersects(other) or one.centroid.distance(other.centroid) <= tolerance_px)


def _without(shape: Any, counted: Any, tolerance_px: float, geometry: Geometry) -> Any:
    """What lies clearly beyond the part that is counted already."""
    if geometry is Geometry.VOID or shape.is_empty:
        return shapely.Polygon()
    if geometry is Geometry.LINE:
        # Flat ends, so that a crack goes on from where the better photo's frame cut it.
        pieces = shapely.get_parts(shapely.line_merge(shape.difference(counted.buffer(tolerance_px, cap_style="flat"))))
        return shapely.MultiLineString([piece for piece in pieces if piece.length > SHORTEST_PIECE * tolerance_px])
    beyond = shape.difference(counted)
    return beyond.buffer(-tolerance_px / 2).buffer(tolerance_px).intersection(beyond).buffer(0)
