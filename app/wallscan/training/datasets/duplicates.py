"""Find photos that show the same piece of wall: copies, crops, mirror images and repeat shots.

Whole-photo hashes miss a shot taken a step to the side, and confuse plain walls. Local features do neither.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.align.candidates import candidate_pairs
from wallscan.align.keypoints import Keypoints, agreeing_matches, find_keypoints
from wallscan.align.views import grey_view
from wallscan.arrays import Array, RgbImage

# A data set has thousands of photos and needs no exact homography, so this is a lighter test than `align`.
VIEW_SIDE_PX = 256
KEYPOINTS_PER_LEVEL, LEVELS = 100, 3
MIN_MATCHES = 10
MIN_SPREAD = 0.3  # of the photo's side; a scale marker or a date stamp is smaller


@dataclass(frozen=True)
class Signature:
    plain: Keypoints
    mirrored: Keypoints


def signature(rgb: RgbImage) -> Signature:
    view = grey_view(rgb, VIEW_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1]))
    return Signature(*(find_keypoints(each, KEYPOINTS_PER_LEVEL, LEVELS) for each in (view, cv2.flip(view, 1))))


def near_duplicates(signatures: Sequence[Signature]) -> Iterator[tuple[int, int]]:
    """Pairs of positions. The time grows in step with the number of photos."""
    descriptors = [np.vstack([each.plain.descriptors, each.mirrored.descriptors]) for each in signatures]
    for first, second in sorted(candidate_pairs(descriptors)):
        one, other = signatures[first], signatures[second]
        if _overlap(one.plain, other.plain) or _overlap(one.plain, other.mirrored):
            yield first, second


def _overlap(one: Keypoints, other: Keypoints) -> bool:
    """Whether enough matched keypoints, far enough apart, agree on one motion of the camera."""
    for here, there in agreeing_matches(one, other, MIN_MATCHES):
        agree = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=4, maxIters=300)[1].ravel() > 0
        if agree.sum() >= MIN_MATCHES and min(_spread(here[agree]), _spread(there[agree])) >= MIN_SPREAD:
            return True
    return False


def _spread(points: Array) -> float:
    """Across the bulk of the points, so that a stray match adds nothing."""
    low, high = np.quantile(points, (0.2, 0.8), axis=0)
    return float(np.linalg.norm(high - low)) / VIEW_SIDE_PX
