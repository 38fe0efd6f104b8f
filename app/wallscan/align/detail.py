"""The fine detail of a grey thumbnail, which is what alignment compares."""

import cv2
import numpy as np

from wallscan.arrays import ByteImage, FloatImage

# In grey levels; chosen on retakes of the corpus's training photos, as `benchmarks.alignment` makes them.
NOISE_LEVELS = 0.7  # a camera's noise is not raised to full contrast
PLAIN_LEVELS = 2.0  # a thumbnail whose strongest detail is fainter shows only noise
GRAIN_FLOOR_LEVELS = 0.3
GRAIN_SHARE, GRAIN_LIMIT = 0.15, 1.6  # detail this many times that of the quietest share of the wall is an edge


def even_detail(grey: ByteImage) -> FloatImage:
    """Fine detail about zero, of the same strength everywhere: light does not change it, and no crack rules it."""
    detail = _detail(grey, 17)
    return cv2.divide(detail, cv2.blur(np.abs(detail), (25, 25)) + NOISE_LEVELS)


def grain(grey: ByteImage, wall: ByteImage) -> FloatImage:
    """The faint detail between strong edges, which differs from one brick to the next where the joints do not."""
    detail = _detail(grey, 7)
    strongest = cv2.blur(cv2.dilate(np.abs(detail), np.ones((7, 7))), (3, 3))
    usual = np.quantile(strongest[::4, ::4][wall[::4, ::4] > 0], GRAIN_SHARE) + GRAIN_FLOOR_LEVELS
    return cv2.divide(wall * detail, 1 + cv2.pow(strongest / np.float32(GRAIN_LIMIT * usual), 6))


def is_plain(grey: ByteImage) -> bool:
    return bool(np.quantile(np.abs(_detail(grey, 7)[::2, ::2]), 0.99) < PLAIN_LEVELS)


def _detail(grey: ByteImage, reach_px: int) -> FloatImage:
    pixels = grey.astype(np.float32)
    return cv2.GaussianBlur(pixels, (0, 0), 1) - cv2.blur(pixels, (reach_px, reach_px))
