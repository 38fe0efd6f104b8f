"""The shadow under the rim of a spall or a tie hole looks like a wide crack, and would set the photo's rating."""

from collections.abc import Iterable

import cv2
import numpy as np

from wallscan.arrays import FloatImage, Mask
from wallscan.detectors.network.fusion import Verdict
from wallscan.detectors.network.scan import NOTHING
from wallscan.detectors.verdict import keep_parts
from wallscan.vocabulary import Defect

HOLES = (Defect.SPALL, Defect.BUGHOLE)
RIM_CELLS = 3
INSIDE_SHARE = 0.9


def without_shadows(crack: Verdict, holes: Iterable[Verdict]) -> Verdict:
    """Drop the strokes that lie within a hole, unless the photo's verdict rests on them alone."""
    if crack.logit <= 0 or (inside := covered(holes, crack.cells)) is None:
        return crack
    marked = crack.cells > 0
    shadows = keep_parts(
        marked,
        lambda parts, stats: (
            np.bincount(parts[inside], minlength=len(stats)) > INSIDE_SHARE * stats[:, cv2.CC_STAT_AREA]
        ),
    )
    if np.array_equal(shadows, marked):
        return crack
    return Verdict(crack.logit, np.where(shadows, NOTHING, crack.cells))


def covered(holes: Iterable[Verdict], grid: FloatImage) -> Mask | None:
    """The cells of ``grid`` that are in a hole or on its rim; None if there is no hole."""
    if not (present := [hole.cells > 0 for hole in holes if hole.logit > 0]):
        return None
    grown = cv2.dilate(np.logical_or.reduce(present).view(np.uint8), np.ones((2 * RIM_CELLS + 1,) * 2, np.uint8))
    return cv2.resize(grown, grid.shape[::-1]).view(bool)
