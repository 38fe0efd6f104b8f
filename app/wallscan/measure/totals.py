"""One defect's totals and ratings, from its regions alone, so that they follow a review or a new scale."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from wallscan.measure.ratings import rate_findings, rate_surface
from wallscan.measure.sizes import plain
from wallscan.schema.answer import DefectAnswer, Region, Scale, SizeClass
from wallscan.schema.options import RatingScales
from wallscan.vocabulary import Defect, Geometry, RatedBy

# The 2 and 15 mm are the DBV's limits of what counts; the pixels double from the smallest void that is measured.
SIZE_CLASSES = {"mm": (0, 2, 5, 10, 15, math.inf), "px": (0, 8, 16, 32, 64, math.inf)}


def add_up(
    defect: Defect, probability: float, regions: list[Region], photo_px: int, scale: Scale | None, scales: RatingScales
) -> DefectAnswer:
    """The defect's part of an answer. Each region gets its own rating too."""
    found = DefectAnswer(
        present=bool(regions),
        probability=probability,
        area_ratio=min(sum(region.area_px for region in regions) / photo_px, 1),
        regions=regions,
        count=len(regions),
    )
    if not regions:
        return found
    traits = defect.traits
    if traits.geometry is Geometry.LINE:
        _add_lines(found)
    elif traits.geometry is not Geometry.PLACE:
        _add_areas(found, photo_px, scale)
    if traits.geometry is Geometry.VOID:
        found.size_distribution = _size_classes(regions, "mm" if scale else "px")
    if traits.rated_by is RatedBy.VOID_SHARE:
        found.rating = rate_surface(regions, scale, photo_px, scales.bughole_rating) if scale else None
        return found
    for region in regions:
        region.rating = rate_findings([region], traits.rated_by, scales) if scale or region.gauge_width_mm else None
    if all(region.rating for region in regions):  # with no scale, a gauge reading speaks for its own crack alone
        found.rating = rate_findings(regions, traits.rated_by, scales)
    return found


def _add_lines(found: DefectAnswer) -> None:
    for crack in found.regions:
        if crack.gauge_width_mm:
            crack.max_width_mm, crack.max_width_uncertainty_mm, crack.width_under_mm = crack.gauge_width_mm, 0.0, None
            crack.mean_width_mm = crack.mean_width_mm and min(crack.mean_width_mm, crack.gauge_width_mm)
    found.length_px = _sum(crack.length_px for crack in found.regions)
    found.length_mm = _sum(crack.length_mm for crack in found.regions)
    found.max_width_px = _greatest(crack.max_width_px for crack in found.regions)
    if found.length_mm is not None or all(crack.gauge_width_mm for crack in found.regions):
        found.max_width_mm = _greatest(crack.max_width_mm for crack in found.regions)


def _add_areas(found: DefectAnswer, photo_px: int, scale: Scale | None) -> None:
    found.largest_diameter_px = _greatest(patch.diameter_px for patch in found.regions)
    found.largest_diameter_mm = _greatest(patch.diameter_mm for patch in found.regions)
    found.area_mm2 = _sum(patch.area_mm2 for patch in found.regions)
    if scale:
        share = (found.area_mm2 or 0) / scale.wall_area_mm2
    else:
        share = sum(math.pi / 4 * (patch.diameter_px or 0) ** 2 for patch in found.regions) / photo_px
    found.surface_share = plain(min(share, 1))


def _sum(sizes: Iterable[float | None]) -> float | None:
    known = [size for size in sizes if size is not None]
    return plain(sum(known)) if known else None


def _greatest(sizes: Iterable[float | None]) -> float | None:
    return max((size for size in sizes if size is not None), default=None)


def _size_classes(voids: Sequence[Region], unit: Literal["px", "mm"]) -> list[SizeClass]:
    diameters = np.array([void.diameter_mm if unit == "mm" else void.diameter_px for void in voids], float)
    counts = np.histogram(diameters, SIZE_CLASSES[unit])[0].tolist()
    return [
        SizeClass(at_least=low, under=high if high < math.inf else None, unit=unit, count=count)
        for (low, high), count in zip(pairwise(SIZE_CLASSES[unit]), counts, strict=True)
    ]
