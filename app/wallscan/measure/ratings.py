"""Indicative ratings on published scales. docs/measuring.md says where the figures come from."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import assert_never

import numpy as np

from wallscan.arrays import Array
from wallscan.schema.answer import Rating, Region
from wallscan.schema.options import BugholeRating, CrackRating
from wallscan.vocabulary import RatedBy

AASHTO = "AASHTO element states"


@dataclass(frozen=True)
class RatingScale:
    """``classes[i]`` holds values up to ``limits[i]``; the last class has no limit."""

    name: str
    classes: tuple[str, ...]
    limits: tuple[float, ...]
    wording: str = "{}"

    def index(self, value: float) -> int:
        return bisect_left(self.limits, value)

    def rate(self, mildest: int, worst: int, basis: str) -> Rating:
        classes = self.classes[mildest : worst + 1]
        span = " or ".join(classes) if len(classes) < 3 else f"{classes[0]} to {classes[-1]}"
        return Rating(scale=self.name, classes=list(classes), text=self.wording.format(span), basis=basis)


@dataclass(frozen=True)
class VoidScale:
    """Classes by the void share of a square test area, and by the largest void."""

    by_share: RatingScale
    test_side_mm: float
    counted_mm: tuple[float, float]
    largest_mm: tuple[float, ...] = ()


CRACK_SCALES: dict[CrackRating, RatingScale] = {
    "bre-251": RatingScale("BRE Digest 251", tuple("012345"), (0.1, 1, 5, 15, 25), "category {}"),
    "aci-224r": RatingScale(
        "ACI 224R",
        ("water-retaining", "seawater", "de-icing salts", "humid air or soil", "dry air", "none"),
        (0.10, 0.15, 0.18, 0.30, 0.41),
        "harshest tolerable exposure: {}",
    ),
    "aashto": RatingScale(AASHTO, ("CS1", "CS2", "CS3"), (0.30, 1.27)),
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
SPALL_SCALE = RatingScale(AASHTO, ("CS2", "CS3"), (152,), "at least {}")
EFFLORESCENCE_RATING = SPALL_SCALE.rate(0, 0, "a white deposit; build-up and rust are not judged")
REBAR_RATING = SPALL_SCALE.rate(0, 0, "exposed reinforcement; loss of section is not judged")

SPALL_ERROR, VOID_ERROR = 0.1, 0.07  # of a size across, 9 times in 10
SMALLEST_VOID_PX = 8
WINDOW_SHIFTS = 4  # test areas are tried at this many places per side length


def rate_finding(region: Region, rated_by: RatedBy, crack_scale: CrackRating) -> Rating | None:
    match rated_by:
        case RatedBy.WIDTH:
            return rate_crack(region, crack_scale)
        case RatedBy.EXTENT:
            return rate_spall(region)
        case RatedBy.DEPOSIT:
            return EFFLORESCENCE_RATING
        case RatedBy.EXPOSED_STEEL:
            return REBAR_RATING
        case RatedBy.VOID_SHARE | RatedBy.NOTHING:  # voids are rated as a surface, not one by one
            return None
    assert_never(rated_by)


def rate_crack(crack: Region, name: CrackRating) -> Rating:
    scale, width, doubt = CRACK_SCALES[name], crack.max_width_mm or 0, crack.max_width_uncertainty_mm or 0
    if crack.width_under_mm:
        return scale.rate(0, scale.index(crack.width_under_mm), f"width under {crack.width_under_mm:.2f} mm")
    basis = f"greatest width {width:.2f} ± {doubt:.2f} mm"
    return scale.rate(scale.index(width - doubt), scale.index(width + doubt), basis)


def rate_spall(spall: Region) -> Rating:
    extent = spall.extent_mm or 0
    mildest, worst = (SPALL_SCALE.index(extent * factor) for factor in (1 - SPALL_ERROR, 1 + SPALL_ERROR))
    return SPALL_SCALE.rate(mildest, worst, f"{extent:.0f} mm across; depth is not judged")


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
    basis = (
        f"voids of the sizes that count cover {shares[1]:.2f}% of {where}; largest diameter {diameters_mm.max():.1f} mm"
    )
    if (smallest_mm := SMALLEST_VOID_PX * mm_per_px) > scale.counted_mm[0]:
        basis += f"; voids under {smallest_mm:.1f} mm may be missed, so the true class may be worse"
    return scale.by_share.rate(min(classes), max(classes), basis)


def _worst_share(diameters_mm: Array, centres_mm: Array, wall_area_mm2: float, scale: VoidScale) -> float:
    counted = (diameters_mm >= scale.counted_mm[0]) & (diameters_mm <= scale.counted_mm[1])
    areas_mm2 = np.pi / 4 * diameters_mm**2 * counted
    shares = [areas_mm2.sum() / wall_area_mm2]
    for shift in product(np.arange(WINDOW_SHIFTS) / WINDOW_SHIFTS, repeat=2):
        squares = np.floor(centres_mm / scale.test_side_mm + shift) @ (1, 2**26)
        shares.append(np.bincount(np.unique(squares, return_inverse=True)[1], areas_mm2).max() / scale.test_side_mm**2)
    return 100 * float(max(shares))


def worst_rating(regions: Sequence[Region]) -> Rating | None:
    """The rating of the region that may be the widest or the largest."""

    def upper_size(region: Region) -> float:
        width = (region.max_width_mm or 0) + (region.max_width_uncertainty_mm or 0)
        return region.width_under_mm or region.extent_mm or width

    return max(regions, key=upper_size).rating
