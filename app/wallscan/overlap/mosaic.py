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

FEATHER = 4  # a photo's weight falls by this power towards its frame, so that seams are soft and the rest is sharp


def draw_mosaic(
    places: Sequence[Place], thumbnails: Iterable[Features | None], size: tuple[int, int], longest_px: int
) -> RgbImage:
    """The map of this width and height, reduced to fit ``longest_px``."""
    wanted = min(longest_px / max(size), 1)
    zooms = [thumbnail_zoom((each.summary.seen.width, each.summary.seen.height)) / each.pixel_px for each in places]
    # Blending takes time by the area, and more pixels than the thumbnails have would show little more.
    zoom = min(wanted, float(np.median(zooms)))
    shape = np.ceil(np.multiply(size, zoom)).astype(int)[::-1]
    sums = np.full((*shape, 4), 1e-10, np.float32)  # colours and opacity; where no photo lies, they give white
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
        layers = cv2.multiply(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), cv2.merge([inward] * 4), dtype=cv2.CV_32F)
        sums[top:bottom, left:right] += cv2.warpPerspective(layers, onto, (right - left, bottom - top))
    weights = cv2.extractChannel(sums, 3)
    blended = cv2.cvtColor(cv2.divide(sums, cv2.merge([weights] * 4), scale=255, dtype=cv2.CV_8U), cv2.COLOR_RGBA2RGB)
    return cv2.resize(blended, None, fx=wanted / zoom, fy=wanted / zoom, interpolation=cv2.INTER_CUBIC)
