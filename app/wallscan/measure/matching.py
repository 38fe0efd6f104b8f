"""Whether two outlines show the same finding: in two photos, at two visits, or as two models drew it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from wallscan.arrays import Array
from wallscan.schema.answer import PhotoInfo

TOLERANCE_OF_SIDE, LEAST_TOLERANCE_PX = 0.005, 4  # about what a model's outline moves from one photo to the next
SAME_SHARE = 0.5  # of either outline
SHARED_CELLS = 16  # or so much that both have; a crack that only meets or crosses another has fewer
CELLS_PER_TOLERANCE = 2
MOST_CELLS = 4096  # along one outline, which bounds the time
ROW_CELLS = 2**31


class Matches(NamedTuple):
    """Pairs of positions, each both ways round."""

    first: Array
    second: Array
    share: Array  # of the first outline, that lies at the second
    cells: Array  # the same as an area, to rank by


def tolerance_px(photo: PhotoInfo) -> float:
    return max(LEAST_TOLERANCE_PX, TOLERANCE_OF_SIDE * math.sqrt(photo.width * photo.height))


def same_findings(outlines: Sequence[Sequence[ArrayLike]], tolerances_px: ArrayLike) -> Matches:
    """Each of the ``outlines`` is a polygon and then its holes. ``tolerances_px`` holds one for all, or one for each.

    They are drawn on a coarse grid, so that the time goes by their size and not by their detail or by pairs.
    """
    rings = [[np.asarray(ring, float) for ring in outline] for outline in outlines]
    tolerances = np.broadcast_to(np.asarray(tolerances_px, float), len(rings))
    longest_px = max(np.ptp(outline[0], axis=0).max() for outline in rings)
    cell_px = max(float(np.median(tolerances)) / CELLS_PER_TOLERANCE, longest_px / MOST_CELLS)
    reaches = np.ceil(tolerances / cell_px - 0.25).astype(int).tolist()
    drawn = [_cells(outline, cell_px, reach) for outline, reach in zip(rings, reaches, strict=True)]
    cells, is_inside = (np.concatenate(part) for part in zip(*drawn, strict=True))
    owners = np.arange(len(drawn)).repeat([len(each) for each, _ in drawn])
    columns = np.unique(cells, return_inverse=True)[1]
    near = sparse.csr_array((np.ones(len(cells), np.float32), (owners, columns)))
    inside = sparse.csr_array((near.data[is_inside], (owners[is_inside], columns[is_inside])), near.shape)
    shared = inside @ near.T
    shares = sparse.csr_array(sparse.diags_array(1 / inside.sum(1)) @ shared)
    same = (shares >= SAME_SHARE) + (shared >= SHARED_CELLS)
    first, second = sparse.triu(same + same.T, 1).nonzero()
    first, second = np.append(first, second), np.append(second, first)
    if not len(first):
        return Matches(first, second, np.empty(0), np.empty(0))
    return Matches(first, second, shares[first, second], shared[first, second])


def _cells(rings: list[Array], cell_px: float, reach: int) -> tuple[Array, Array]:
    """The numbers of the cells within ``reach`` of the outline, and whether each is covered by it."""
    corners = [np.rint(ring / cell_px).astype(np.int32) for ring in rings]
    origin = corners[0].min(0) - reach
    grid = np.zeros((corners[0].max(0) - origin + reach + 1)[::-1], np.uint8)
    cv2.fillPoly(grid, [ring - origin for ring in corners], 1)
    rows, columns = np.nonzero(cv2.dilate(grid, np.ones((2 * reach + 1,) * 2, np.uint8)))
    return (rows + origin[1]) * ROW_CELLS + columns + origin[0], grid[rows, columns] > 0
