"""Find photos that show the same piece of wall: copies, crops, mirror images and repeat shots.

Whole-photo hashes miss a shot taken a step to the side, and confuse plain walls. Local features do neither.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from wallscan.arrays import Array, ByteImage, RgbImage

VIEW_SIDE_PX = 256
KEYPOINTS = 250
CANDIDATES = 5  # per photo; the likeliest twins get the exact test
COMMON_WORD = 30  # photos; a word in more of them says nothing, and would make the search quadratic
MIN_MATCHES = 10
MIN_SPREAD = 0.3  # of the photo's side; a scale marker or a date stamp is smaller


@dataclass(frozen=True)
class Features:
    points: Array  # (n, 2) in the reduced view
    descriptors: Array  # (n, 32) uint8


@dataclass(frozen=True)
class Signature:
    plain: Features
    mirrored: Features


def signature(rgb: RgbImage) -> Signature:
    shrink = VIEW_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1])
    way = cv2.INTER_AREA if shrink < 1 else cv2.INTER_LINEAR
    view = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, fx=shrink, fy=shrink, interpolation=way)
    # Evening out the contrast spreads the keypoints over the wall, where a crack would draw them all.
    smooth = cv2.GaussianBlur(view.astype(np.float32), (0, 0), 1)
    detail = smooth - cv2.blur(smooth, (17, 17))
    detail /= cv2.blur(np.abs(detail), (25, 25)) + 0.3
    even = (128 + 32 * detail).clip(0, 255).astype(np.uint8)
    return Signature(_features(even), _features(cv2.flip(even, 1)))


def near_duplicates(signatures: Sequence[Signature]) -> Iterator[tuple[int, int]]:
    """Pairs of positions. The time grows in step with the number of photos."""
    for first, second in _candidates(signatures):
        one, other = signatures[first], signatures[second]
        if _overlap(one.plain, other.plain) or _overlap(one.plain, other.mirrored):
            yield first, second


def _features(view: ByteImage) -> Features:
    finder = cv2.ORB.create(KEYPOINTS, nlevels=3, edgeThreshold=15)
    keypoints, descriptors = finder.detectAndCompute(view, None)
    if not keypoints:
        return Features(np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))
    return Features(np.asarray(cv2.KeyPoint.convert(keypoints)), descriptors)


def _words(signature: Signature) -> Array:
    """Each descriptor cut into ten 24-bit words, numbered by their place in it."""
    triples = np.vstack([signature.plain.descriptors, signature.mirrored.descriptors])[:, :30].reshape(-1, 10, 3)
    return np.unique(triples @ (1, 1 << 8, 1 << 16) + (np.arange(10) << 24)).astype(np.int32)


def _candidates(signatures: Sequence[Signature]) -> list[tuple[int, int]]:
    """Twins share many words, and strangers almost none."""
    if len(signatures) < 2:
        return []
    words = [_words(each) for each in signatures]
    photos = np.repeat(np.arange(len(words), dtype=np.int32), [len(each) for each in words])
    _, columns, counts = np.unique(np.concatenate(words), return_inverse=True, return_counts=True)
    telling = ((counts > 1) & (counts <= COMMON_WORD))[columns]
    shape = len(words), max(len(counts), 1)
    holds = sparse.csr_array((np.ones(telling.sum(), np.int32), (photos[telling], columns[telling])), shape)
    held_by = holds.T.tocsr()
    pairs = set()
    for photo in range(len(words)):
        shared = holds[[photo]] @ held_by
        likeliest = shared.indices[np.argsort(-shared.data, kind="stable")[: CANDIDATES + 1]]
        pairs |= {(min(photo, other), max(photo, other)) for other in likeliest.tolist() if other != photo}
    return sorted(pairs)


def _overlap(one: Features, other: Features) -> bool:
    """Whether enough matched features, far enough apart, agree on one motion of the camera."""
    if min(len(one.points), len(other.points)) < MIN_MATCHES:
        return False
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(one.descriptors, other.descriptors)
    close = np.array([(match.queryIdx, match.trainIdx) for match in matches if match.distance <= 56])
    if len(close) < MIN_MATCHES:
        return False
    here, there = one.points[close[:, 0]], other.points[close[:, 1]]
    agrees = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=4, maxIters=300)[1].ravel() > 0
    return bool(agrees.sum() >= MIN_MATCHES and min(_spread(here[agrees]), _spread(there[agrees])) >= MIN_SPREAD)


def _spread(points: Array) -> float:
    """Across the bulk of the points, so that a stray match adds nothing."""
    low, high = np.quantile(points, (0.2, 0.8), axis=0)
    return float(np.linalg.norm(high - low)) / VIEW_SIDE_PX
