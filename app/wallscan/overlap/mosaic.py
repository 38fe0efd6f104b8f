"""A picture of a group's wall, from the thumbnails that its photos were aligned on."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from wallscan.align import Features
from wallscan.align.homography import shift_matrix, zoom_matrix
from wallscan.arrays import RgbImage
from wallscan.measure.plane import project
from wallscan.overlap.layout import Place
from wallscan.photo.thumbnail import read_thumbnail, thumbnail_zoom

PAPER = 255
FEATHER = 4  # a photo's weight falls by this power towards its frame, so that seams are soft and the rest is sharp


def draw_mosaic(
    places: Sequence[Place], thumbnails: Iterable[Features | None], size: tuple[int, int], longest_px: int
) -> RgbImage:
    """The map of this width and height, reduced to fit ``longest_px``."""
    wanted = min(longest_px / max(size), 1)
    sharpest = max(
        thumbnail_zoom((place.summary.seen.width, place.summary.seen.height)) / place.pixel_px for place in places
    )
    zoom = min(wanted, sharpest)  # blending takes time by the area, and more pixels would show no more
    shape = np.ceil(np.multiply(size, zoom)).astype(int)[::-1]
    sums = np.tile(np.array([PAPER, PAPER, PAPER, 1], np.float32) * 1e-12, (*shape, 1))  # the last holds the weights
    for place, features in zip(places, thumbnails, strict=True):
        if features is None:
            continue
        corners = project(zoom_matrix(zoom), place.frame)
        (left, top), (right, bottom) = np.clip([corners.min(0), corners.max(0) + 2], 0, shape[::-1]).astype(int)
        rgb = read_thumbnail(features.thumbnail_jpeg, features.size)
        shrink = min(np.sqrt((right - left) * (bottom - top) / rgb[..., 0].size), 1)
        rgb = cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        from_rgb = place.to_map @ np.linalg.inv(zoom_matrix(shrink) @ features.to_thumbnail)
        onto = shift_matrix(-np.array([left, top])) @ zoom_matrix(zoom) @ from_rgb
        inward = np.outer(*(np.bartlett(side + 2)[1:-1] ** FEATHER for side in rgb.shape[:2])).astype(np.float32) + 1e-8
        layers = np.dstack([inward[..., None] * rgb, inward])
        sums[top:bottom, left:right] += cv2.warpPerspective(layers, onto, (right - left, bottom - top))
    blended = cv2.convertScaleAbs(sums[..., :3] / sums[..., 3:])
    return cv2.resize(blended, None, fx=wanted / zoom, fy=wanted / zoom, interpolation=cv2.INTER_CUBIC)
