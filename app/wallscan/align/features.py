"""What alignment needs of one photo: a small view, its keypoints, and where marker cards lie."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from wallscan.align.keypoints import Keypoints, find_keypoints
from wallscan.align.views import grey_view, zoom_matrix
from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.measure.plane import project

VIEW_SIDE_PX = (300, 600)  # the view has between these many pixels squared; enlarging further only adds noise
KEYPOINTS_PER_LEVEL, LEVELS = 300, 7
CARD_MARGIN_PX = 25  # a card's edge shows in the detail for half this far


@dataclass(frozen=True)
class Features:
    size: tuple[int, int]  # the photo's width and height
    zoom: float
    view: ByteImage
    cards: Array  # (n, 4, 2) outlines, in the view
    keypoints: Keypoints

    @property
    def to_view(self) -> Array:
        return zoom_matrix(self.zoom)

    @property
    def wall(self) -> ByteImage:
        """1 where the view shows the wall, and 0 on a card."""
        return _wall(self.view, self.cards)

    def to_bytes(self) -> bytes:
        """About 0.2 MB, with the view as a fine JPEG."""
        file, jpeg = io.BytesIO(), cv2.imencode(".jpg", self.view, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        np.savez(file, size=self.size, zoom=self.zoom, view=jpeg, cards=self.cards, **vars(self.keypoints))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as arrays:
            view = np.asarray(cv2.imdecode(arrays["view"], cv2.IMREAD_GRAYSCALE))
            keypoints = Keypoints(arrays["places"], arrays["axes"], arrays["descriptors"])
            return cls(tuple(arrays["size"].tolist()), float(arrays["zoom"]), view, arrays["cards"], keypoints)


def find_features(rgb: RgbImage, cards: Sequence[ArrayLike] = ()) -> Features:
    """``cards`` are the outlines of marker cards, as an answer gives them. A card looks the same on any wall."""
    height, width = rgb.shape[:2]
    side_px = math.sqrt(width * height)
    zoom = float(np.clip(side_px, *VIEW_SIDE_PX)) / side_px
    view = grey_view(rgb, zoom)
    outlines = project(zoom_matrix(zoom), np.array(cards, float).reshape(-1, 2)).reshape(-1, 4, 2)
    keypoints = find_keypoints(view, KEYPOINTS_PER_LEVEL, LEVELS, 255 * _wall(view, outlines))
    return Features((width, height), zoom, view, outlines, keypoints)


def _wall(view: ByteImage, cards: Array) -> ByteImage:
    wall = np.ones_like(view)
    for outline in cards.round().astype(np.int32):
        cv2.fillConvexPoly(wall, outline, 0)
        cv2.polylines(wall, [outline], True, 0, CARD_MARGIN_PX)
    return wall
