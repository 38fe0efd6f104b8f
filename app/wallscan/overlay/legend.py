"""The overlay's colours, tags, legend and scale bar."""

import math

import cv2
import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.schema.answer import Answer
from wallscan.vocabulary import INK, Colour, Defect
from wallscan.wording import problems, summary

SMALLEST_TEXT_PX = 10
SMALL_PHOTO_PX = 400


def draw_tag(canvas: RgbImage, text: str, defect: Defect, centre: Array, unit_px: float) -> None:
    size = round(12 * unit_px)
    extent = np.array([_text_width(text, size) + size // 2, round(1.35 * size)])
    corner = (centre - extent / 2).clip(0, canvas.shape[1::-1] - extent)
    x, y = corner.astype(int).tolist()
    canvas[y : y + extent[1], x : x + extent[0]] = defect.traits.colour
    _write(canvas, text, (x + size // 4, y + size), size, defect.traits.casing)


def draw_legend(canvas: RgbImage, answer: Answer, zoom: float, unit_px: float) -> None:
    """A panel in the corner that holds the fewest findings."""
    height, width = canvas.shape[:2]
    size = max(SMALLEST_TEXT_PX, round(min(14 * unit_px, width / 36)))
    pad, pitch = size // 2, round(1.35 * size)
    rows: list[tuple[str, Defect | None]] = [
        (f"{defect} ({len(found.regions):,})" if width > SMALL_PHOTO_PX else defect, defect)
        for defect, found in answer.defects.items()
        if found.present
    ]
    if rows and not answer.quality.usable:
        rows.append((problems(answer), None))
    rows = rows or [(summary(answer), None)]
    bar_px, bar_text = _scale_bar(answer, zoom, min(width / 4, 9 * size))
    widths = [_text_width(text, size) + (pitch if defect else 0) for text, defect in rows]
    widths += [bar_px + pad + _text_width(bar_text, size)] if bar_text else []
    extent = np.minimum((max(widths) + 2 * pad, len(widths) * pitch + pad), (width, height))
    x, y = _freest_corner(answer, zoom, extent, np.array([width, height]))
    panel = canvas[y : y + extent[1], x : x + extent[0]]
    panel[:] = cv2.convertScaleAbs(panel, alpha=0.2, beta=204)
    top = pad // 2 + (pitch - size) // 2
    for text, defect in rows:
        if defect:
            cv2.rectangle(panel, (pad, top, size, size), defect.traits.colour, cv2.FILLED)
        _write(panel, text, (pad + (pitch if defect else 0), top + round(0.85 * size)), size, INK)
        top += pitch
    if bar_text:
        cv2.rectangle(panel, (pad, top + size // 3, bar_px, size // 3), INK, cv2.FILLED)
        _write(panel, bar_text, (2 * pad + bar_px, top + round(0.85 * size)), size, INK)


def _scale_bar(answer: Answer, zoom: float, longest_px: float) -> tuple[int, str]:
    if answer.scale is None:
        return 0, ""
    mm_per_px = answer.scale.mm_per_px / zoom
    decade = 10 ** math.floor(math.log10(longest_px * mm_per_px))
    bar_mm = decade * max((step for step in (2, 5) if step * decade <= longest_px * mm_per_px), default=1)
    text = f"{bar_mm / 1000:g} m" if bar_mm >= 1000 else f"{bar_mm:g} mm"
    return round(bar_mm / mm_per_px), text + (" at card" if answer.scale.tilt_deg is not None else "")


def _freest_corner(answer: Answer, zoom: float, extent: Array, canvas_size: Array) -> list[int]:
    rings = [region.polygon for found in answer.defects.values() for region in found.regions[:100]]
    thumbnail, shrink = np.zeros((64, 64), np.uint8), 64 / canvas_size
    cv2.fillPoly(thumbnail, [(np.array(ring) * zoom * shrink).astype(np.int32) for ring in rings], 1)

    def covered(corner: Array) -> int:
        (left, top), (right, bottom) = (corner * shrink).astype(int), ((corner + extent) * shrink + 1).astype(int)
        return int(thumbnail[top:bottom, left:right].sum())

    corners = np.array([(0, 1), (1, 1), (0, 0), (1, 0)]) * (canvas_size - extent)
    return [int(part) for part in min(corners, key=covered)]


def _text_width(text: str, size: int) -> int:
    return cv2.getTextSize((0, 0), text, (0, 0), cv2.FontFace("sans"), size, 500)[2]


def _write(canvas: RgbImage, text: str, baseline: tuple[int, int], size: int, colour: Colour) -> None:
    cv2.putText(canvas, text, baseline, colour, cv2.FontFace("sans"), size, 500)
