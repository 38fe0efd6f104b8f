"""Findings as a drawing in millimetres on the wall, y up, with wall maps and separate photos side by side."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from wallscan import wording
from wallscan.arrays import Array
from wallscan.errors import BadOptionError
from wallscan.measure.plane import frame_of, project
from wallscan.report.filling import Report
from wallscan.report.geometry import edge_rings
from wallscan.schema.answer import Answer, Origin, Region
from wallscan.site import ResolvedMap, ResolvedPhoto
from wallscan.vocabulary import Defect

TEXT_SHARE = 1 / 90  # of a photo's width
PITCH = 1.1  # from one photo to the next, in its widths
MAX_TEXT_CHARACTERS = 250  # what a TEXT entity holds


class DxfReport(Report):
    """A photo with no answer or no scale cannot be drawn, so it is named below the others.

    A drawing ``in_pixels`` has no unit, and takes what has no scale.
    """

    def __init__(self, in_pixels: bool = False) -> None:
        import ezdxf.filemanagement  # a fifth of a second that a service's start need not pay

        super().__init__()
        self._drawing = ezdxf.filemanagement.new("R2010", units=0 if in_pixels else 4)  # millimetres
        self._in_pixels = in_pixels
        for defect in Defect:
            self._drawing.layers.add(defect.upper()).rgb = defect.traits.colour
        for layer in ("PHOTO", "NUMBERS", "EXCLUDED", "NOT_DRAWN"):
            self._drawing.layers.add(layer)
        self._left_mm, self._text_mm, self._not_drawn = 0.0, 10.0, list[str]()

    def add(self, photo: ResolvedPhoto) -> None:
        if photo.answer is None:
            self._not_drawn.append(f"{_title(photo.element, photo.file)}: not inspected. {photo.error}")
        elif not photo.wall_map:
            size = photo.answer.photo.width, photo.answer.photo.height
            self._place(photo.element, photo.file, photo.answer, {"": frame_of(size)})

    def add_map(self, wall: ResolvedMap) -> None:
        self._place(wall.element, wall.name, wall.answer, wall.frames)

    def finish(self) -> bytes:
        if self.omitted and not self._left_mm:
            raise BadOptionError(f"{self.omitted[0]} Give a scale, or put the marker card in the photo.")
        for row, line in enumerate(self._not_drawn, 1):
            self._write(line, (0, -2 * row * self._text_mm), "NOT_DRAWN")
        text = io.StringIO()
        self._drawing.write(text)
        return self._drawing.encode(text.getvalue())

    def _place(self, element: str, name: str, answer: Answer, frames: Mapping[str, Array]) -> None:
        if answer.scale:
            self._draw(_title(element, name), answer, frames, np.array(answer.scale.homography))
        elif self._in_pixels:
            self._draw(f"{_title(element, name)}, with no scale and drawn in pixels", answer, frames, np.eye(3))
        else:
            self._not_drawn.append(f"{_title(element, name)}: no scale. {wording.summary(answer)}")
            self.omitted.append(f"{name} has no scale, and a DXF drawing is in millimetres.")

    def _draw(self, name: str, answer: Answer, frames: Mapping[str, Array], to_wall: Array) -> None:
        upward = np.diag([1, -1, 1]) @ to_wall
        corners = project(upward, np.vstack(list(frames.values())))
        shift, (width_mm, height_mm) = (self._left_mm, 0) - corners.min(0), np.ptp(corners, axis=0)
        self._text_mm = TEXT_SHARE * np.ptp(corners[:4, 0])

        def on_wall(points: Any) -> Any:
            return (project(upward, np.array(points)) + shift).round(3).tolist()

        def draw(points: Any, layer: str, close: bool = True) -> None:
            self._drawing.modelspace().add_lwpolyline(on_wall(points), close=close, dxfattribs={"layer": layer})

        for photo, outline in frames.items():
            draw(outline, "PHOTO")
            if photo:
                self._write(f" {photo}", on_wall(outline)[3], "PHOTO")
        self._write(f"{name}: {wording.summary(answer)}", (self._left_mm, height_mm + self._text_mm), "PHOTO")
        for area in answer.review.excluded if answer.review else []:
            draw(area, "EXCLUDED")
        for defect, region in answer.findings():
            for line in region.centre_lines or edge_rings(region):
                draw(line, defect.upper(), close=not region.centre_lines)
            self._write(_label(region), on_wall([region.max_width_xy or max(region.polygon)])[0], "NUMBERS")
        self._left_mm += PITCH * width_mm

    def _write(self, text: str, place: Any, layer: str) -> None:
        plain = "".join(letter if letter.isprintable() else " " for letter in text[:MAX_TEXT_CHARACTERS])
        self._drawing.modelspace().add_text(
            plain.replace("%%", "%%%%%%"), height=self._text_mm, dxfattribs={"layer": layer, "insert": tuple(place)}
        )


def _title(element: str, name: str) -> str:
    return ", ".join(filter(None, (element, name)))[:150]


def _label(region: Region) -> str:
    width = f" {wording.width(region)}" if region.centre_lines else ""
    origin = "" if region.origin is Origin.AUTOMATIC else f" ({wording.origin(region)})"
    return f" {region.number}{width}{origin}"
