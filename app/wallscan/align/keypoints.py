"""ORB keypoints, and the groups of matches between two sets that agree on one motion of the camera."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.align.views import even_detail
from wallscan.arrays import Array, ByteImage

DESCRIPTOR_BYTES = 32
LEVEL_STEP = 1.26
MATCH_BITS = 80  # of 256; two descriptors that differ in more do not show the same spot
MOST_MATCHES = 400  # the least ambiguous ones
# How far two matches may differ and agree: in turn and zoom, in place, and in place for each pixel between them.
SAME_TURN, SAME_PLACE_PX, SAME_PLACE_SHARE = 0.45, 6, 0.3


@dataclass(frozen=True)
class Keypoints:
    """In complex numbers, x + iy, so that a division gives the turn and zoom between two keypoints."""

    places: Array  # (n,) in the view
    axes: Array  # (n,) each keypoint's direction times its size
    descriptors: Array  # (n, 32) uint8


def find_keypoints(view: ByteImage, per_level: int, levels: int, mask: ByteImage | None = None) -> Keypoints:
    """The strongest corners at each of several sizes.

    ORB's own pyramid would even out the contrast at one size only, and starve the coarse levels, which survive blur.
    """
    finder = cv2.ORB.create(per_level, nlevels=1, edgeThreshold=15)
    rows = []
    descriptors: list[Array] = [np.empty((0, DESCRIPTOR_BYTES), np.uint8)]
    for level in range(levels):
        size = LEVEL_STEP**level
        if min(view.shape) < finder.getPatchSize():
            break
        even = cv2.convertScaleAbs(cv2.max(even_detail(view), -4), alpha=32, beta=128)
        wall = None if mask is None else cv2.resize(mask, view.shape[::-1], interpolation=cv2.INTER_NEAREST)
        found, described = finder.detectAndCompute(even, wall)
        rows += [(*each.pt, each.angle, size) for each in found]
        descriptors += [described] if found else []
        view = cv2.resize(view, None, fx=1 / LEVEL_STEP, fy=1 / LEVEL_STEP)
    x, y, angles_deg, sizes = np.array(rows, np.float32).reshape(-1, 4).T
    places = (x + 0.5 + 1j * (y + 0.5)) * sizes - (0.5 + 0.5j)
    return Keypoints(places, sizes * np.exp(1j * np.radians(angles_deg)), np.vstack(descriptors))


def agreeing_matches(one: Keypoints, other: Keypoints, fewest: int) -> Iterator[tuple[Array, Array]]:
    """Groups of matches, largest first, as their places (n, 2) in each view. A group may still hold a few strays.

    Each match says how the camera turned, zoomed and moved. Another agrees if it says the same, more loosely the
    further away it lies, which leaves room for perspective.
    """
    if not (len(one.places) and len(other.places)):
        return
    bits, nearest = cv2.batchDistance(one.descriptors, other.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2)
    mine = np.argsort(bits[:, 0] / (bits[:, -1] + 1), kind="stable")[:MOST_MATCHES]
    mine = mine[bits[mine, 0] <= MATCH_BITS]
    theirs = nearest[mine, 0]
    here, there, turns = one.places[mine], other.places[theirs], other.axes[theirs] / one.axes[mine]
    expected = turns[:, None] * (here - here[:, None])
    agree = np.abs(there - there[:, None] - expected) < SAME_PLACE_PX + SAME_PLACE_SHARE * np.abs(expected)
    agree &= np.abs(turns / turns[:, None] - 1) < SAME_TURN
    while len(agree) and (group := agree[agree.sum(1).argmax()].copy()).sum() >= fewest:
        yield _xy(here[group]), _xy(there[group])
        agree[group], agree[:, group] = False, False


def _xy(places: Array) -> Array:
    return np.column_stack([places.real, places.imag])
