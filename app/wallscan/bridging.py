"""Tie separate pieces together by the shortest lines between them."""

from typing import Any

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from wallscan.arrays import Array


def bridges(pieces: Any, longest_px: float, starts: Any = None) -> Array:
    """Both ends ``(n, 2, 2)`` of the fewest and shortest lines that connect shapely ``pieces`` (Kruskal).

    A bridge leaves a piece only from its part in ``starts``, if those are given.
    """
    pieces, starts = np.asarray(pieces), np.asarray(pieces if starts is None else starts)
    pairs = shapely.STRtree(pieces).query(starts, "dwithin", longest_px)
    pairs = pairs[:, pairs[0] != pairs[1]]
    lines = shapely.shortest_line(starts[pairs[0]], pieces[pairs[1]])
    joined = DisjointSet(range(len(pieces)))
    needed = [at for at in np.argsort(shapely.length(lines), kind="stable") if joined.merge(*pairs[:, at].tolist())]
    return np.reshape(shapely.get_coordinates(lines[needed]), (-1, 2, 2))
