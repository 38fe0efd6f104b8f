"""The bughole paper's 64 Gabor features (section 2.1)."""

import math
from functools import cache

import numpy as np

from wallscan.arrays import Array

SIDE = 20  # of a patch
ANGLES_DEG = (0, 45, 90, 135)  # of the wave, from x (right) towards y (down)
FREQUENCIES = tuple(math.sqrt(2) * cycles / SIDE for cycles in (1, 2, 4, 8))  # cycles per pixel, an octave apart
STATISTICS = ("mean", "deviation", "skewness", "entropy")
DEVIATION_TIMES_FREQUENCY = 0.3  # 1.9 octaves of bandwidth; one octave's envelope would outgrow the patch
RADII_PER_KERNEL = 3
FLAT = 1e-2  # grey levels; a flatter response has no skewness

_COUNTS = np.arange(SIDE * SIDE + 1) / (SIDE * SIDE)
_ENTROPY_OF_COUNT = (-_COUNTS * np.log2(np.maximum(_COUNTS, 1e-9))).astype(np.float32)


def gabor_response(patches: Array, angle_deg: int, frequency: float) -> Array:
    """Filter ``(20, 20, patches)`` floats with the even Gabor filter. Each patch is mirrored at its own border."""
    terms = [
        (down @ (across @ patches).reshape(SIDE, -1)).reshape(patches.shape)
        for down, across in _separable_terms(angle_deg, frequency)
    ]
    response: Array = sum(terms[1:], terms[0])
    return response


def response_statistic(response: Array, statistic: str) -> Array:
    """One of ``STATISTICS`` for each patch. The entropy is in bits, of the histogram of whole grey levels."""
    values = response.reshape(SIDE * SIDE, -1)
    if statistic == "entropy":
        return _entropy(values)
    mean: Array = values.mean(axis=0)
    if statistic == "mean":
        return mean
    centred = values - mean
    squares = np.square(centred)
    deviation: Array = np.sqrt(squares.mean(axis=0))
    if statistic == "deviation":
        return deviation
    third = np.einsum("ij,ij->j", squares, centred) / len(values)
    return np.where(deviation > FLAT, third / np.maximum(deviation, FLAT) ** 3, 0)


def _entropy(values: Array) -> Array:
    levels = np.rint(values).astype(np.intp)
    levels -= levels.min(axis=0)
    span, patches = levels.max() + 1, values.shape[1]
    counts = np.bincount((levels + span * np.arange(patches)).ravel(), minlength=span * patches)
    entropy: Array = _ENTROPY_OF_COUNT[counts].reshape(patches, span).sum(axis=1)
    return entropy


@cache
def _separable_terms(angle_deg: int, frequency: float) -> list[tuple[Array, Array]]:
    """cos(a + b) = cos a cos b - sin a sin b, with each factor as a matrix that filters one line of a patch."""
    deviation = DEVIATION_TIMES_FREQUENCY / frequency
    reach = math.ceil(RADII_PER_KERNEL * deviation)
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-(x**2) / (2 * deviation**2)) / (math.sqrt(2 * math.pi) * deviation)
    across, down = (2 * math.pi * frequency * part(math.radians(angle_deg)) * x for part in (math.cos, math.sin))
    mirrored = np.pad(np.eye(SIDE), ((reach, reach), (0, 0)), mode="symmetric")
    taps = np.lib.stride_tricks.sliding_window_view(mirrored, len(x), axis=0)
    terms = [(np.cos(down), np.cos(across)), (-np.sin(down), np.sin(across))][: 2 if angle_deg % 90 else 1]
    return [((taps @ (bell * a)).astype(np.float32), (taps @ (bell * b)).astype(np.float32)) for a, b in terms]
