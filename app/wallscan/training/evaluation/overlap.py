"""How well a found mask agrees with a true one, counted in pixels, centre lines or voids."""

from typing import NamedTuple

import cv2
import numpy as np
from skimage.morphology import skeletonize

from wallscan.arrays import Mask

# A centre line may stray this far: a few pixels, or this share of the diagonal past a megapixel.
LINE_SLACK_PX, LINE_SLACK_OF_DIAGONAL = 4, 0.003
VOID_COVER = 0.25
PIECE_GAP_OF_DIAGONAL = 0.02  # parts of a true mask that lie closer than this are one piece


class Share(NamedTuple):
    """``hits`` out of ``total``, kept apart so that photos can be pooled."""

    hits: int
    total: int


def shared_pixels(found: Mask, truth: Mask) -> Share:
    """Intersection out of union."""
    return Share(int(np.count_nonzero(found & truth)), int(np.count_nonzero(found | truth)))


def line_followed(mask: Mask, by: Mask) -> Share:
    """The pixels of ``mask``'s centre line that run close to ``by``, whatever the strokes' widths."""
    if not mask.any():
        return Share(0, 0)
    slack_px = max(LINE_SLACK_PX, LINE_SLACK_OF_DIAGONAL * float(np.hypot(*mask.shape)))
    line = skeletonize(mask)
    gaps_px = cv2.distanceTransform(np.logical_not(by).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[line]
    return Share(int(np.count_nonzero(gaps_px <= slack_px)), gaps_px.size)


def voids_covered(mask: Mask, by: Mask) -> Share:
    """The separate voids of ``mask`` of which ``by`` covers a quarter or more."""
    void_of_pixel = cv2.connectedComponents(mask.astype(np.uint8))[1][mask] - 1
    cover = np.bincount(void_of_pixel, weights=by[mask]) / np.bincount(void_of_pixel)
    return Share(int(np.count_nonzero(cover >= VOID_COVER)), cover.size)


def findings_per_piece(found: Mask, truth: Mask) -> Share:
    """The findings that a mask gives, out of the separate things that the true one shows."""
    gaps_px = cv2.distanceTransform(np.logical_not(truth).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    joined = gaps_px <= PIECE_GAP_OF_DIAGONAL / 2 * np.hypot(*truth.shape)
    return Share(*(cv2.connectedComponents(mask.view(np.uint8))[0] - 1 for mask in (found, joined)))
