"""The projection integrals of Hoang 2018, eq. 5-6."""

from functools import cache

import numpy as np

from wallscan.arrays import Array

SIDE = 200  # of the paper's patches
POINTS = 10  # per projection, after the paper's averaging over 20 of 200
ROWS, COLUMNS, RISING, FALLING = range(4)


def projection_integrals(patches: Array) -> Array:
    """Average ``(..., 200, 200)`` response maps in ten bands along rows, columns and both diagonals.

    A crack shows as one peak in the projection that runs along it. Returns ``(..., 40)`` in the order:
    rows from the top, columns from the left, rising diagonals from the top left, falling ones from the top right.
    """
    integrals: Array = patches.reshape(-1, SIDE * SIDE) @ _bands()
    return integrals.reshape(*patches.shape[:-2], -1)


@cache
def _bands() -> Array:
    """Each pixel's weight in each band."""
    y, x = np.indices((SIDE, SIDE)).reshape(2, -1)
    width = SIDE // POINTS
    # The middle diagonal lies between two bands, and gives half to each.
    sides = [
        np.column_stack(
            [y // width, x // width, (y + x + shift) // (2 * width), (y + SIDE - 1 - x + shift) // (2 * width)]
        )
        for shift in (0, 1)
    ]
    members = sum((bands[..., None] == np.arange(POINTS)).astype(np.float32) for bands in sides)
    weights = np.reshape(members, (SIDE * SIDE, -1))
    return np.asarray(weights / weights.sum(axis=0))
