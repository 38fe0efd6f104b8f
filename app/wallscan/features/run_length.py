"""The bughole paper's 44 run-length features (section 2.1)."""

from functools import cache

import numpy as np

from wallscan.arrays import Array

ANGLES_DEG = (0, 45, 90, 135)  # of the runs, from x (right) towards y (down)
STATISTICS = ("SRE", "LRE", "GLN", "RLN", "RP", "LGRE", "HGRE", "SRLGE", "SRHGE", "LRLGE", "LRHGE")
GREY_LEVELS = 32  # at 256, noise would end nearly every run after one pixel


def run_length_statistics(patches: Array, angle_deg: int) -> Array:
    """The eleven ``STATISTICS`` of square ``(patches, side, side)`` bytes, as ``(patches, 11)``."""
    count, side, _ = patches.shape
    order, line_starts = _scan(side, angle_deg)
    levels = patches.reshape(count, -1)[:, order] // (256 // GREY_LEVELS)
    begins = np.ones(levels.shape, bool)
    begins[:, 1:] = levels[:, 1:] != levels[:, :-1]
    starts = np.flatnonzero(begins | line_starts)
    lengths = np.diff(starts, append=levels.size)
    cells = (starts // side**2 * GREY_LEVELS + levels.ravel()[starts]) * side + lengths - 1
    matrix = np.bincount(cells, minlength=count * GREY_LEVELS * side).astype(np.float32).reshape(count, -1, side)

    # Sums of the matrix weighted by level and by length, each to the powers 0, -2 and 2.
    by_level, by_length = (
        np.arange(1, n + 1, dtype=np.float32) ** np.array([[0], [-2], [2]], np.float32) for n in (GREY_LEVELS, side)
    )
    per_level, per_length = matrix @ by_length.T, by_level[0] @ matrix
    (runs, sre, lre), (lgre, srlge, lrlge), (hgre, srhge, lrhge) = (by_level @ per_level).transpose(1, 2, 0)
    gln, rln = np.square(per_level[..., 0]).sum(axis=1), np.square(per_length).sum(axis=1)
    sums = np.column_stack([sre, lre, gln, rln, runs**2 / side**2, lgre, hgre, srlge, srhge, lrlge, lrhge])
    statistics: Array = sums / runs[:, None]
    return statistics


@cache
def _scan(side: int, angle_deg: int) -> tuple[Array, Array]:
    """A patch's pixels line by line along the angle, and where in that order each line starts."""
    y, x = np.indices((side, side)).reshape(2, -1)
    line = {0: y, 45: x - y, 90: x, 135: x + y}[angle_deg]
    order = np.argsort(line, kind="stable")
    return order, np.diff(line[order], prepend=-side) != 0
