"""Draw a photo's labelled shapes as the truths of a Sample."""

from collections.abc import Collection
from dataclasses import dataclass
from math import isclose

import numpy as np

from wallscan.errors import BadDatasetError
from wallscan.photo.decode import upright
from wallscan.photo.metadata import PROPORTION_TOLERANCE
from wallscan.training.datasets.dataset import Truth
from wallscan.training.datasets.labels import UNSURE, defect_of
from wallscan.training.datasets.photo_files import QUARTER_TURNS, UPRIGHT, read_header
from wallscan.training.datasets.readers.export import Labelled
from wallscan.training.datasets.readers.shapes import Box, Shape
from wallscan.vocabulary import Defect, Label

OFF, ON, UNKNOWN, BOXED = range(4)


@dataclass(frozen=True)
class Frame:
    """How the picture that was labelled lies on the photo."""

    canvas: tuple[int, int]  # width and height of the photo, the way up that the tool showed it
    span: tuple[int, int]  # the same in the shapes' units
    orientation: int = UPRIGHT  # turns the canvas upright


def fit_frame(labelled: Labelled, width: int, height: int) -> Frame:
    """Allow for a photo that was resized since, and for a tool that ignored its EXIF rotation."""
    span = labelled.size or (width, height)
    if labelled.stretched or isclose(span[0] / span[1], width / height, rel_tol=PROPORTION_TOLERANCE):
        return Frame((width, height), span)
    orientation = read_header(labelled.photo).orientation
    if orientation in QUARTER_TURNS and isclose(span[1] / span[0], width / height, rel_tol=PROPORTION_TOLERANCE):
        return Frame((height, width), span, orientation)
    raise BadDatasetError(f"It is {width} x {height}, but its labels are for {span[0]} x {span[1]}.")


def draw_truths(frame: Frame, shapes: list[tuple[str, Shape]], defects: Collection[Defect]) -> dict[Defect, Truth]:
    """``shapes`` pairs each with its meaning. Sound wall erases what was drawn before it."""
    scale = np.divide(frame.canvas, frame.span)
    boxes_first = sorted(shapes, key=lambda pair: not (defect_of(pair[0]) and isinstance(pair[1], Box)))
    truths = {}
    for defect in filter(defects.__contains__, Defect):
        layer = np.zeros(frame.canvas[::-1], np.uint8)
        for meaning, shape in boxes_first:
            if defect_of(meaning) is defect:
                shape.paint(layer, BOXED if isinstance(shape, Box) else ON, scale)
            elif meaning == UNSURE:
                shape.paint(layer, UNKNOWN, scale)
            elif meaning == Label.INTACT and layer.any():
                shape.paint(layer, OFF, scale)
        layer = upright(layer, frame.orientation)
        truths[defect] = Truth(layer == ON, layer <= ON, layer == BOXED)
    return truths
