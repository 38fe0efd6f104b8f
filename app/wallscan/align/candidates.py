"""Choose, among many photos, the few pairs that are worth aligning.

OpenCV's index for binary descriptors (FLANN's LSH) finds as many pairs, but takes several times as long on 300 photos:
`python -m benchmarks.libraries`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from wallscan.align.keypoints import DESCRIPTOR_BYTES, Keypoints
from wallscan.arrays import Array

MOST_KEYPOINTS = 700_000  # in the index, which bounds its memory; of more than 330 photos, each gives its best
SEARCHES, SORTS, NEIGHBOURS = 2, 16, 12
CLOSE_BITS = 56  # of 256
# A keypoint's matches: with those that differ in under COPY_BITS, and with any. Each match beyond these makes the next
# e^SELDOM times less likely.
COPY_BITS, PLENTY, SELDOM = 16, (1, 5), 3
SAME_TURN, SAME_SHIFT_PX = 0.7, 200  # in radians or the zoom's logarithm, and in pixels of the thumbnail
BINS = 64


def candidate_pairs(
    photos: Iterable[Keypoints],
    count: int,
    most_keypoints: int = MOST_KEYPOINTS,
    map_: Callable[..., Iterable[Array]] = map,
) -> tuple[Array, Array]:
    """Pairs ``(n, 2)`` of positions among ``count`` photos, likeliest first, and the votes of each.

    A vote is a keypoint that both photos show, under one motion of the camera. The likeliest stranger gets about two.
    ``map_`` may run the index's searches in parallel.
    """
    indexed = [keypoints.best(most_keypoints // count) for keypoints in photos]
    owners = np.repeat(np.arange(count, dtype=np.int32), [len(each.places) for each in indexed])
    if not len(owners):
        return np.empty((0, 2), int), np.empty(0)
    every = Keypoints(
        np.concatenate([each.places - each.places.mean() for each in indexed if len(each.places)]),
        np.concatenate([each.axes for each in indexed]),
        np.vstack([each.descriptors for each in indexed]),
    )
    del indexed
    found = _union(map_(partial(_close_descriptors, every.descriptors, owners), range(SEARCHES)))
    first, second = np.divmod(found, len(owners))
    pairs, pair_of_match = np.unique(owners[first].astype(int) * count + owners[second], return_inverse=True)
    votes = _votes(every, first, second, pair_of_match)
    order = np.argsort(-votes, kind="stable")
    return np.column_stack(np.divmod(pairs[order], count)), votes[order]


def likeliest(pairs: Array, per_photo: int) -> list[tuple[int, int]]:
    """Of ``candidate_pairs``, those that are among the first few of either photo."""
    seen, kept = Counter[int](), []
    for first, second in pairs.tolist():
        if min(seen[first], seen[second]) < per_photo:
            kept.append((first, second))
        seen.update((first, second))
    return kept


def _close_descriptors(descriptors: Array, owners: Array, seed: int) -> Array:
    """Matches between two photos, each as ``lower row * rows + higher row``, found without comparing all with all.

    Close descriptors are likely to be equal in a few bytes chosen at random. So they are sorted by one such choice
    after another, and each is compared with only its next few in that order.
    """
    rng, words, found = np.random.default_rng(seed), descriptors.view(np.uint64), np.empty(0, int)
    count = len(descriptors)
    for _ in range(SORTS):
        keys = np.ascontiguousarray(descriptors[:, rng.permutation(DESCRIPTOR_BYTES)[:4]]).view("<u4")[:, 0]
        order = np.sort(keys.astype(np.uint64) << 32 | np.arange(count, dtype=np.uint64)).astype(np.uint32)
        columns, matches = [column[order] for column in words.T], [found]
        matched = np.bincount(np.concatenate(np.divmod(found, count)), minlength=count)[order]
        for step in range(1, NEIGHBOURS + 1):
            bits = np.zeros(max(count - step, 0), np.int16)
            for column in columns:
                bits += np.bitwise_count(column[step:] ^ column[:-step])
            close = np.flatnonzero(bits <= CLOSE_BITS)
            # Near copies would match without end. So two keypoints that both have plenty seldom get another.
            spare = np.minimum(matched[close], matched[close + step]) - np.where(bits[close] < COPY_BITS, *PLENTY)
            close = close[rng.standard_exponential(len(close), np.float32) > SELDOM * spare]
            matched[close] += 1
            matched[close + step] += 1
            ends = order[close].astype(int), order[close + step].astype(int)
            matches.append((np.minimum(*ends) * count + np.maximum(*ends))[owners[ends[0]] != owners[ends[1]]])
        found = _union(matches)
    return found


def _union(matches: Iterable[Array]) -> Array:
    """Sorted, and each once."""
    found = np.sort(np.concatenate(list(matches)))
    return np.asarray(found[np.diff(found, prepend=-1) > 0])


def _votes(every: Keypoints, first: Array, second: Array, pair_of_match: Array) -> Array:
    """For each pair of photos, its fullest bin of turn, zoom and shift (a Hough transform)."""
    likenesses = np.bincount(np.append(first, second))
    weights = 1 / np.sqrt(likenesses[first] * likenesses[second])  # one with many, as along any edge, says little
    turns = every.axes[second] / every.axes[first]
    shifts = every.places[second] / np.sqrt(turns) - every.places[first] * np.sqrt(turns)
    motions = np.log(turns) / SAME_TURN, shifts / SAME_SHIFT_PX
    votes = np.zeros(pair_of_match.max(initial=-1) + 1)
    for offset in (1 / 6, 1 / 2, 5 / 6):  # a motion at the edge of one grid's bin lies inside another's
        keys = pair_of_match
        for axis in (part for motion in motions for part in (motion.real, motion.imag)):
            keys = keys * BINS + np.floor(axis + offset).astype(int) % BINS
        bins, bin_of_match = np.unique(keys, return_inverse=True)
        np.maximum.at(votes, bins // BINS**4, np.bincount(bin_of_match, weights))
    return votes
