"""A photo's thumbnail: the small JPEG that it is aligned on, and that wall maps are drawn from."""

import base64
import math
from typing import Literal

import cv2
import numpy as np
import simplejpeg

from wallscan.arrays import Array, RgbImage
from wallscan.errors import DamagedPhotoError

SIDE_PX = (300, 600)  # it has between these many pixels squared; enlarging further only adds noise
JPEG_QUALITY = 92  # keeps the grain of plain concrete
ROUNDING_PX = 2  # of a side, in the steps of reducing it


def thumbnail_zoom(size: tuple[int, int]) -> float:
    """The thumbnail's size over that of a photo of this width and height."""
    side_px = math.sqrt(math.prod(size))
    return min(max(side_px, SIDE_PX[0]), SIDE_PX[1]) / side_px


def make_thumbnail(rgb: RgbImage) -> bytes:
    small = resized(rgb, thumbnail_zoom((rgb.shape[1], rgb.shape[0])))
    jpeg: bytes = simplejpeg.encode_jpeg(small, JPEG_QUALITY, "RGB", "420")
    return jpeg


def thumbnail_base64(rgb: RgbImage) -> str:
    """As an answer holds it."""
    return base64.b64encode(make_thumbnail(rgb)).decode()


def resized(rgb: RgbImage, zoom: float) -> RgbImage:
    while zoom <= 0.5:  # halving is several times quicker than any other ratio
        rgb, zoom = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * zoom
    return cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)


def read_thumbnail(jpeg: bytes, size: tuple[int, int], colours: Literal["RGB", "GRAY"] = "RGB") -> Array:
    """The pixels of the thumbnail of a photo of ``size``. It may come from a caller, so it is measured first."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(jpeg)
        if np.abs(np.multiply(size, thumbnail_zoom(size)) - (width, height)).max() > ROUNDING_PX:
            raise ValueError(f"it has {width}x{height} pixels")
        pixels: Array = simplejpeg.decode_jpeg(jpeg, colours)
    except ValueError as error:
        raise DamagedPhotoError(f"The thumbnail is not the one that wallscan made of this photo ({error}).") from error
    return pixels[..., 0] if colours == "GRAY" else pixels
