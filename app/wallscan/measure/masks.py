"""A defect's mask at the photo's size, and its two encodings."""

import base64
import math
from functools import lru_cache

import cv2
import numpy as np
from pycocotools import mask as coco

from wallscan.arrays import Array, ByteImage
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.schema.answer import DefectAnswer, Rle
from wallscan.schema.options import MaskFormat

STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
# Masks are long runs of one value, which zlib's run-length strategy packs best and fastest.
PNG_SETTINGS = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE),
)


def enlarge(heat: ByteImage, height: int, width: int) -> ByteImage:
    """The heat map at the photo's size. A thin or faint piece stays whole."""
    if heat.shape == (height, width):
        return heat
    large = cv2.resize(heat, (width, height), interpolation=cv2.INTER_LINEAR)
    zoom = np.array([width / heat.shape[1], height / heat.shape[0]])
    cells, steps = _links(heat)
    shares = np.linspace(0, 1, math.ceil(zoom.max()) + 1)[:, None, None]
    columns, rows = ((cells + shares * steps + 0.5) * zoom).astype(np.int32).reshape(-1, 2).T
    large[rows, columns] = np.maximum(large[rows, columns], HEAT_THRESHOLD)
    return large


def _links(heat: ByteImage) -> tuple[Array, Array]:
    """The peak and the cells of the mask's thin parts as x, y, each with a step to a marked neighbour or to itself.

    Interpolation dips between two such cells, which would cut a thin piece into crumbs.
    """
    marked = threshold(heat)
    thin = cv2.morphologyEx(marked, cv2.MORPH_TOPHAT, np.ones((3, 3), np.uint8))
    thin.flat[heat.argmax()] = 255
    cells = cv2.findNonZero(thin).reshape(-1, 2)
    neighbours = cells[:, None] + STEPS + 1
    which, step = np.nonzero(np.pad(marked, 1)[neighbours[..., 1], neighbours[..., 0]])
    return cells[which], STEPS[step]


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
