"""Reduce a photo to the views that the networks see."""

import math

import cv2
import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.detectors.network.parameters import Views

LEAST_LINEAR_SCALE = 0.6  # below it, quick linear sampling would skip over hairlines


def side_px(image: Array) -> float:
    """The side of a square with the image's area."""
    return math.sqrt(image.shape[0] * image.shape[1])


def resized(rgb: RgbImage, scale: float, multiple_px: int = 1) -> RgbImage:
    """Scale a photo, stretching it slightly so that each side is a multiple of ``multiple_px``."""
    width, height = _size(rgb, scale, multiple_px)
    while rgb.shape[1] >= 2 * width and rgb.shape[0] >= 2 * height:
        rgb = _halved(rgb)
    if (width, height) == rgb.shape[1::-1]:
        return rgb
    return cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def views_of(rgb: RgbImage, views: Views) -> tuple[RgbImage, RgbImage]:
    """The scene view and the detail view."""
    side, detail = side_px(rgb), rgb
    while views.detail_side_px < LEAST_LINEAR_SCALE * side_px(detail):
        detail = _halved(detail)
    scale = min(1, views.detail_side_px / side_px(detail))
    size = _size(detail, scale, views.detail_multiple_px)
    scene_side = float(np.interp(side, *np.transpose(views.scene_sides_px)))
    return resized(detail, scene_side / side_px(detail), views.scene_multiple_px), cv2.resize(detail, size)


def _size(rgb: RgbImage, scale: float, multiple_px: int) -> list[int]:
    return [multiple_px * max(round(side * scale / multiple_px), 1) for side in rgb.shape[1::-1]]


def _halved(rgb: RgbImage) -> RgbImage:
    return cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # OpenCV's fast path
