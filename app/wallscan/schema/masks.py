"""Read the API's masks back into arrays, without OpenCV.

pycocotools writes the run lengths, but its reader raises a DeprecationWarning under NumPy 2 and gives no runs to check.
"""

import base64
import io

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from wallscan.arrays import Mask


def decode_png(text: str) -> Mask:
    # Not `Image.open`, whose size guard trips below the mask of a 200-megapixel photo.
    return np.asarray(PngImageFile(io.BytesIO(base64.b64decode(text)))) > 0


def decode_rle(counts: str, height: int, width: int) -> Mask:
    lengths = unpack_runs(counts)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(width, height).T


def unpack_runs(text: str) -> list[int]:
    """COCO's signed 5-bit digits with a "more follows" bit; from the fourth on, a run is a change from two before."""
    lengths: list[int] = []
    value = bits = 0
    for digit in (ord(letter) - 48 for letter in text):
        value, bits = value | (digit & 31) << bits, bits + 5
        if not digit & 32:
            signed = value - (1 << bits if digit & 16 else 0)
            lengths.append(signed + (lengths[-2] if len(lengths) > 2 else 0))
            value = bits = 0
    return lengths
