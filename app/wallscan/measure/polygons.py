"""Plane geometry of many rings or lines at once. ``runs`` says which of the ``(n, 2)`` points belong to each."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from wallscan.arrays import Array
from wallscan.measure.runs import Runs

CALIPER_ANGLES = np.linspace(0, np.pi, 16, endpoint=False)  # misses the greatest extent by 0.5% at most


def stack(lines: Sequence[Sequence[tuple[float, float]]]) -> tuple[Array, Runs]:
    points = np.fromiter(chain.from_iterable(chain.from_iterable(lines)), float).reshape(-1, 2)
    return points, Runs(np.array([len(line) for line in lines]))


def extents(points: Array, runs: Runs) -> Array:
    """The greatest distance across each ring."""
    shadows = np.column_stack([np.cos(CALIPER_ANGLES), np.sin(CALIPER_ANGLES)]) @ points.T
    widths = np.maximum.reduceat(shadows, runs.firsts, axis=1) - np.minimum.reduceat(shadows, runs.firsts, axis=1)
    return widths.max(0)  # type: ignore[no-any-return]


def ring_areas(points: Array, runs: Runs) -> Array:
    """The shoelace formula. Measured from each ring's first corner, the closing edge adds nothing."""
    x, y = (points - points[runs.firsts].repeat(runs.sizes, axis=0)).T
    return np.abs(np.add.reduceat(x * np.roll(y, -1) - y * np.roll(x, -1), runs.firsts)) / 2


def distances_to_segments(points: Array, starts: Array, ends: Array) -> Array:
    """From each point to its segment; the three arrays broadcast."""
    steps = ends - starts
    shares = ((points - starts) * steps).sum(-1) / np.maximum((steps**2).sum(-1), 1e-12)
    return np.linalg.norm(starts + shares.clip(0, 1)[..., None] * steps - points, axis=-1)  # type: ignore[no-any-return]
