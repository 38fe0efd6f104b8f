"""Redraw the overview's cracks from the scan, where the scan follows them.

Enlarged to a large photo, the overview's stroke is many times wider than a hairline.
"""

import cv2
import numpy as np

from wallscan.arrays import FloatImage, RgbImage
from wallscan.detectors.network.scan import NOTHING

BENEFIT_OF_DOUBT = 1.5  # log-odds that the scan gains inside a stroke
FOLLOWED_SHARE = 0.85
OPEN_LEVEL, OPEN_SHARE = 0.6, 0.1  # a crack gapes where it is this dark beside the wall, over this share of its stroke


def redrawn(overview_cells: FloatImage, scanned: FloatImage, rgb: RgbImage) -> FloatImage:
    """The overview's crack map on the scan's grid."""
    size = overview_cells.shape[::-1]
    marked = overview_cells > 0
    traced = cv2.resize(cv2.dilate((scanned > -BENEFIT_OF_DOUBT).view(np.uint8), np.ones((3, 3), np.uint8)), size) > 0
    to_trace = cv2.distanceTransform((~(traced & marked)).view(np.uint8), cv2.DIST_L2, 3)
    half_width = cv2.dilate(cv2.distanceTransform(marked.view(np.uint8), cv2.DIST_L2, 3), np.ones((15, 15), np.uint8))
    green = cv2.resize(rgb, size)[..., 1]
    gaping = (green < OPEN_LEVEL * cv2.medianBlur(green, 51)) & ~traced
    count, labels = cv2.connectedComponents(marked.view(np.uint8))
    strokes = np.asarray(labels, np.int32)
    areas = np.maximum(np.bincount(strokes[marked], minlength=count), 1)
    followed, missed = (
        np.bincount(strokes[marked & each], minlength=count) / areas for each in (to_trace <= 2 * half_width, gaping)
    )
    replaced = ((followed >= FOLLOWED_SHARE) & (missed < OPEN_SHARE))[strokes]
    cells = cv2.resize(np.where(replaced, NOTHING, overview_cells), scanned.shape[::-1])
    within = cv2.resize(replaced.view(np.uint8), scanned.shape[::-1]).view(bool)
    return np.add(scanned, BENEFIT_OF_DOUBT, out=cells, where=within)
