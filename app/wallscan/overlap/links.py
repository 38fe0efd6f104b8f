"""Decide which pairs of photos to align: enough to tie them together, and a number in step with theirs."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import dijkstra

from wallscan.align import Alignment
from wallscan.arrays import Array
from wallscan.measure.plane import project
from wallscan.schema.answer import Point

FEWEST_VOTES = 1.5  # to try a pair at first
SURE_VOTES = 6  # strangers seldom get so many
FAILURES = 2  # after these, a photo's less likely candidates are not tried; a linked photo stops after one
# A link is as long as the camera moved, in sides of a photo and within these bounds. Two photos that overlap, and are
# further apart than LOOP_SIDES by their links, are linked too.
LINK_SIDES, LOOP_SIDES = (0.05, 0.5), 1.0
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Link(NamedTuple):
    """Two photos, by their positions, and four places of the wall as each shows them."""

    first: int
    second: int
    here: list[Point]
    there: list[Point]
    error_px: float  # in the first

    @classmethod
    def of(cls, first: int, second: int, alignment: Alignment) -> Self:
        """The four places spread as those that confirmed the alignment do, so they claim no more than it knows."""
        variances, axes = np.linalg.eigh(np.cov(alignment.points.T) + np.eye(2))
        here = alignment.points.mean(0) + (CORNERS * np.sqrt(variances)) @ axes.T
        return cls(first, second, _points(here), _points(project(alignment.homography, here)), alignment.error_px)


Pair = tuple[int, int]
AlignAll = Callable[[list[Pair]], list[Link | None]]


def find_links(candidates: Array, votes: Array, sizes: Sequence[tuple[int, int]], align_all: AlignAll) -> list[Link]:
    """First tie the photos into groups. Then align those that overlap but are tied only the long way.

    ``candidates`` and their ``votes`` are as ``candidate_pairs`` gives them, and ``sizes`` are those of the photos.
    """
    tying = _Tying(len(sizes), align_all)
    tying.tie(candidates[votes >= FEWEST_VOTES], FAILURES, 1)
    # A photo that is left alone may share little with its neighbours. Together, those get one more try for each photo.
    if alone := sum(len(group) == 1 for group in tying.groups.subsets()):
        tying.tie(candidates, len(sizes) // alone, 0)
    loops = [pair for pair in _loops(candidates[votes >= SURE_VOTES], tying.links, sizes) if pair not in tying.refused]
    return tying.links + [link for link in align_all(loops) if link]


class _Tying:
    def __init__(self, count: int, align_all: AlignAll) -> None:
        self.groups, self.links, self.refused = DisjointSet(range(count)), list[Link](), set[Pair]()
        self._align_all = align_all

    def tie(self, candidates: Array, failures_alone: int, failures_linked: int) -> None:
        """In each round, which runs in parallel, every photo tries its likeliest candidate outside its group."""
        groups, failures = self.groups, Counter[int]()
        refused = np.array(list(self.refused), int).reshape(-1, 2)
        candidates = candidates[~np.isin(candidates @ (len(groups), 1), refused @ (len(groups), 1))]
        while True:
            roots = np.array([groups[photo] for photo in range(len(groups))])
            candidates = candidates[roots[candidates[:, 0]] != roots[candidates[:, 1]]]
            photos, firsts = np.unique(candidates, return_index=True)
            askers = {
                photo: first // 2
                for photo, first in zip(photos.tolist(), firsts.tolist(), strict=True)
                if failures[photo] < (failures_alone if groups.subset_size(photo) == 1 else failures_linked)
            }
            hoped = DisjointSet(roots.tolist())  # one pair is enough between two groups, unless it fails
            rows = [row for row in sorted(set(askers.values())) if hoped.merge(*roots[candidates[row]].tolist())]
            if not rows:
                return
            pairs = [(first, second) for first, second in candidates[rows].tolist()]
            for row, pair, link in zip(rows, pairs, self._align_all(pairs), strict=True):
                if link:
                    groups.merge(*pair)
                    self.links.append(link)
                else:
                    self.refused.add(pair)
                    failures.update(photo for photo in pair if askers.get(photo) == row)
            candidates = np.delete(candidates, rows, axis=0)


def _loops(candidates: Array, links: list[Link], sizes: Sequence[tuple[int, int]]) -> Iterator[Pair]:
    """Small errors add up along a chain of links, until the same crack lies twice on the map."""
    if not links:
        return
    moves = [np.mean(link.here, 0) / sizes[link.first] - np.mean(link.there, 0) / sizes[link.second] for link in links]
    ends = tuple(np.array([link[:2] for link in links], np.int32).T)
    lengths = sparse.csr_array((np.hypot(*np.transpose(moves)).clip(*LINK_SIDES), ends), (len(sizes),) * 2)
    lengths, looped = lengths + lengths.T, np.zeros(len(sizes), bool)
    for photo in range(len(sizes)):
        if not looped[photo]:
            others = candidates[(candidates == photo).any(1)].sum(1) - photo
            far = others[dijkstra(lengths, indices=photo, limit=LOOP_SIDES)[others] == math.inf]
            for other in far[np.argsort(looped[far], kind="stable")[:1]].tolist():
                looped[[photo, other]] = True
                yield min(photo, other), max(photo, other)


def _points(points: Array) -> list[Point]:
    return [(x, y) for x, y in points.round(2).tolist()]
