"""Decode an upload into an upright 8-bit sRGB photo."""

import hashlib
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from wallscan.arrays import RgbImage


@dataclass(frozen=True)
class Photo:
    rgb: RgbImage
    sha256: str


def decode_photo(content: bytes) -> Photo:
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    return Photo(np.asarray(image.convert("RGB")), hashlib.sha256(content).hexdigest())
