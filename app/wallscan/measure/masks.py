"""A defect's mask at the photo's size, and its two encodings."""

import base64
from functools import lru_cache

import cv2
import numpy as np
from pycocotools import mask as coco

from wallscan.arrays import ByteImage
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.schema.answer import DefectAnswer, Rle
from wallscan.schema.options import MaskFormat

# Masks are long runs of one value, which zlib's run-length strategy packs best and fastest.
PNG_SETTINGS = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
)


def enlarge(heat: ByteImage, height: int, width: int) -> ByteImage:
    """The heat map at the photo's size. Its peak is kept, so that a faint spot is not smoothed away."""
    if heat.shape == (height, width):
        return heat
    large = cv2.resize(heat, (width, height), interpolation=cv2.INTER_LINEAR)
    row, column = divmod(int(heat.argmax()), heat.shape[1])
    peak = int((row + 0.5) * height / heat.shape[0]), int((column + 0.5) * width / heat.shape[1])
    large[peak] = max(large[peak], HEAT_THRESHOLD)
    return large


def threshold(heat: ByteImage) -> ByteImage:
    """255 where the defect is, 0 elsewhere."""
    return cv2.threshold(heat, HEAT_THRESHOLD - 1, 255, cv2.THRESH_BINARY)[1]


def attach(found: DefectAnswer, mask: ByteImage | None, height: int, width: int, form: MaskFormat | None) -> None:
    """Add the mask to a defect's answer, if one was asked for. None is an empty mask."""
    if form == "png":
        found.mask_png = _empty_png(height, width) if mask is None else encode_png(mask)
    elif form == "rle":
        found.mask_rle = _empty_rle(height, width) if mask is None else encode_rle(mask)


def encode_png(mask: ByteImage) -> str:
    return base64.b64encode(cv2.imencode(".png", mask, PNG_SETTINGS)[1].data).decode()


def encode_rle(mask: ByteImage) -> Rle:
    return Rle.model_validate(coco.encode(cv2.transpose(mask).T))  # COCO reads down the columns


@lru_cache(maxsize=16)
def _empty_png(height: int, width: int) -> str:
    return encode_png(np.zeros((height, width), np.uint8))


def _empty_rle(height: int, width: int) -> Rle:
    return Rle.model_validate(coco.frPyObjects({"size": [height, width], "counts": [height * width]}, height, width))
