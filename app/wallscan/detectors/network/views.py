"""The sizes at which the network looks at a photo."""

import math

import cv2

from wallscan.arrays import RgbImage

TOKEN_PX = 14  # DINOv2's patch
CONTEXT_STRIDE_PX = 16  # the fine network reads one context vector per so many pixels
HEAT_STRIDE_PX = 2  # and writes one logit per so many
OVERVIEW_SIDE_PX = 1024  # of a square of the same area; the training photos are no larger
COARSE_SHRINK, COARSE_SIDES_PX = 0.7, (224, 448)


def side_px(rgb: RgbImage) -> float:
    """The side of a square with the photo's area."""
    return math.sqrt(rgb.shape[0] * rgb.shape[1])


def resized(rgb: RgbImage, scale: float, multiple_px: int = 1) -> RgbImage:
    """Scale a photo, stretching it slightly so that each side is a multiple of ``multiple_px``."""
    width, height = (multiple_px * max(round(side * scale / multiple_px), 1) for side in rgb.shape[1::-1])
    while rgb.shape[1] >= 2 * width and rgb.shape[0] >= 2 * height:  # exact halving is OpenCV's fast path
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if (width, height) == rgb.shape[1::-1]:
        return rgb
    return cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def overview(rgb: RgbImage) -> RgbImage:
    """The photo, reduced if it is larger than the training photos."""
    return resized(rgb, min(1, OVERVIEW_SIDE_PX / side_px(rgb)))


def encoder_input(rgb: RgbImage) -> RgbImage:
    """The photo as the encoder sees it: 256 to 1,024 tokens."""
    side = side_px(rgb)
    smallest, largest = COARSE_SIDES_PX
    return resized(rgb, min(max(COARSE_SHRINK * side, smallest), largest) / side, TOKEN_PX)
