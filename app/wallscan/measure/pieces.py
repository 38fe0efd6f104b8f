"""The connected pieces of a mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage


@dataclass(frozen=True)
class Piece:
    """One piece. Rings are ``(points, 1, 2)`` pixel positions."""

    outline: Array
    holes: list[Array]
    box_xyxy: tuple[int, int, int, int]
    area_px: int
    probability: float


def trace_pieces(mask: ByteImage, heat: ByteImage) -> list[Piece]:
    """Every 8-connected piece of ``mask``, largest first. ``heat`` has the mask's size."""
    rings, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes: dict[int, list[Array]] = {}
    for index, parent in enumerate(hierarchy[0, :, 3].tolist() if rings else []):
        if parent < 0:
            holes[index] = []
        else:
            holes[parent].append(rings[index])
    pieces = [_piece(rings[index], inner, heat) for index, inner in holes.items()]
    return sorted(pieces, key=lambda piece: (-piece.area_px, piece.box_xyxy))


def _piece(outline: Array, holes: list[Array], heat: ByteImage) -> Piece:
    x, y, width, height = cv2.boundingRect(outline)
    patch = np.zeros((height, width), np.uint8)
    cv2.fillPoly(patch, [outline, *holes], 255, offset=(-x, -y))
    probability = cv2.mean(heat[y : y + height, x : x + width], patch)[0] / 255
    return Piece(outline, holes, (x, y, x + width, y + height), cv2.countNonZero(patch), probability)
