"""Colours as cells of a look-up table, so that a classifier judges each colour once and not each pixel."""

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, RgbImage

LEVELS = 64  # per channel
STEP = 256 // LEVELS
CELLS = LEVELS**3
LEVELS_PER_DEVIATION = 32  # a byte then spans four deviations on each side
MIN_DEVIATION = 12.0  # grey levels; keeps a plain wall's noise from filling the range


def colour_cells(rgb: RgbImage) -> Array:
    """The table cell of each pixel of a ``(..., 3)`` array."""
    levels = rgb // STEP
    cells: Array = (levels[..., 0].astype(np.int32) * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2]
    return cells


def cell_colours(cells: Array) -> Array:
    """The colour at the middle of each cell, as ``(cells, 3)`` floats."""
    levels = np.column_stack(np.unravel_index(cells, (LEVELS,) * 3))
    return (levels * STEP + (STEP - 1) / 2).astype(np.float32)


def look_up(table: Array, rgb: RgbImage) -> ByteImage:
    """Each pixel's entry in a table of ``CELLS`` entries."""
    return table.take(colour_cells(rgb))


def standardise(rgb: RgbImage) -> RgbImage:
    """Z-scores within this photo, as bytes around 128. The channels share one deviation, which keeps hues."""
    mean, deviations = cv2.meanStdDev(rgb)
    gain = LEVELS_PER_DEVIATION / np.hypot(deviations.mean(), MIN_DEVIATION)
    curves = np.rint(128 + gain * (np.arange(256)[:, None] - mean.ravel()))
    return cv2.LUT(rgb, curves.clip(0, 255).astype(np.uint8)[None])
