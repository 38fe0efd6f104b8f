"""Findings' sizes on the wall, from their sizes and places in pixels. A stored answer is enough for this."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from wallscan.arrays import Array
from wallscan.measure.plane import WallPlane
from wallscan.measure.polygons import distances_to_segments, extents, ring_areas, stack
from wallscan.measure.runs import Runs
from wallscan.measure.sizes import CrackMillimetres, PatchMillimetres
from wallscan.schema.answer import Region
from wallscan.vocabulary import Geometry

MILLIMETRE_FIELDS = [field.name for sizes in (CrackMillimetres, PatchMillimetres) for field in fields(sizes)]
SMALLEST_RING_PX = 3  # across; a smaller one has no shape to project, so it takes the scale at its first corner


def set_millimetres(regions: Sequence[Region], geometry: Geometry, plane: WallPlane | None) -> None:
    """Give each region the millimetres of this plane, or none."""
    if plane and regions and geometry is not Geometry.PLACE:
        rows = (_cracks if geometry is Geometry.LINE else _patches)(regions, plane).rows()
        for region, row in zip(regions, rows, strict=True):
            vars(region).update(row)
    else:
        for region in regions:
            vars(region).update(dict.fromkeys(MILLIMETRE_FIELDS))


def _patches(regions: Sequence[Region], plane: WallPlane) -> PatchMillimetres:
    corners, runs = stack([region.polygon for region in regions])
    on_wall, mm2_per_px = plane.to_mm(corners), plane.mm2_per_px(corners[runs.firsts])
    inside_px, across_px = ring_areas(corners, runs), extents(corners, runs)
    np.divide(ring_areas(on_wall, runs), inside_px, out=mm2_per_px, where=inside_px > SMALLEST_RING_PX**2)
    stretch = np.divide(extents(on_wall, runs), across_px, out=np.sqrt(mm2_per_px), where=across_px > SMALLEST_RING_PX)
    diameters_mm = _column([region.diameter_px for region in regions]) * np.sqrt(mm2_per_px)
    return PatchMillimetres(
        area_mm2=np.pi / 4 * diameters_mm**2,
        diameter_mm=diameters_mm,
        extent_mm=np.maximum(_column([region.extent_px for region in regions]) * stretch, diameters_mm),
    )


def _cracks(regions: Sequence[Region], plane: WallPlane) -> CrackMillimetres:
    """An oblique photo has one scale along a crack and another across it, and both change from place to place."""
    starts, ends, cracks = _segments(regions)
    middles, steps = (starts + ends) / 2, ends - starts + (1e-6, 0)
    lengths_px = np.hypot(*steps.T)
    tangents = steps / lengths_px[:, None]

    def mean(values: Array) -> Array:
        return np.add.reduceat(values * lengths_px, cracks.firsts) / np.add.reduceat(lengths_px, cracks.firsts)

    widest_xy = np.array([region.max_width_xy for region in regions])
    distances_px = distances_to_segments(widest_xy.repeat(cracks.sizes, axis=0), starts, ends)
    widest = np.lexsort((distances_px, np.arange(len(regions)).repeat(cracks.sizes)))[cracks.firsts]
    across, across_widest = mean(plane.mm_across(middles, tangents)), plane.mm_across(widest_xy, tangents[widest])
    stretch = np.hypot(*(plane.to_mm(starts + steps) - plane.to_mm(starts)).T) / lengths_px
    mean_mm = _column([region.mean_width_px for region in regions]) * across
    mean_uncertainty_mm = _column([region.mean_width_uncertainty_px for region in regions]) * across
    max_mm = _column([region.max_width_px for region in regions]) * across_widest
    max_uncertainty_mm = _column([region.max_width_uncertainty_px for region in regions]) * across_widest
    error = plane.relative_error(widest_xy)
    return CrackMillimetres(
        length_mm=_column([region.length_px for region in regions]) * mean(stretch),
        mean_width_mm=np.minimum(mean_mm, max_mm),
        mean_width_uncertainty_mm=np.hypot(mean_uncertainty_mm, mean_mm * mean(plane.relative_error(middles))),
        max_width_mm=max_mm,
        max_width_uncertainty_mm=np.hypot(max_uncertainty_mm, max_mm * error),
        width_under_mm=_column([region.width_under_px for region in regions]) * across_widest * (1 + error),
    )


def _segments(regions: Sequence[Region]) -> tuple[Array, Array, Runs]:
    """The two ends of every segment of the centre lines, and how many segments each crack has."""
    points, lines = stack([line for region in regions for line in region.centre_lines or []])
    counts = [sum(len(line) - 1 for line in region.centre_lines or []) for region in regions]
    return np.delete(points, lines.lasts, axis=0), np.delete(points, lines.firsts, axis=0), Runs(np.array(counts))


def _column(values: list[float | None]) -> Array:
    return np.array(values, float)  # None becomes NaN
