"""Findings as a drawing in millimetres on the wall, y up, with the photos side by side."""

import io
from typing import Any

import numpy as np

from wallscan.errors import BadOptionError
from wallscan.measure.plane import project
from wallscan.report import wording
from wallscan.report.entry import Entry, Report
from wallscan.report.geometry import edge_rings
from wallscan.schema.answer import Answer, Origin, Region, Scale
from wallscan.vocabulary import Defect

TEXT_SHARE = 1 / 90  # of a photo's width
PITCH = 1.1  # from one photo to the next, in its widths
MAX_TEXT_CHARACTERS = 250  # what a TEXT entity holds


class DxfReport(Report):
    """A photo with no answer or no scale cannot be drawn, so it is named below the others."""

    def __init__(self) -> None:
        import ezdxf.filemanagement  # a fifth of a second that a service's start need not pay

        super().__init__()
        self._drawing = ezdxf.filemanagement.new("R2010", units=4)  # millimetres
        for defect in Defect:
            self._drawing.layers.add(defect.upper()).rgb = defect.traits.colour
        for layer in ("PHOTO", "NUMBERS", "EXCLUDED", "NOT_DRAWN"):
            self._drawing.layers.add(layer)
        self._left_mm, self._text_mm, self._not_drawn = 0.0, 10.0, list[str]()

    def _add(self, entry: Entry) -> None:
        answer, name = entry.answer, ", ".join(filter(None, (entry.element, entry.name)))
        if answer is None:
            self._not_drawn.append(f"{name}: not inspected. {entry.error}")
        elif answer.scale is None:
            self._not_drawn.append(f"{name}: no scale. {wording.summary(answer)}")
            self.omitted.append(f"{entry.name} has no scale, and a DXF drawing is in millimetres.")
        else:
            self._draw(name, answer, answer.scale)

    def finish(self) -> bytes:
        if self.omitted and not self._left_mm:
            raise BadOptionError(f"{self.omitted[0]} Give a scale, or put the marker card in the photo.")
        for row, line in enumerate(self._not_drawn, 1):
            self._write(line, (0, -2 * row * self._text_mm), "NOT_DRAWN")
        text = io.StringIO()
        self._drawing.write(text)
        return self._drawing.encode(text.getvalue())

    def _draw(self, name: str, answer: Answer, scale: Scale) -> None:
        upward = np.diag([1, -1, 1]) @ scale.homography
        frame_px = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (answer.photo.width, answer.photo.height) - 0.5
        frame = project(upward, frame_px)
        shift, (width_mm, height_mm) = (self._left_mm, 0) - frame.min(0), np.ptp(frame, axis=0)
        self._text_mm = TEXT_SHARE * width_mm

        def draw(points: Any, layer: str, close: bool = True) -> None:
            placed = (project(upward, np.array(points)) + shift).round(3).tolist()
            self._drawing.modelspace().add_lwpolyline(placed, close=close, dxfattribs={"layer": layer})

        draw(frame_px, "PHOTO")
        self._write(f"{name[:150]}: {wording.summary(answer)}", (self._left_mm, height_mm + self._text_mm), "PHOTO")
        for area in answer.review.excluded if answer.review else []:
            draw(area, "EXCLUDED")
        for defect, region in answer.findings():
            for line in region.centre_lines or edge_rings(region):
                draw(line, defect.upper(), close=not region.centre_lines)
            place = project(upward, np.array([region.max_width_xy or max(region.polygon)]))[0] + shift
            self._write(_label(region), place, "NUMBERS")
        self._left_mm += PITCH * width_mm

    def _write(self, text: str, place: Any, layer: str) -> None:
        plain = "".join(letter if letter.isprintable() else " " for letter in text[:MAX_TEXT_CHARACTERS])
        self._drawing.modelspace().add_text(
            plain.replace("%%", "%%%%%%"), height=self._text_mm, dxfattribs={"layer": layer, "insert": tuple(place)}
        )


def _label(region: Region) -> str:
    width = f" {wording.width(region)}" if region.centre_lines else ""
    origin = "" if region.origin is Origin.AUTOMATIC else f" ({wording.origin(region)})"
    return f" {region.number}{width}{origin}"
