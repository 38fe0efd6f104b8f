"""Choose, among many photos, the few pairs that are worth aligning."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wallscan.align.keypoints import DESCRIPTOR_BYTES
from wallscan.arrays import Array

STEP_BYTES, NEIGHBOURS = 3, 4
CLOSE_BITS = 40  # of 256


def candidate_pairs(
    descriptors: Sequence[Array], per_photo: int = 5, sides: Sequence[int] | None = None, fewest_votes: float = 0
) -> list[tuple[int, int]]:
    """Pairs of positions, likeliest first: each photo with the ``per_photo`` that share most keypoints with it.

    With ``sides``, a number for each photo, only photos on different sides are paired. A vote is about one shared
    keypoint; the likeliest stranger gets one or two.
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
    return sorted((pair for pair in pairs if pairs[pair] >= fewest_votes), key=lambda pair: -pairs[pair])


def _votes(descriptors: Sequence[Array], sides: Array) -> sparse.csr_array:
    """How many close descriptors each two photos have, found without comparing all with all.

    Close descriptors are likely to be equal in some run of bytes. So they are sorted by one run after another,
    and each is compared with only its next few in that order.
    """
    every = np.vstack(descriptors)
    photos = np.repeat(np.arange(len(descriptors)), [len(each) for each in descriptors])
    found = []
    for start in range(0, DESCRIPTOR_BYTES, STEP_BYTES):
        words = np.roll(every, start, axis=1).view(np.uint64)
        order = np.argsort(words[:, 0])
        columns = [words[order, column] for column in range(words.shape[1])]
        for step in range(1, NEIGHBOURS + 1):
            bits = sum(np.bitwise_count(column[step:] ^ column[:-step]).astype(np.int16) for column in columns)
            close = np.flatnonzero(bits <= CLOSE_BITS)
            found.append(order[close] * len(every) + order[close + step])
    links = np.array(np.divmod(np.unique(np.concatenate(found)), len(every)))
    # A descriptor with many likenesses, as along any straight edge, says little.
    weights = 1 / np.bincount(links.ravel())[links].prod(0)
    first, second = photos[links]
    apart = sides[first] != sides[second]
    votes = sparse.csr_array((weights[apart], (first[apart], second[apart])), (len(descriptors),) * 2)
    return votes + votes.T
