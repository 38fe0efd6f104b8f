"""What the networks mark, and what a label says of each pixel."""

from enum import IntEnum

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.vocabulary import TARGETS, Defect, Geometry

TRACED = tuple(defect for defect in Defect if defect.traits.geometry in (Geometry.LINE, Geometry.VOID))
TRACED_CHANNELS = [TARGETS.index(defect) for defect in TRACED]
STROKE_RADIUS_PX = 3  # sources draw cracks 1 to 20 px wide; all are redrawn at about this radius


class State(IntEnum):
    """An array of states is ``(rows, columns, outputs)``."""

    SOUND = 0
    DEFECT = 1
    UNKNOWN = 2
    UNLABELLED = 3  # nobody looked for this here, and most such pixels are sound
    SOMEWHERE = 4  # part of this area shows it
    LIKELY_SOUND = 5


def mark(states: Array, defect: Defect, where: Mask, state: State) -> None:
    """Set one defect's state in place. A real defect stays one, whatever is painted over it."""
    plane = states[..., TARGETS.index(defect)]
    plane[where & (plane != State.DEFECT)] = state


def grown(mask: Mask, radius_px: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0
