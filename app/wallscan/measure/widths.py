"""A crack's width from the brightness profile across it.

The lens turns a dark band into a dip. A wide crack keeps its width at half the dip's depth. A fine one takes on
the width of the blur and loses depth instead, so its width follows from how dark cracks usually are inside.
"""

from dataclasses import dataclass
from math import erf

import numpy as np

from wallscan.arrays import Array
from wallscan.measure.profiles import first_rise

SAMPLES = 49
ACROSS = np.linspace(-1, 1, SAMPLES, dtype=np.float32)  # in units of a profile's reach
WALL_SAMPLES = 8  # at each end
MIN_DEPTH = 0.04
MIN_BALANCE = 0.4  # the shallower side's depth over the deeper one's; less is an edge, not a line

# What is usual, as a centre and a spread. Checked by benchmarks/measurement.py.
DARKNESS, DARKNESS_SPREAD = 0.76, 0.11  # of a crack's inside against the wall, in sRGB levels
PALEST = 0.3  # a paler band is a stain or the wall's grain, not an opening
BLUR_PX, LOG_BLUR_SPREAD = 1.0, 0.4
LOG_STEEPNESS_SPREAD = 0.12
# A lens blurs both sides alike, so a side that is softer by more than noise explains is partly a cast shadow.
UNEVEN_SIDES, SHADOW_SHARE = 0.25, 0.3  # the share is set on the gauge of benchmarks/measurement_real.py


@dataclass(frozen=True)
class Dips:
    """One value per profile. ``clear`` is false where no dark line with wall on both sides was seen."""

    centre_px: Array
    span_px: Array  # at half depth
    depth: Array  # as a share of the wall's brightness
    steepness: Array  # the sides' slope times span over depth: 1.4 for a pure blur, more for a flat bottom
    shadow_px: Array  # how much longer the softer side takes to rise than the sharper one
    half_level: Array
    clear: Array


def find_dips(profiles: Array, reach_px: Array, search_px: Array) -> Dips:
    """The darkest dip within ``search_px`` of the middle of profiles that span ``ACROSS * reach_px``."""
    step_px = reach_px * 2 / (SAMPLES - 1)
    lowest = np.where(np.abs(ACROSS) <= (search_px / reach_px)[:, None], profiles, 256).argmin(1)
    floor = profiles[np.arange(len(profiles)), lowest]
    left_wall, right_wall = profiles[:, :WALL_SAMPLES].mean(1), profiles[:, -WALL_SAMPLES:].mean(1)
    right, right_rise = first_rise(profiles, lowest, (floor + right_wall) / 2)
    left, left_rise = first_rise(profiles[:, ::-1], SAMPLES - 1 - lowest, (floor + left_wall) / 2)
    span = np.maximum(right + left - (SAMPLES - 1), 0.5)
    wall = np.maximum((left_wall + right_wall) / 2, 1)
    drop = np.maximum(wall - floor, 0.1)
    balanced = np.minimum(left_wall, right_wall) - floor > MIN_BALANCE * (np.maximum(left_wall, right_wall) - floor)
    sharp, soft = (drop / np.maximum(pick(left_rise, right_rise), 1e-3) for pick in (np.maximum, np.minimum))
    return Dips(
        centre_px=(right - left) / 2 * step_px,
        span_px=span * step_px,
        depth=drop / wall,
        steepness=np.maximum((left_rise + right_rise) / 2 * span / drop, 1),
        shadow_px=(soft - (1 + UNEVEN_SIDES) * sharp).clip(0, span) * step_px,
        half_level=wall - drop / 2,
        clear=(left_rise > 0) & (right_rise > 0) & balanced & (drop / wall > MIN_DEPTH),
    )


def _blurred_band(width: float) -> tuple[float, float, float]:
    """Span, depth and steepness of a black band under a Gaussian blur of 1."""
    x = np.append(0, np.linspace(max(0, width / 2 - 1), width / 2 + 2, 31))
    shade = np.array([erf((at + width / 2) / 2**0.5) - erf((at - width / 2) / 2**0.5) for at in x]) / 2
    edge = float(np.interp(-shade[0] / 2, -shade, x))
    slope = (np.exp(-((edge - width / 2) ** 2) / 2) - np.exp(-((edge + width / 2) ** 2) / 2)) / np.sqrt(2 * np.pi)
    return 2 * edge, shade[0], slope * 2 * edge / shade[0]


_WIDTHS = np.geomspace(0.05, 60, 64, dtype=np.float32)  # in units of the blur
_SPANS, _DEPTHS, _STEEPNESSES = np.array([_blurred_band(float(width)) for width in _WIDTHS], np.float32).T


def true_widths(dips: Dips) -> tuple[Array, Array]:
    """The width in pixels that explains each dip, and its standard deviation.

    Each ratio of width to blur implies a blur, a darkness and a steepness; it is weighted by how usual those are.
    """
    span, depth, steepness = (part.astype(np.float32)[:, None] for part in (dips.span_px, dips.depth, dips.steepness))
    darkness = depth / _DEPTHS
    weights = (
        _likelihood((darkness - DARKNESS) / DARKNESS_SPREAD)
        * _likelihood((darkness - darkness.clip(PALEST, 1)) / 0.02)
        * _likelihood((np.log(span / BLUR_PX) - np.log(_SPANS)) / LOG_BLUR_SPREAD)
        * _likelihood((np.log(steepness) - np.log(_STEEPNESSES)) / LOG_STEEPNESS_SPREAD)
    )
    shares, total = _WIDTHS / _SPANS, weights.sum(1) + 1e-30
    mean, mean_square = weights @ shares / total, weights @ shares**2 / total
    shadow_px = SHADOW_SHARE * dips.shadow_px
    spread_px = dips.span_px * np.sqrt((mean_square - mean**2).clip(0))
    return (dips.span_px - shadow_px) * mean, np.hypot(spread_px, shadow_px)


def _likelihood(deviations: Array) -> Array:
    """Student's t with 5 degrees of freedom: its long tails let a pale crack or a soft photo be what it is."""
    root = 5 / (5 + deviations * deviations)
    return root * root * root  # type: ignore[no-any-return]
