"""Draw a photo's labelled shapes as the flags image of a Sample."""

from dataclasses import dataclass
from math import isclose
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from wallscan.arrays import ByteImage
from wallscan.errors import BadDatasetError
from wallscan.training.datasets.dataset import DEFECT_BITS
from wallscan.training.datasets.labels import UNSURE, defect_of
from wallscan.training.datasets.readers.export import Labelled
from wallscan.training.datasets.readers.shapes import Box, Shape
from wallscan.vocabulary import Label

PROPORTION_TOLERANCE = 0.02  # what rounding the sides of a reduced copy can do
UPRIGHT, QUARTER_TURNS = 1, (5, 6, 7, 8)  # EXIF orientations
OFF, ON, UNKNOWN = 0, 1, 16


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
    orientation = _orientation(labelled.photo)
    if orientation in QUARTER_TURNS and isclose(span[1] / span[0], width / height, rel_tol=PROPORTION_TOLERANCE):
        return Frame((height, width), span, orientation)
    raise BadDatasetError(f"It is {width} x {height}, but its labels are for {span[0]} x {span[1]}.")


def draw_flags(frame: Frame, shapes: list[tuple[str, Shape]]) -> ByteImage:
    """``shapes`` pairs each with its meaning. Sound wall erases what was drawn before it."""
    flags = np.zeros(frame.canvas[::-1], np.uint8)
    scale = np.divide(frame.canvas, frame.span)
    boxes_first = sorted(shapes, key=lambda pair: not (defect_of(pair[0]) and isinstance(pair[1], Box)))
    for defect, bit in DEFECT_BITS.items():
        layer = np.zeros_like(flags)
        for meaning, shape in boxes_first:
            if defect_of(meaning) is defect:
                shape.paint(layer, UNKNOWN if isinstance(shape, Box) else ON, scale)
            elif meaning == UNSURE:
                shape.paint(layer, UNKNOWN, scale)
            elif meaning == Label.INTACT and layer.any():
                shape.paint(layer, OFF, scale)
        flags |= layer * bit
    if frame.orientation == UPRIGHT:
        return flags
    picture = Image.fromarray(flags)
    picture.getexif()[ExifTags.Base.Orientation] = frame.orientation
    return np.asarray(ImageOps.exif_transpose(picture))


def _orientation(photo: Path) -> int:
    with Image.open(photo) as image:
        return int(image.getexif().get(ExifTags.Base.Orientation, UPRIGHT))
