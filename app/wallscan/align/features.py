"""What alignment needs of one photo: its thumbnail, the keypoints in that, and where marker cards lie."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from wallscan.align.homography import zoom_matrix
from wallscan.align.keypoints import Keypoints, find_keypoints
from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.measure.plane import project
from wallscan.photo.thumbnail import make_thumbnail, read_thumbnail, thumbnail_zoom

KEYPOINTS_PER_LEVEL, LEVELS = 300, 7
CARD_MARGIN_PX = 25  # a card's edge shows in the detail for half this far


@dataclass(frozen=True)
class Features:
    """All comes from the thumbnail's JPEG, so a photo aligns alike whether it is at hand or only its thumbnail is."""

    size: tuple[int, int]  # the photo's width and height
    thumbnail_jpeg: bytes
    cards: Array  # (n, 4, 2) outlines, in the thumbnail
    keypoints: Keypoints

    @classmethod
    def of_photo(cls, rgb: RgbImage, cards: Sequence[ArrayLike] = ()) -> Self:
        return cls.of_thumbnail(make_thumbnail(rgb), (rgb.shape[1], rgb.shape[0]), cards)

    @classmethod
    def of_thumbnail(cls, jpeg: bytes, size: tuple[int, int], cards: Sequence[ArrayLike] = ()) -> Self:
        """``cards`` are the outlines of marker cards, as an answer gives them. A card looks the same on any wall."""
        grey = read_thumbnail(jpeg, size, "GRAY")
        outlines = project(zoom_matrix(thumbnail_zoom(size)), np.array(cards, float).reshape(-1, 2)).reshape(-1, 4, 2)
        return cls(size, jpeg, outlines, find_keypoints(grey, KEYPOINTS_PER_LEVEL, LEVELS, 255 * _wall(grey, outlines)))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content)) as arrays:
            keypoints = Keypoints(arrays["places"], arrays["axes"], arrays["descriptors"])
            return cls(tuple(arrays["size"].tolist()), arrays["view"].tobytes(), arrays["cards"], keypoints)

    def to_bytes(self) -> bytes:
        """About 0.2 MB."""
        file, jpeg = io.BytesIO(), np.frombuffer(self.thumbnail_jpeg, np.uint8)
        np.savez(file, size=self.size, view=jpeg, cards=self.cards, **vars(self.keypoints))
        return file.getvalue()

    @property
    def zoom(self) -> float:
        return thumbnail_zoom(self.size)

    @property
    def to_thumbnail(self) -> Array:
        return zoom_matrix(self.zoom)

    @cached_property
    def grey(self) -> ByteImage:
        return read_thumbnail(self.thumbnail_jpeg, self.size, "GRAY")

    @property
    def wall(self) -> ByteImage:
        """1 where the thumbnail shows the wall, and 0 on a card."""
        return _wall(self.grey, self.cards)


def _wall(grey: ByteImage, cards: Array) -> ByteImage:
    wall = np.ones_like(grey)
    for outline in cards.round().astype(np.int32):
        cv2.fillConvexPoly(wall, outline, 0)
        cv2.polylines(wall, [outline], True, 0, CARD_MARGIN_PX)
    return wall
