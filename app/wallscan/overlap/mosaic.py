"""A picture of a group's wall, from the small views that its photos were aligned on."""

from collections.abc import Iterable

import cv2
import numpy as np

from wallscan.align import Features
from wallscan.align.homography import shift_matrix
from wallscan.align.views import zoom_matrix
from wallscan.arrays import RgbImage
from wallscan.measure.plane import project
from wallscan.overlap.layout import Place

PAPER = 255
FEATHER = 4  # a photo's weight falls by this power towards its frame, so that seams are soft and the rest is sharp


def draw_mosaic(photos: Iterable[tuple[Place, Features]], size: tuple[int, int], longest_px: int) -> RgbImage:
    """The map of this width and height in grey, reduced to fit ``longest_px``."""
    zoom = min(longest_px / max(size), 1)
    shape = np.ceil(np.multiply(size, zoom)).astype(int)[::-1]
    sums, weights = np.full(shape, PAPER * 1e-12, np.float32), np.full(shape, 1e-12, np.float32)
    for place, features in photos:
        corners = project(zoom_matrix(zoom), place.frame)
        (left, top), (right, bottom) = np.clip([corners.min(0), corners.max(0) + 2], 0, shape[::-1]).astype(int)
        shrink = min(np.sqrt((right - left) * (bottom - top) / features.view.size), 1)
        view = cv2.resize(features.view, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        to_view = zoom_matrix(shrink) @ features.to_view
        onto = shift_matrix(-np.array([left, top])) @ zoom_matrix(zoom) @ place.to_map @ np.linalg.inv(to_view)
        inward = np.outer(*(np.bartlett(side + 2)[1:-1] for side in view.shape)) ** FEATHER + 1e-8
        layers = cv2.warpPerspective(
            np.dstack([inward * view, inward]).astype(np.float32), onto, (right - left, bottom - top)
        )
        sums[top:bottom, left:right] += layers[..., 0]
        weights[top:bottom, left:right] += layers[..., 1]
    return cv2.cvtColor(cv2.convertScaleAbs(sums / weights), cv2.COLOR_GRAY2RGB)
