"""The shapes that labelling tools draw. Each paints itself on a canvas that spans the photo."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask

from wallscan.arrays import Array, ByteImage, Mask
from wallscan.schema.masks import unpack_runs

SUBPIXEL_BITS = 4
FARTHEST_PX = 100_000
STROKE_OF_DIAGONAL, THINNEST_STROKE_PX = 0.003, 3


class Shape(Protocol):
    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        """``scale`` turns the shape's x and y into the canvas's pixels."""


@dataclass(frozen=True)
class Polygon:
    points: Array  # (corners, 2): x, y from the picture's top left corner

    def bounds(self) -> Array:
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0)])

    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        """By pycocotools, which defines what a polygon covers. OpenCV would add a pixel to every width."""
        corners = (self.points * scale).clip(-FARTHEST_PX, FARTHEST_PX)
        left, top = np.floor(corners.min(axis=0)).clip(0).astype(int)
        right, bottom = np.ceil(corners.max(axis=0)).clip(0).astype(int)
        window = canvas[top:bottom, left:right]
        height, width = window.shape
        if len(corners) < 3:  # no area: someone drew a line with the polygon tool
            Stroke(self.points).paint(canvas, value, scale)
        elif window.size:
            (runs,) = coco_mask.frPyObjects([(corners - (left, top)).ravel().tolist()], height, width)
            Runs(height, width, np.array(unpack_runs(runs["counts"].decode()))).paint(window, value, scale)


class Box(Polygon):
    """The defect is somewhere inside, but not known to be at any one pixel."""

    @classmethod
    def between(cls, x0: float, y0: float, x1: float, y1: float, clockwise_deg: float = 0) -> "Box":
        """With these corners, and then turned about its centre."""
        corners = np.array([[(x0, y0), (x1, y0), (x1, y1), (x0, y1)]], float)
        return cls(
            cv2.transform(corners, cv2.getRotationMatrix2D(((x0 + x1) / 2, (y0 + y1) / 2), -clockwise_deg, 1))[0]
        )


@dataclass(frozen=True)
class Stroke:
    """A centre line, as cracks are often drawn."""

    points: Array

    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        width_px = max(THINNEST_STROKE_PX, round(STROKE_OF_DIAGONAL * float(np.hypot(*canvas.shape))))
        cv2.polylines(canvas, [_fixed_point(self.points * scale)], False, value, width_px, shift=SUBPIXEL_BITS)


@dataclass(frozen=True)
class Runs:
    """COCO's run lengths: down the columns, starting with a run of background."""

    height: int
    width: int
    lengths: Array

    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        columns = np.repeat(np.arange(len(self.lengths)) % 2 == 1, self.lengths)
        _paint_mask(canvas, value, columns.reshape(self.width, self.height).T)


@dataclass(frozen=True)
class PastedMask:
    """A small PNG mask whose top left corner lies at ``origin``."""

    png: bytes
    origin: tuple[float, float]

    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        width, height = np.round(canvas.shape[::-1] / scale).astype(int)
        picture = Image.new("L", (width, height))
        picture.paste(Image.open(io.BytesIO(self.png)).convert("L"), (int(self.origin[0]), int(self.origin[1])))
        _paint_mask(canvas, value, np.asarray(picture) > 0)


@dataclass(frozen=True)
class MaskFile:
    """The pixels of a mask file that hold ``code``; with no code, all the lit ones."""

    path: Path
    code: int | None = None
    by_colour: bool = False

    def paint(self, canvas: ByteImage, value: int, scale: Array) -> None:
        codes = read_codes(self.path, self.by_colour)
        _paint_mask(canvas, value, lit(codes) if self.code is None else codes == self.code)


def read_codes(path: Path, by_colour: bool = False) -> Array:
    """A mask's class numbers, or its colours as 0xRRGGBB if it has any or ``by_colour`` is set."""
    with Image.open(path) as image:
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        if np.ptp(palette, axis=1).sum() == 0 < palette.sum() and not by_colour:  # greys, in whatever order
            greys = np.asarray(image.convert("L"), np.int32)
            return greys // 255 if np.isin(palette, (0, 255)).all() else greys
        if len(image.getbands()) == 1 and not by_colour:
            return np.asarray(image).astype(np.int32)
        red, green, blue, alpha = (np.asarray(band) for band in image.convert("RGBA").split())
    is_grey = not by_colour and np.array_equal(red, green) and np.array_equal(red, blue)
    codes = red.astype(np.int32) if is_grey else red.astype(np.int32) << 16 | green.astype(np.int32) << 8 | blue
    codes[alpha < 128] = 0
    return codes


def lit(codes: Array) -> Mask:
    """From half the brightest up: right for 0/1, for 0/255 and for soft edges."""
    is_lit: Mask = codes > codes.max() // 2
    return is_lit


def _paint_mask(canvas: ByteImage, value: int, mask: Mask) -> None:
    if mask.shape != canvas.shape:
        mask = cv2.resize(mask.astype(np.uint8), canvas.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0
    canvas[mask] = value


def _fixed_point(points: Array) -> Array:
    """OpenCV counts from the centre of the first pixel, the tools from its corner."""
    return np.array(np.round((points.clip(-FARTHEST_PX, FARTHEST_PX) - 0.5) * 2**SUBPIXEL_BITS), np.int32)
