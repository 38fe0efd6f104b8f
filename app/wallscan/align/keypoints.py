"""ORB keypoints, and the motions of the camera that the matches between two sets of them suggest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from wallscan.align.detail import even_detail
from wallscan.align.homography import fit_homography, misfits
from wallscan.arrays import Array, ByteImage

DESCRIPTOR_BYTES = 32
LEVEL_STEP = 1.26
MATCH_BITS = 80  # of 256; two descriptors that differ in more do not show the same spot
MOST_MATCHES = 400  # the least ambiguous ones
# How far two matches may differ and agree: in turn and zoom, in place, and in place for each pixel between them.
SAME_TURN, SAME_PLACE_PX, SAME_PLACE_SHARE = 0.45, 6, 0.3
GUESSES, MIN_MATCHES = 3, 4
QUICK_KEYPOINTS, SURE_MATCHES = 700, 14  # matching so few takes a ninth of the time; chance gives under so many
GUESS_REACH_PX, GUESS_STIFFNESS = 12, 0.3  # keypoints are placed roughly, and say little of the tilt
GROWTH_MATCHES, GROWTH_ROUNDS, GROWTH_STIFFNESS = 10, 3, 0.05


@dataclass(frozen=True)
class Keypoints:
    """In complex numbers, x + iy, so that a division gives the turn and zoom between two keypoints."""

    places: Array  # (n,) in the thumbnail
    axes: Array  # (n,) each keypoint's direction times its size
    descriptors: Array  # (n, 32) uint8

    def best(self, count: int) -> "Keypoints":
        """The coarsest, which come last. They spread over the whole photo, and survive blur."""
        kept = slice(max(len(self.places) - count, 0), None)
        return Keypoints(self.places[kept].copy(), self.axes[kept].copy(), self.descriptors[kept].copy())


NO_KEYPOINTS = Keypoints(
    np.empty(0, np.complex64), np.empty(0, np.complex64), np.empty((0, DESCRIPTOR_BYTES), np.uint8)
)


def find_keypoints(grey: ByteImage, per_level: int, levels: int, mask: ByteImage) -> Keypoints:
    """The strongest corners at each of several sizes.

    ORB's own pyramid would even out the contrast at one size only, and starve the coarse levels, which survive blur.
    """
    finder = cv2.ORB.create(per_level, nlevels=1, edgeThreshold=15)
    rows = []
    descriptors = [NO_KEYPOINTS.descriptors]
    for level in range(levels):
        size = LEVEL_STEP**level
        if min(grey.shape) < finder.getPatchSize():
            break
        even = cv2.convertScaleAbs(cv2.max(even_detail(grey), -4), alpha=32, beta=128)
        wall = cv2.resize(mask, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
        found, described = finder.detectAndCompute(even, wall)
        rows += [(*each.pt, each.angle, size) for each in found]
        descriptors += [described] if found else []
        grey = cv2.resize(grey, None, fx=1 / LEVEL_STEP, fy=1 / LEVEL_STEP)
    x, y, angles_deg, sizes = np.array(rows, np.float32).reshape(-1, 4).T
    places = (x + 0.5 + 1j * (y + 0.5)) * sizes - (0.5 + 0.5j)
    return Keypoints(places, sizes * np.exp(1j * np.radians(angles_deg)), np.vstack(descriptors))


def guess_homographies(one: Keypoints, other: Keypoints) -> Iterator[Array]:
    """Likeliest first. The best guess may follow a gauge or a tell-tale, and only a later one the wall."""
    quick = agreeing_matches(one.best(QUICK_KEYPOINTS), other.best(QUICK_KEYPOINTS), SURE_MATCHES)
    for here, there in chain(islice(quick, 1), agreeing_matches(one, other, MIN_MATCHES)):
        yield fit_homography(here, there, GUESS_STIFFNESS if len(here) < SURE_MATCHES else GROWTH_STIFFNESS)


def agreeing_matches(
    one: Keypoints, other: Keypoints, fewest: int, reach_px: float = GUESS_REACH_PX
) -> Iterator[tuple[Array, Array]]:
    """Groups of matches, largest first, as their places (n, 2) in each photo.

    Each match says how the camera turned, zoomed and moved. Another agrees if it says the same, more loosely the
    further away it lies, which leaves room for perspective.
    """
    if min(len(one.places), len(other.places)) < fewest:
        return
    nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(one.descriptors, other.descriptors, 2)
    close = sorted(
        (best.distance / (second.distance + 1), best.queryIdx, best.trainIdx)
        for best, second in nearest
        if best.distance <= MATCH_BITS
    )
    mine, theirs = np.array([match[1:] for match in close[:MOST_MATCHES]], int).reshape(-1, 2).T
    here, there, turns = one.places[mine], other.places[theirs], other.axes[theirs] / one.axes[mine]
    expected = turns[:, None] * (here - here[:, None])
    agree = np.abs(there - there[:, None] - expected) < SAME_PLACE_PX + SAME_PLACE_SHARE * np.abs(expected)
    agree &= np.abs(turns / turns[:, None] - 1) < SAME_TURN
    here, there = (np.column_stack([places.real, places.imag]) for places in (here, there))
    for _ in range(GUESSES if len(agree) else 0):
        group = np.flatnonzero(agree[agree.sum(1).argmax()])
        if len(group) < fewest:
            return
        inliers = cv2.estimateAffinePartial2D(here[group], there[group], ransacReprojThreshold=reach_px)[1].ravel() > 0
        if inliers.sum() >= MIN_MATCHES:
            kept = group[inliers]
            for _ in range(GROWTH_ROUNDS if len(kept) >= GROWTH_MATCHES else 0):  # outwards, as the tilt shows
                grown = misfits(fit_homography(here[kept], there[kept], GROWTH_STIFFNESS), here, there) < reach_px / 2
                kept = max(kept, np.flatnonzero(grown), key=len)
            yield here[kept], there[kept]
        agree[group], agree[:, group] = False, False
