"""Count each finding once: the best sighting whole, and of the others only what they add to it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from wallscan.arrays import Array
from wallscan.measure.matching import same_findings
from wallscan.measure.plane import project
from wallscan.overlap.sightings import Sighting, moved
from wallscan.vocabulary import Geometry

SHORTEST_PIECE = 2  # tolerances of a crack that another photo adds; less is their disagreement on where it ends


class Part(NamedTuple):
    """What one sighting adds to a finding. ``shape`` may be empty."""

    sighting: Sighting
    shape: Any
    share: float  # of the sighting's length or area


def merge(sightings: Sequence[Sighting], geometry: Geometry) -> list[list[Part]]:
    """The parts of each finding: best first, and last those that add nothing."""
    sightings = sorted(sightings, key=lambda sighting: sighting.rank)
    parts: list[Part] = []
    same = DisjointSet(range(len(sightings)))
    crossed: dict[int, Array] = {}  # the moves that bring sightings across a cut, to the rest of their finding
    for at, (sighting, better) in enumerate(zip(sightings, _better_sightings(sightings), strict=True)):
        rest = sighting.offered
        for other, across in [] if sighting.withdrawn else better:
            theirs, counted, _ = parts[other]
            if counted.is_empty or (theirs.withdrawn and sighting.checked):
                continue
            if across is not None:
                counted = shapely.transform(counted, partial(project, across))
            rest = _without(rest, counted, max(sighting.tolerance_px, theirs.tolerance_px), geometry)
            if not theirs.withdrawn:
                if same.subset_size(at) == 1 and (across is not None or other in crossed):
                    back = np.eye(3) if across is None else np.linalg.inv(across)
                    crossed[at] = crossed.get(other, np.eye(3)) @ back
                same.merge(at, other)
            if geometry is Geometry.VOID:  # it may lie close to two, which stay two
                break
        share = 1 if rest is sighting.shape else _size(rest, geometry) / _size(sighting.shape, geometry)
        parts.append(Part(sighting, rest, share))
    findings = defaultdict(list)
    for at, part in enumerate(parts):
        findings[same[at]].append(_moved(part, crossed[at]) if at in crossed else part)
    counted = (sorted(each, key=lambda part: not part.share) for each in findings.values())
    return [each for each in counted if each[0].share and not each[0].sighting.withdrawn]


def _better_sightings(sightings: Sequence[Sighting]) -> list[list[tuple[int, Array | None]]]:
    """For each, the earlier ones in other photos that show the same; with their repeat, if they lie across a cut."""
    shown: list[tuple[int, Array | None, Any]] = [(at, None, each.region.rings) for at, each in enumerate(sightings)]
    shown += [
        (at, across, [project(across, np.array(ring)) for ring in sighting.region.rings])
        for at, sighting in enumerate(sightings)
        if (across := sighting.repeat) is not None
    ]
    matches = same_findings([rings for *_, rings in shown], [sightings[at].tolerance_px for at, *_ in shown])
    better: list[list[tuple[int, Array | None]]] = [[] for _ in sightings]
    for at, match in sorted(zip(matches.first.tolist(), matches.second.tolist(), strict=True)):
        other, across, _ = shown[match]
        if other < at < len(sightings) and sightings[other].photo != sightings[at].photo:
            better[at].append((other, across))
    return better


def _moved(part: Part, across: Array) -> Part:
    """To the side of a cut on which the rest of its finding lies."""
    sighting = replace(part.sighting, region=moved([part.sighting.region], across)[0])
    return Part(sighting, shapely.transform(part.shape, partial(project, across)), part.share)


def _size(shape: Any, geometry: Geometry) -> float:
    return float(shape.length if geometry is Geometry.LINE else shape.area)


def _without(shape: Any, counted: Any, tolerance_px: float, geometry: Geometry) -> Any:
    """What lies clearly beyond the part that is counted already."""
    if geometry is Geometry.VOID or shape.is_empty:
        return shapely.Polygon()
    if geometry is Geometry.LINE:
        # Flat ends, so that a crack goes on from where the better photo's frame cut it.
        near = counted.simplify(tolerance_px / 10, preserve_topology=False).buffer(
            tolerance_px, quad_segs=3, cap_style="flat"
        )
        pieces = shapely.get_parts(shapely.line_merge(shape.difference(near)))
        return shapely.MultiLineString([piece for piece in pieces if piece.length > SHORTEST_PIECE * tolerance_px])
    beyond = shape.difference(counted)
    return beyond.buffer(-tolerance_px / 2).buffer(tolerance_px).intersection(beyond).buffer(0)
