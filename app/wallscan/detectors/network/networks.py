"""The three graphs of the learned model, and what they see in one view of a wall."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, FloatImage, RgbImage
from wallscan.detectors.network.graph import Graph
from wallscan.detectors.network.views import CONTEXT_STRIDE_PX, encoder_input, resized
from wallscan.vocabulary import TASK_DEFECTS, Defect

ENCODER_FILE, HEAD_FILE, FINE_FILE = "encoder.onnx", "head.onnx", "fine.onnx"
CONTEXT_CHANNELS = 48

Logits = dict[Defect, FloatImage]


@dataclass(frozen=True)
class CoarseView:
    """What the encoder and its head make of a whole view. Each grid spans the view."""

    tokens: FloatImage  # (rows, columns, 1152)
    context: FloatImage  # (rows, columns, 48), for the fine network
    logits: Logits  # (2 rows, 2 columns)
    photo_logits: dict[Defect, Array]  # two opinions on whether the defect is anywhere in the view


@dataclass(frozen=True)
class Look:
    coarse: CoarseView
    fine: Logits


class Networks:
    def __init__(self, files: Mapping[str, bytes], threads: int) -> None:
        self._encoder, self._head, self._fine = (Graph(files[n], threads) for n in (ENCODER_FILE, HEAD_FILE, FINE_FILE))
        # A scan's windows are too small to split, so they run side by side on a thread each.
        self._blind, self.workers = Graph(files[FINE_FILE], 1), ThreadPoolExecutor(threads, "scan")

    def look(self, view: RgbImage, tokens: FloatImage | None = None) -> Look:
        """Run both passes on a view no larger than an overview."""
        coarse = self.coarse(view, tokens)
        return Look(coarse, self.trace(resized(view, 1, CONTEXT_STRIDE_PX), coarse.context))

    def coarse(self, view: RgbImage, tokens: FloatImage | None = None) -> CoarseView:
        if tokens is None:
            (tokens,) = self._encoder(rgb=encoder_input(view))
        masks, photo, context = self._head(tokens=tokens)
        return CoarseView(tokens, context, _by_defect(masks), dict(zip(TASK_DEFECTS, photo.T, strict=True)))

    def trace(self, rgb: RgbImage, context: FloatImage | None = None) -> Logits:
        """The fine network's logits, at half the size of ``rgb``, whose sides are multiples of 16."""
        rows, columns = (side // CONTEXT_STRIDE_PX for side in rgb.shape[:2])
        if context is None:
            return _by_defect(self._blind(rgb=rgb, context=np.zeros((rows, columns, CONTEXT_CHANNELS), np.float32))[0])
        return _by_defect(self._fine(rgb=rgb, context=cv2.resize(context, (columns, rows)))[0])


def _by_defect(channels: FloatImage) -> Logits:
    return dict(zip(TASK_DEFECTS, cv2.split(channels), strict=True))
