"""Indicative ratings on published scales. docs/measuring.md says where the figures come from."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import assert_never

import numpy as np

from wallscan.arrays import Array
from wallscan.measure.plane import WallPlane
from wallscan.measure.quality import viewed_mm_per_px
from wallscan.schema.answer import Answer, Rating, Region, Scale
from wallscan.schema.options import BugholeRating, CrackRating, RatingScales
from wallscan.vocabulary import RatedBy

AASHTO = "AASHTO element states"
EXPOSURES = ("water-retaining", "seawater", "de-icing salts", "humid air or soil", "dry air", "none")


def _span(classes: Sequence[str]) -> str:
    return " or ".join(classes) if len(classes) < 3 else f"{classes[0]} to {classes[-1]}"


def _at_least(classes: Sequence[str]) -> str:
    return f"at least {_span(classes)}"


def _exposures(classes: Sequence[str]) -> str:
    """ACI 224R's classes are the harshest exposure that tolerates the width. Say what that allows and rules out."""
    names = ("water-retaining structures", *EXPOSURES[1:])
    mildest, worst, none = EXPOSURES.index(classes[0]), EXPOSURES.index(classes[-1]), len(EXPOSURES) - 1
    if worst == 0:
        return "acceptable for any exposure"
    if mildest == none:
        return "too wide for any exposure"
    if mildest == 0 and worst == none:
        return "too uncertain to rate; move closer or use a gauge"
    allowed = "may be too wide for any exposure" if worst == none else f"acceptable for {names[worst]}"
    ruled_out = f"too wide for {names[mildest - 1]}" if mildest else f"may be too wide for {names[worst - 1]}"
    return f"{ruled_out}; {allowed}"


@dataclass(frozen=True)
class RatingScale:
    """``classes[i]`` holds values up to ``limits[i]``; the last class has no limit."""

    name: str
    classes: tuple[str, ...]
    limits: tuple[float, ...]
    wording: Callable[[Sequence[str]], str] = _span

    def index(self, value: float) -> int:
        return bisect_left(self.limits, value)

    def rate(self, mildest: int, worst: int, basis: str) -> Rating:
        classes = self.classes[mildest : worst + 1]
        return Rating(scale=self.name, classes=list(classes), text=self.wording(classes), basis=basis)


@dataclass(frozen=True)
class VoidScale:
    """Classes by the void share of a square test area, and by the largest void."""

    by_share: RatingScale
    test_side_mm: float
    counted_mm: tuple[float, float]
    largest_mm: tuple[float, ...] = ()


# BRE and AASHTO also rate by the number and spacing of cracks over a whole element, so a width gives a lower bound.
CRACK_SCALES: dict[CrackRating, RatingScale] = {
    "bre-251": RatingScale(
        "BRE Digest 251", tuple("012345"), (0.1, 1, 5, 15, 25), lambda classes: f"at least category {_span(classes)}"
    ),
    "aci-224r": RatingScale("ACI 224R", EXPOSURES, (0.10, 0.15, 0.18, 0.30, 0.41), _exposures),
    "aashto": RatingScale(AASHTO, ("CS1", "CS2", "CS3"), (0.30, 1.27), _at_least),
}
VOID_SCALES: dict[BugholeRating, VoidScale] = {
    "dbv": VoidScale(
        RatingScale("DBV/VDZ Merkblatt Sichtbeton", ("P4", "P3", "P2", "P1", "worse than P1"), (0.3, 0.6, 0.9, 1.2)),
        test_side_mm=500,
        counted_mm=(2, 15),
    ),
    "aci-347": VoidScale(
        RatingScale("ACI 347.3R", ("SVR4", "SVR3", "SVR2", "SVR1", "worse than SVR1"), (0.3, 0.6, 1.0, 1.2)),
        test_side_mm=610,
        counted_mm=(2.4, math.inf),
        largest_mm=(6, 9.5, 16, 19),
    ),
}
# A photo shows neither a spall's depth nor a deposit's thickness, so these states are lower bounds.
SPALL_SCALE = RatingScale(AASHTO, ("CS2", "CS3"), (152,), _at_least)
EFFLORESCENCE_RATING = SPALL_SCALE.rate(0, 0, "a white deposit; build-up and rust are not judged")
REBAR_RATING = SPALL_SCALE.rate(0, 0, "exposed reinforcement; loss of section is not judged")

SPALL_ERROR, VOID_ERROR = 0.1, 0.07  # of a size across, 9 times in 10
SMALLEST_VOID_PX = 8  # of the network's view; it was taught that smaller ones are specks
WINDOW_SHIFTS = 4  # test areas are tried at this many places per side length


def scales_of(answer: Answer) -> RatingScales:
    """Those that the answer was asked for. One of wallscan 0.1.0 names them only in its ratings."""
    if answer.rating_scales:
        return answer.rating_scales
    named = {defect.traits.rated_by: found.rating.scale for defect, found in answer.defects.items() if found.rating}
    cracks = {scale.name: key for key, scale in CRACK_SCALES.items()}
    voids = {scale.by_share.name: key for key, scale in VOID_SCALES.items()}
    usual = RatingScales()
    return RatingScales(
        crack_rating=cracks.get(named.get(RatedBy.WIDTH, ""), usual.crack_rating),
        bughole_rating=voids.get(named.get(RatedBy.VOID_SHARE, ""), usual.bughole_rating),
    )


def rate_findings(regions: Sequence[Region], rated_by: RatedBy, scales: RatingScales) -> Rating | None:
    """A rating that covers each of the regions, which have sizes in millimetres."""
    match rated_by:
        case RatedBy.WIDTH:
            return rate_cracks(regions, scales.crack_rating)
        case RatedBy.EXTENT:
            return rate_spall(max(region.extent_mm or 0 for region in regions))
        case RatedBy.DEPOSIT:
            return EFFLORESCENCE_RATING
        case RatedBy.EXPOSED_STEEL:
            return REBAR_RATING
        case RatedBy.VOID_SHARE | RatedBy.NOTHING:  # voids are rated as a surface
            return None
    assert_never(rated_by)


def rate_cracks(cracks: Sequence[Region], name: CrackRating) -> Rating:
    """The greatest width is at least each crack's lower bound, and at most the highest upper bound."""
    scale, all_cracks = CRACK_SCALES[name], len(cracks)
    cracks = [crack for crack in cracks if crack.max_width_mm is not None]
    if not cracks:
        basis = "a filled crack shows no width; use a gauge"
        return Rating(scale=scale.name, classes=list(scale.classes), text="not rated", basis=basis)
    widest = max(cracks, key=lambda crack: crack.max_width_mm or 0)
    lows, highs = zip(*map(_width_bounds, cracks), strict=True)
    if widest.gauge_width_mm:
        basis = f"width {widest.gauge_width_mm:.2f} mm by gauge"
    elif widest.width_under_mm:
        basis = f"width under {widest.width_under_mm:.2f} mm"
    else:
        basis = f"greatest width {widest.max_width_mm:.2f} ± {widest.max_width_uncertainty_mm or 0:.2f} mm"
    if scale.index(max(highs)) > scale.index(_width_bounds(widest)[1]):
        basis += f"; a less certain crack may reach {max(highs):.2f} mm"
    if len(cracks) < all_cracks:
        basis += "; filled cracks are not rated"
    return scale.rate(scale.index(max(lows)), scale.index(max(highs)), basis)


def _width_bounds(crack: Region) -> tuple[float, float]:
    width, uncertainty = crack.max_width_mm or 0, crack.max_width_uncertainty_mm or 0
    return (0, crack.width_under_mm) if crack.width_under_mm else (width - uncertainty, width + uncertainty)


def rate_spall(extent_mm: float) -> Rating:
    mildest, worst = (SPALL_SCALE.index(extent_mm * factor) for factor in (1 - SPALL_ERROR, 1 + SPALL_ERROR))
    return SPALL_SCALE.rate(mildest, worst, f"{extent_mm:.0f} mm across; depth is not judged")


def rate_surface(voids: Sequence[Region], scale: Scale, photo_px: int, name: BugholeRating) -> Rating:
    centres_mm = WallPlane.of(scale).to_mm(np.array([void.box_xyxy for void in voids]).reshape(-1, 2, 2).mean(1))
    diameters_mm = np.array([void.diameter_mm for void in voids], float)
    return rate_voids(diameters_mm, centres_mm, scale.wall_area_mm2, viewed_mm_per_px(scale, photo_px), name)


def rate_voids(
    diameters_mm: Array, centres_mm: Array, wall_area_mm2: float, mm_per_px: float, name: BugholeRating
) -> Rating:
    """Rate the worst test area in the photo, or all of the photo if it shows less than one."""
    scale = VOID_SCALES[name]
    side = scale.test_side_mm
    sizes = [diameters_mm * factor for factor in (1 - VOID_ERROR, 1, 1 + VOID_ERROR)]
    shares = [_worst_share(size, centres_mm, wall_area_mm2, scale) for size in sizes]
    classes = [
        max(scale.by_share.index(share), bisect_left(scale.largest_mm, size.max()))
        for share, size in zip(shares, sizes, strict=True)
    ]
    where = f"the worst {side} x {side} mm"
    if wall_area_mm2 < side**2:
        where = f"the photo, which shows less than the {side} x {side} mm test area"
    basis = f"voids of the sizes that count cover {shares[1]:.2f}% of {where}"
    if scale.largest_mm:
        basis += f"; the largest has the area of a {diameters_mm.max():.1f} mm circle"
    rating = scale.by_share.rate(min(classes), max(classes), basis)
    if (smallest_mm := SMALLEST_VOID_PX * mm_per_px) > scale.counted_mm[0]:
        rating.basis += f"; voids under {smallest_mm:.1f} mm may be missed"
        rating.text += "" if rating.classes[-1] == scale.by_share.classes[-1] else " at best"
    return rating


def _worst_share(diameters_mm: Array, centres_mm: Array, wall_area_mm2: float, scale: VoidScale) -> float:
    counted = (diameters_mm >= scale.counted_mm[0]) & (diameters_mm <= scale.counted_mm[1])
    areas_mm2 = np.pi / 4 * diameters_mm**2 * counted
    shifts = np.array(list(product(np.arange(WINDOW_SHIFTS) / WINDOW_SHIFTS, repeat=2)))[:, None]
    # One number for each square of each shifted grid.
    squares = np.floor(centres_mm / scale.test_side_mm + shifts) @ (1, 2**24)
    squares = squares * len(shifts) + np.arange(len(shifts))[:, None]
    covered_mm2 = np.bincount(np.unique(squares.ravel(), return_inverse=True)[1], np.tile(areas_mm2, len(shifts)))
    return 100 * float(max(areas_mm2.sum() / wall_area_mm2, covered_mm2.max() / scale.test_side_mm**2))
