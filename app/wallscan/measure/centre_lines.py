"""The centre lines of crack masks, as runs of evenly spaced stations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from wallscan.arrays import Array, Mask
from wallscan.measure.pieces import Piece
from wallscan.measure.runs import Runs

CELLS_ACROSS = 2.5  # thinning costs by the area, so it runs on the coarsest grid that keeps the shape
WIDE_CELL_PX, WIDE_CELLS_ACROSS = 4, 8  # a wide crack may have fine branches, so its cells stay smaller than that
SPUR_RADII = 3  # a shorter branch is a bump in the mask's outline
# A short piece that fills its rectangle is straight and needs no thinning; crazing gives thousands of them.
STUB_PX, STUB_FILL = 48, 0.75
_STUB_STATIONS = np.linspace(-1, 1, 7)[:, None]


@dataclass(frozen=True)
class CentreLines:
    runs: Runs
    points: Array  # (stations, 2)
    radii_px: Array  # (stations,) half the mask's width
    owners: Array  # (lines,) the piece of each line, ascending
    free_starts: Array  # (lines,) false where a line starts on another one


def trace_centre_lines(pieces: Sequence[Piece], most_stations: int) -> CentreLines:
    """Each piece's trunk and branches, thinned to about ``most_stations`` in all."""
    lines = [(index, line) for index, piece in enumerate(pieces) for line in _trace(piece)]
    owners, sizes = np.array([(index, len(line)) for index, line in lines]).T
    stations = np.vstack([line for _, line in lines])
    full = Runs(sizes)
    points = full.smooth(full.smooth(stations[:, :2], 1), 1)
    runs = Runs(np.maximum(np.minimum(sizes, 3), sizes * min(1, most_stations / sizes.sum())).astype(int))
    kept = full.resample(np.column_stack([points, stations[:, 2]]), np.arange(len(points)), runs)
    return CentreLines(runs, kept[:, :2], kept[:, 2], owners, np.diff(owners, prepend=-1) > 0)


def _trace(piece: Piece) -> list[Array]:
    """Lines of ``(x, y, radius)`` in photo pixels."""
    centre, sides, angle_deg = cv2.minAreaRect(piece.outline)
    if max(sides) < STUB_PX and piece.area_px > STUB_FILL * (sides[0] + 1) * (sides[1] + 1):
        heading = math.radians(angle_deg + 90 * (sides[1] > sides[0]))
        half_px = abs(sides[0] - sides[1]) / 2
        axis = half_px * math.cos(heading), half_px * math.sin(heading), 0
        return [_STUB_STATIONS * axis + (*centre, min(sides) / 2 + 0.5)]
    rings = [piece.outline, *piece.holes]
    perimeter_px = sum(cv2.arcLength(ring, True) for ring in rings) + 4  # a ring runs half a pixel inside the edge
    width_px = 2 * piece.area_px / perimeter_px
    cell_px = max(1.0, min(width_px / CELLS_ACROSS, max(WIDE_CELL_PX, width_px / WIDE_CELLS_ACROSS)))
    x0, y0, x1, y1 = piece.box_xyxy
    origin = np.subtract((x0, y0), cell_px)
    grid = np.zeros([int(side / cell_px) + 4 for side in (y1 - y0, x1 - x0)], np.uint8)
    cv2.fillPoly(grid, [np.rint((ring - origin) / cell_px).astype(np.int32) for ring in rings], 1)
    depths = cv2.distanceTransform(grid, cv2.DIST_L1, 3, dstType=cv2.CV_8U).ravel()
    skeleton = skeletonize(grid.view(bool))
    skeleton.flat[depths.argmax()] |= not skeleton.any()
    lines: list[Array] = []
    for cells in map(np.array, _branches(skeleton)):
        if not lines or len(cells) > SPUR_RADII * (int(depths[cells[0]]) + 1):
            rows, columns = np.divmod(cells, grid.shape[1])
            radii = np.maximum(depths[cells] - 0.5, 1) * cell_px
            lines.append(np.column_stack([columns * cell_px + origin[0], rows * cell_px + origin[1], radii]))
    return lines


def _branches(skeleton: Mask) -> list[list[int]]:
    """Split a skeleton into its longest path and the paths that leave it, as flat indices."""
    cells = np.flatnonzero(skeleton).tolist()
    far_end = next(reversed(_spread(cells, cells[0], skeleton.shape[1])))
    parents = _spread(cells, far_end, skeleton.shape[1])
    paths: list[list[int]] = []
    taken = {far_end}
    for tip in reversed(parents):
        path = [tip]
        while path[-1] not in taken:
            taken.add(path[-1])
            path.append(parents[path[-1]])
        if len(path) > 1 or not paths:
            paths.append(path[::-1])
    return paths


def _spread(cells: list[int], start: int, stride: int) -> dict[int, int]:
    """Breadth-first search: each cell's parent, nearest cells first."""
    steps = (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride)
    unseen, parents, queue = set(cells) - {start}, {start: start}, [start]
    for cell in queue:
        for step in steps:
            if cell + step in unseen:
                unseen.remove(cell + step)
                parents[cell + step] = cell
                queue.append(cell + step)
    return parents
