"""From a paper method's probability and mask to its evidence."""

from collections.abc import Callable

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.evidence import DefectEvidence

MIN_HEAT = 160  # enough above the threshold that a thin line survives enlargement


def outlined_evidence(probability: float, present: bool, outline: Callable[[], Mask]) -> DefectEvidence:
    """``outline`` is called only for a present defect. One that has no pixels to show is absent."""
    if not present:
        return DefectEvidence(probability)
    mask = outline()
    if not mask.any():
        return DefectEvidence(min(probability, 0.49))
    inside = max(round(255 * probability), MIN_HEAT)
    # The two levels lie evenly around the threshold, so enlarging keeps the outline in place.
    return DefectEvidence(probability, np.where(mask, np.uint8(inside), np.uint8(255 - inside)))


def keep_parts(mask: Mask, wanted: Callable[[Array, Array], Mask]) -> Mask:
    """The connected parts that ``wanted(part numbers, OpenCV's statistics per part)`` accepts."""
    _, parts, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    kept = wanted(parts, statistics)
    kept[0] = False
    return kept.take(np.asarray(parts, np.int32))
