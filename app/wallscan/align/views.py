"""The small grey view of a photo that alignment works on."""

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, FloatImage, RgbImage

# In grey levels; chosen on retakes of the corpus's training photos, as `benchmarks.alignment` makes them.
NOISE_LEVELS = 0.7  # a camera's noise is not raised to full contrast
PLAIN_LEVELS = 2.0  # a view whose strongest detail is fainter shows only noise
GRAIN_FLOOR_LEVELS = 0.3
GRAIN_SHARE, GRAIN_LIMIT = 0.15, 1.6  # detail this many times that of the quietest share of the wall is an edge


def grey_view(rgb: RgbImage, zoom: float) -> ByteImage:
    """The photo in grey, ``zoom`` times its size. ``zoom_matrix`` takes its pixels there."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    while zoom <= 0.5:  # halving is several times quicker than any other ratio
        grey, zoom = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * zoom
    return cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)


def zoom_matrix(zoom: float) -> Array:
    """The homography of a resize, for coordinates that name pixel centres."""
    return np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]])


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
