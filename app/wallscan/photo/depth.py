"""Bring 16-bit samples to 8 bits, whatever part of their range the camera used."""

import numpy as np

from wallscan.arrays import Array
from wallscan.photo.srgb import bands

SENSOR_BITS = (8, 10, 12, 14, 16)
SAMPLES = 1 << 18  # enough to find the range
STRAY_SHARE = 1e-4  # at each end: dead and hot pixels
NARROW_SHARE = 1 / 16  # of the sensor's range; less than this would leave a flat grey
WALL_LEVEL = 150  # where the median of a narrow range goes: a well exposed wall


def to_8_bits(samples: Array) -> Array:
    """``samples`` is (height, width, channels) uint16; a fourth channel is alpha."""
    step = max(1, round(np.sqrt(samples[..., 0].size / SAMPLES)))
    levels = _levels(samples[::step, ::step, :3])
    pixels = np.empty(samples.shape, np.uint8)
    for rows in bands(pixels):
        pixels[rows, :, :3] = levels[samples[rows, :, :3]]
        pixels[rows, :, 3:] = samples[rows, :, 3:] >> 8
    return pixels


def _levels(sample: Array) -> Array:
    """The 8-bit level of each 16-bit value."""
    values = np.arange(1 << 16)
    low, median, high = np.quantile(sample, (STRAY_SHARE, 0.5, 1 - STRAY_SHARE))
    if low == high or np.gcd.reduce(sample, axis=None) >= 1 << 8:  # 8 bits, widened by an editor
        return (values >> 8).astype(np.uint8)
    full = next(1 << bits for bits in SENSOR_BITS if high < 1 << bits)
    if high - low >= NARROW_SHARE * full:
        levels = values * 256 // full
    else:
        values_per_level = max(1, (median - low) / WALL_LEVEL, (high - median) / (255 - WALL_LEVEL))
        levels = np.rint(WALL_LEVEL + (values - median) / values_per_level)
    return np.asarray(levels.clip(0, 255), np.uint8)
