"""Choose, among many photos, the few pairs that are worth aligning."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wallscan.align.keypoints import DESCRIPTOR_BYTES
from wallscan.arrays import Array

WORD_BYTES = 3
NEIGHBOURS = 8
CLOSE_BITS = 40


def candidate_pairs(
    descriptors: Sequence[Array], per_photo: int = 5, sides: Sequence[int] | None = None
) -> list[tuple[int, int]]:
    """Pairs of positions, likeliest first: each photo with the ``per_photo`` that share most keypoints with it.

    With ``sides``, a number for each photo, only photos on different sides are paired.
    """
    if len(descriptors) < 2:
        return []
    votes = _votes(descriptors, np.arange(len(descriptors)) if sides is None else np.asarray(sides))
    pairs = {}
    for photo in range(len(descriptors)):
        row = slice(*votes.indptr[photo : photo + 2])
        for at in np.argsort(-votes.data[row], kind="stable")[:per_photo]:
            other = int(votes.indices[row][at])
            pairs[min(photo, other), max(photo, other)] = votes.data[row][at]
    return sorted(pairs, key=lambda pair: -pairs[pair])


def _votes(descriptors: Sequence[Array], sides: Array) -> sparse.csr_array:
    """How many close descriptors each two photos have, found without comparing all with all.

    Close descriptors are likely to be equal in some run of bytes. So they are sorted from each byte on in turn,
    and each is compared with only its next few in that order.
    """
    every = np.vstack(descriptors)
    photos = np.repeat(np.arange(len(descriptors)), [len(each) for each in descriptors])
    found = []
    for start in range(0, DESCRIPTOR_BYTES, WORD_BYTES):
        turned = np.ascontiguousarray(np.roll(every, -start, axis=1)).view(np.uint64)
        order = np.argsort(turned[:, 0])
        turned = turned[order]
        for step in range(1, NEIGHBOURS + 1):
            close = np.flatnonzero(np.bitwise_count(turned[step:] ^ turned[:-step]).sum(1) <= CLOSE_BITS)
            found.append(np.sort([order[close], order[close + step]], axis=0))
    first, second = photos[np.unique(np.hstack(found), axis=1)]
    apart = sides[first] != sides[second]
    votes = sparse.csr_array((np.ones(apart.sum()), (first[apart], second[apart])), (len(descriptors),) * 2)
    return votes + votes.T
