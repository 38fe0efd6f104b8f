"""A defect's mask at the photo's size, and its two encodings."""

import base64
from functools import lru_cache

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.schema.answer import Rle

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


def encode_png(mask: ByteImage) -> str:
    return base64.b64encode(cv2.imencode(".png", mask, PNG_SETTINGS)[1].data).decode()


@lru_cache(maxsize=16)
def empty_png(height: int, width: int) -> str:
    return encode_png(np.zeros((height, width), np.uint8))


def encode_rle(mask: ByteImage) -> Rle:
    """COCO's compressed run lengths: down the columns, starting with a run of zeros."""
    columns = cv2.transpose(mask).ravel()
    changes = np.flatnonzero(columns[1:] != columns[:-1]) + 1
    runs = np.diff([0, 0] if columns[0] else [0], append=np.append(changes, columns.size))
    return Rle(size=mask.shape, counts=_pack(runs))


def empty_rle(height: int, width: int) -> Rle:
    return Rle(size=(height, width), counts=_pack(np.array([height * width])))


def _pack(runs: Array) -> str:
    """Write each run, less the one two before it, as signed 5-bit digits with a "more follows" bit."""
    values = runs.astype(np.int64)
    values[3:] -= runs[1:-2]
    rest = values[:, None] >> np.arange(0, 35, 5)
    more = (rest < -16) | (rest > 15)
    used = np.column_stack([np.ones(len(runs), bool), more[:, :-1]])
    return bytes((48 + (rest & 31) + 32 * more)[used].astype(np.uint8)).decode()
