"""Join the pieces of one defect across small gaps in a heat map."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from wallscan.arrays import Array, ByteImage
from wallscan.bridging import bridges
from wallscan.evidence import HEAT_THRESHOLD

ADDED_HEAT = 192  # far enough above the threshold that a bridge stays whole when the map is enlarged
BRIDGE_CELLS = 2


def rings_of(heat: ByteImage, mode: int) -> tuple[Sequence[Array], Array]:
    """The outlines of the marked cells, and the index of the one around each (-1 for none)."""
    rings, hierarchy = cv2.findContours((heat >= HEAT_THRESHOLD).view(np.uint8), mode, cv2.CHAIN_APPROX_NONE)
    return rings, hierarchy[0, :, 3]


def join_patches(heat: ByteImage, gap_cells: float) -> ByteImage:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(gap_cells / 2) + 1,) * 2)
    return cv2.morphologyEx(heat, cv2.MORPH_CLOSE, disc)


def join_lines(heat: ByteImage, gap_cells: float) -> ByteImage:
    """Bridge each piece's tips to other pieces, shortest gap first. Cracks that run side by side stay apart."""
    pieces = [ring[:, 0] for ring in rings_of(heat, cv2.RETR_EXTERNAL)[0]]
    if len(pieces) < 2:
        return heat
    outlines = [shapely.linestrings(np.vstack([piece, piece[:1]])) for piece in pieces]
    lines = bridges(outlines, gap_cells, shapely.multipoints([_tips(piece) for piece in pieces]))
    drawn = cv2.polylines(np.zeros_like(heat), list(lines.round().astype(np.int32)), False, ADDED_HEAT, BRIDGE_CELLS)
    return cv2.max(heat, drawn)


def _tips(piece: Array) -> tuple[Array, Array]:
    first = piece[np.square(piece - piece.mean(0)).sum(1).argmax()]
    return first, piece[np.square(piece - first).sum(1).argmax()]
