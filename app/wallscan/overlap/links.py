"""Decide which pairs of photos to align: enough to tie them together, and a number in step with theirs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet

from wallscan.align import candidate_pairs
from wallscan.arrays import Array
from wallscan.overlap.layout import Link, lay_out
from wallscan.schema.answer import Answer

Pair = tuple[int, int]
# Takes pairs, each with a guessed homography or none, and gives the link of each or None.
AlignAll = Callable[[dict[Pair, Array | None]], list[Link | None]]

CANDIDATES, FEWEST_VOTES = 12, 2.5  # for each photo
FAILURES = 3  # after these, a photo's less likely candidates are not tried
LEAST_OVERLAP = 0.15  # of the smaller photo, to close a loop
LOOPS = 2  # for each photo


def find_links(photos: Sequence[Answer], descriptors: Sequence[Array], align_all: AlignAll) -> list[Link]:
    """First tie the photos into groups. Then align those that turn out to overlap but are tied only the long way."""
    links = _tie(candidate_pairs(descriptors, CANDIDATES, fewest_votes=FEWEST_VOTES), len(photos), align_all)
    return links + [link for link in align_all(dict(_loops(photos, links))) if link]


def _tie(candidates: list[Pair], count: int, align_all: AlignAll) -> list[Link]:
    """In each round, which runs in parallel, every photo tries its likeliest candidate outside its group."""
    groups, failures, links = DisjointSet(range(count)), Counter[int](), list[Link]()
    while True:
        candidates = [pair for pair in candidates if not groups.connected(*pair)]
        likeliest = {photo: pair for pair in reversed(candidates) for photo in pair if failures[photo] < FAILURES}
        pairs = dict.fromkeys(sorted(likeliest.values()))
        if not pairs:
            return links
        for pair, link in zip(pairs, align_all(pairs), strict=True):
            if link:
                groups.merge(*pair)
                links.append(link)
            else:
                failures.update(photo for photo in pair if likeliest.get(photo) == pair)
        candidates = [pair for pair in candidates if pair not in pairs]


def _loops(photos: Sequence[Answer], links: list[Link]) -> Iterator[tuple[Pair, Array]]:
    """Small errors add up along a chain of links, until the same crack lies twice on the map."""
    near = defaultdict(set)
    for link in links:
        near[link.first].add(link.second)
        near[link.second].add(link.first)
    for group in lay_out(photos, links):
        members = list(group)
        frames = shapely.polygons([place.frame for place in group.values()])
        tree, areas = shapely.STRtree(frames), shapely.area(frames)
        for photo, frame in zip(members, frames, strict=True):
            others = tree.query(frame)
            shares = shapely.area(shapely.intersection(frame, frames[others])) / np.minimum(areas[others], frame.area)
            overlapping = (members[others[at]] for at in np.argsort(-shares) if shares[at] >= LEAST_OVERLAP)
            unlinked = (other for other in overlapping if near[other].isdisjoint({photo, *near[photo]}))
            for _, other in zip(range(LOOPS), unlinked, strict=False):
                near[photo].add(other)
                near[other].add(photo)
                first, second = sorted((photo, other))
                yield (first, second), np.linalg.inv(group[second].to_map) @ group[first].to_map
