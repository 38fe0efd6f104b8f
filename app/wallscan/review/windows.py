"""Masks of small parts of a photo, so that a step costs by its findings' size and not by the photo's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage
from wallscan.measure.pieces import Piece, trace_pieces
from wallscan.schema.answer import PhotoInfo, Point, Region

Ring: TypeAlias = Sequence[Point] | Array


@dataclass(frozen=True)
class Window:
    """A box inside the photo; the right and bottom edges are exclusive. Its masks hold 0 and 255."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def around(cls, rings: Iterable[Ring], photo: PhotoInfo, margin_px: float = 0) -> Self:
        """It has at least one pixel, even for rings that lie outside the photo."""
        points, size = np.vstack([np.asarray(ring, float) for ring in rings]), np.array([photo.width, photo.height])
        low = np.floor(points.min(0) - margin_px).clip(0, size - 1)
        high = np.ceil(points.max(0) + margin_px + 1).clip(low + 1, size)
        return cls(*(int(edge) for edge in (*low, *high)))

    def meets(self, region: Region) -> bool:
        x0, y0, x1, y1 = region.box_xyxy
        return x0 < self.x1 and self.x0 < x1 and y0 < self.y1 and self.y0 < y1

    def fill(self, polygons: Iterable[Ring]) -> ByteImage:
        mask = self._blank()
        for polygon in polygons:
            cv2.fillPoly(mask, [self._inside(polygon)], 255)
        return mask

    def cover(self, regions: Iterable[Region]) -> ByteImage:
        mask = self._blank()
        for region in regions:
            cv2.fillPoly(mask, [self._inside(ring) for ring in region.rings], 255)
        return mask

    def stroke(self, line: Ring, width_px: float) -> ByteImage:
        return cv2.polylines(self._blank(), [self._inside(line)], False, 255, max(1, round(width_px)))

    def pieces(self, mask: ByteImage, probability: float) -> list[Piece]:
        """The mask's pieces, largest first, in the photo's coordinates."""
        shift = np.array([self.x0, self.y0], np.int32)
        return [
            replace(
                piece,
                outline=piece.outline + shift,
                holes=[hole + shift for hole in piece.holes],
                box_xyxy=tuple((piece.box_xyxy + np.tile(shift, 2)).tolist()),
                probability=probability,
            )
            for piece in trace_pieces(mask, mask)
        ]

    def _blank(self) -> ByteImage:
        return np.zeros((self.y1 - self.y0, self.x1 - self.x0), np.uint8)

    def _inside(self, ring: Ring) -> Array:
        return np.rint(np.subtract(ring, (self.x0, self.y0))).astype(np.int32)
