"""Bring a photo to a working size, lay windows over it, and pool what they say."""

import math

import cv2
import numpy as np

from wallscan.arrays import Array


def resize(image: Array, width: int, height: int) -> Array:
    """By area averaging. Halving comes first, as OpenCV does that several times faster."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    shrinks = image.shape[1] >= width and image.shape[0] >= height
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def scaled_size(image: Array, scale: float, max_pixels: int, min_side: int = 1) -> tuple[int, int]:
    """Width and height at ``scale``, or smaller if that has more than ``max_pixels``."""
    height, width = image.shape[:2]
    scale = min(scale, math.sqrt(max_pixels / (width * height)))
    longest = max_pixels // min_side  # stretching a thin strip must not multiply its pixels
    return min(max(round(width * scale), min_side), longest), min(max(round(height * scale), min_side), longest)


def window_corners(image: Array, side: int) -> tuple[Array, Array]:
    """The tops and the lefts of a grid of windows that overlap by about half and reach every edge."""
    tops, lefts = (
        np.linspace(0, length - side, math.ceil(2 * (length - side) / side) + 1).round().astype(np.intp)
        for length in image.shape[:2]
    )
    return tops, lefts


def cut_windows(image: Array, side: int, tops: Array, lefts: Array) -> Array:
    """The window at each top and left, as ``(windows, side, side)``."""
    windows: Array = np.lib.stride_tricks.sliding_window_view(image, (side, side))[tops, lefts]
    return windows


def window_grid(image: Array, side: int) -> Array:
    """All windows of ``window_corners``, as ``(rows, columns, side, side)``."""
    tops, lefts = window_corners(image, side)
    return cut_windows(image, side, tops[:, None], lefts[None])


def spread(grid: Array, image: Array) -> Array:
    """A value per window as a smooth map at the image's size. A window's value peaks at its middle."""
    corners = cv2.copyMakeBorder(grid.astype(np.float32), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    cells = cv2.resize(corners, None, fx=2, fy=2, interpolation=cv2.INTER_LINEAR)[1:-1, 1:-1]
    return cv2.resize(cells, (image.shape[1], image.shape[0]), interpolation=cv2.INTER_LINEAR)


def top_mean(scores: Array, share: float) -> float:
    """The mean of the highest ``share`` of the scores. Unlike a maximum, it does not grow with their number."""
    count = math.ceil(share * scores.size)
    return float(np.partition(scores.ravel(), -count)[-count:].mean())
