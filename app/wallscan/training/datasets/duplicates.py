"""Find photos that show the same piece of wall: copies, crops, mirror images and repeat shots.

Whole-photo hashes miss a shot taken a step to the side, and confuse plain walls. Local features do neither.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.align.candidates import candidate_pairs, likeliest
from wallscan.align.keypoints import Keypoints, agreeing_matches, find_keypoints
from wallscan.arrays import Array, RgbImage
from wallscan.photo.thumbnail import resized

# A data set has thousands of photos and needs no exact homography, so this is a lighter test than `align`.
VIEW_SIDE_PX = 256
KEYPOINTS_PER_LEVEL, LEVELS = 100, 3
CANDIDATES, MIN_MATCHES, REACH_PX = 5, 10, 4
MIN_SPREAD = 0.3  # of the photo's side; a scale marker or a date stamp is smaller


@dataclass(frozen=True)
class Signature:
    plain: Keypoints
    mirrored: Keypoints


def signature(rgb: RgbImage) -> Signature:
    grey = cv2.cvtColor(resized(rgb, VIEW_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1])), cv2.COLOR_RGB2GRAY)
    everywhere = np.full_like(grey, 255)
    return Signature(
        *(find_keypoints(each, KEYPOINTS_PER_LEVEL, LEVELS, everywhere) for each in (grey, cv2.flip(grey, 1)))
    )


def near_duplicates(signatures: Sequence[Signature]) -> Iterator[tuple[int, int]]:
    """Pairs of positions. The time grows in step with the number of photos."""
    both_ways = (keypoints for each in signatures for keypoints in (each.plain, each.mirrored))
    count = 2 * len(signatures)
    pairs = candidate_pairs(both_ways, count, count * KEYPOINTS_PER_LEVEL * LEVELS)[0] // 2
    for first, second in sorted(set(likeliest(pairs[pairs[:, 0] != pairs[:, 1]], 2 * CANDIDATES))):
        one, other = signatures[first], signatures[second]
        if _overlap(one.plain, other.plain) or _overlap(one.plain, other.mirrored):
            yield first, second


def _overlap(one: Keypoints, other: Keypoints) -> bool:
    """Whether enough matched keypoints, far enough apart, agree on one motion of the camera."""
    return any(
        len(here) >= MIN_MATCHES and min(_spread(here), _spread(there)) >= MIN_SPREAD
        for here, there in agreeing_matches(one, other, MIN_MATCHES, REACH_PX)
    )


def _spread(points: Array) -> float:
    """Across the bulk of the points, so that a stray match adds nothing."""
    low, high = np.quantile(points, (0.2, 0.8), axis=0)
    return float(np.linalg.norm(high - low)) / VIEW_SIDE_PX
