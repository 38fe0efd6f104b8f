"""Find the groups of overlapping photos in an element. They depend on the photos alone, not on names or order."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wallscan.align import Alignment, Features, align, candidate_pairs
from wallscan.align.keypoints import NO_KEYPOINTS, Keypoints
from wallscan.errors import WallscanError
from wallscan.measure.plane import frame_of
from wallscan.overlap.layout import Place, alone, lay_out
from wallscan.overlap.links import Link, Pair, find_links
from wallscan.site.records import Aligned, Records

METHOD = 2


class Layout(NamedTuple):
    groups: list[dict[str, Place]]  # by the photos' names, in the order of their checksums
    not_aligned: list[str]  # the photos that could not be tried


@dataclass(frozen=True)
class Aligner:
    """Aligns ``parallelism`` pairs at once. ``run(job, *arguments)`` may do each elsewhere."""

    parallelism: int = 1
    run: Callable[..., Any] = operator.call

    def lay_out(self, records: Records, element: str, names: Sequence[str]) -> Layout:
        copies = _copies(records, names)
        originals = [each[0] for each in copies]
        aligned = self._aligned(records, element, originals)
        groups = list(lay_out([records.photos[name] for name in originals], aligned.links))
        mapped = {photo for group in groups for photo in group}
        groups += [
            {at: alone(records.photos[each[0]])} for at, each in enumerate(copies) if each[1:] and at not in mapped
        ]
        return Layout(
            [
                {
                    name: replace(place, summary=records.photos[name])
                    for at, place in group.items()
                    for name in copies[at]
                }
                for group in groups
            ],
            [name for at in aligned.missing for name in copies[at]],
        )

    def _aligned(self, records: Records, element: str, names: list[str]) -> Aligned:
        photos, earlier = [records.photos[name].seen for name in names], records.aligned().get(element)
        aligned = Aligned(method=METHOD, photos=[photo.sha256 for photo in photos])
        if len(names) < 2:
            return aligned
        if earlier and (earlier.method, earlier.photos, earlier.missing) == (METHOD, aligned.photos, []):
            return earlier
        known = dict(_outcomes(earlier)) if earlier and earlier.method == METHOD else {}

        def keypoints(at: int) -> Keypoints:
            try:
                return records.features(names[at]).keypoints
            except WallscanError:
                aligned.missing.append(at)
                return NO_KEYPOINTS

        def link(pair: Pair) -> Link | None:
            if (checksums := (aligned.photos[pair[0]], aligned.photos[pair[1]])) in known:
                found = known[checksums]
            else:
                found = self.run(_link, *(records.features(names[at]) for at in pair))
            if found is None:
                aligned.refused.append(pair)
            return found and found._replace(first=pair[0], second=pair[1])

        threads = ThreadPoolExecutor(self.parallelism)
        try:
            candidates = candidate_pairs(threads.map(keypoints, range(len(names))), len(names), map_=threads.map)
            sizes = [(photo.width, photo.height) for photo in photos]
            aligned.links = find_links(*candidates, sizes, lambda pairs: list(threads.map(link, pairs)))
        finally:
            threads.shutdown(cancel_futures=True)  # or Ctrl-C would wait for them all
        aligned.refused.sort()
        records.keep_aligned(element, aligned)
        return aligned


def _copies(records: Records, names: Sequence[str]) -> list[list[str]]:
    """The names of each distinct photo, one with a scale first."""
    copies = defaultdict(list)
    for name in sorted(names, key=lambda name: (records.photos[name].scale is None, name)):
        if photo := records.photos[name].photo:
            copies[photo.sha256 or name, photo.width, photo.height].append(name)
    return [copies[photo] for photo in sorted(copies)]


def _outcomes(aligned: Aligned) -> Iterator[tuple[tuple[str, str], Link | None]]:
    yield from (((aligned.photos[first], aligned.photos[second]), None) for first, second in aligned.refused)
    yield from (((aligned.photos[link.first], aligned.photos[link.second]), link) for link in aligned.links)


def _link(first: Features, second: Features) -> Link | None:
    if (first.size, first.thumbnail_jpeg) == (second.size, second.thumbnail_jpeg):
        return Link.of(0, 1, Alignment(np.eye(3), (1, 1), 0, frame_of(first.size) / 2 + np.divide(first.size, 4)))
    found = align(first, second)
    return Link.of(0, 1, found) if isinstance(found, Alignment) else None
