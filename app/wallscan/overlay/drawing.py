"""Draw an answer's findings on its photo. Outlines go around a finding, never over it."""

import base64
import json
import zlib
from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np
import simplejpeg

from wallscan.arrays import Array, RgbImage
from wallscan.overlay.legend import draw_legend, draw_tag
from wallscan.schema.answer import Answer, Region
from wallscan.vocabulary import Defect
from wallscan.wording import most_serious, summary

MAX_SIDE_PX = 5000  # a 16-megapixel photo keeps its size
JPEG_QUALITY = 85
JFIF_HEADER_BYTES, OVERLAY_COMMENT = 20, b"wallscan overlay"
SCREEN_PX = 900  # lines and text are sized for the whole picture seen at about this size
CROWD = 300  # more findings than this get a thin line only, or the wall would vanish under them
CLOSE_UP_PX = 480
NOT_INSPECTED = (90, 90, 90)
SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1)])


def halved_to_fit(rgb: RgbImage, max_side_px: int = MAX_SIDE_PX) -> RgbImage:
    """Halving is the one exact reduction that is quick, and it keeps hairlines."""
    while max(rgb.shape) > max_side_px and min(rgb.shape[:2]) > 3:
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return rgb


def draw_overlay(rgb: RgbImage, answer: Answer, max_side_px: int = MAX_SIDE_PX, seen_px: int = SCREEN_PX) -> RgbImage:
    """The photo with outlines, numbers, a legend and a scale bar; halved until it fits ``max_side_px``."""
    view = halved_to_fit(rgb, max_side_px)
    canvas, zoom = view.copy(), view.shape[1] / answer.photo.width
    unit_px = max(1.0, min(max(view.shape), 2 * min(view.shape[:2])) / seen_px)
    for defect, found in reversed(answer.defects.items()):
        _outline(canvas, view, defect, found.regions, (0, 0), zoom, unit_px)
    for area in (*(answer.cards or []), *(answer.review.excluded if answer.review else [])):
        cv2.polylines(canvas, [np.rint(np.multiply(area, zoom)).astype(np.int32)], True, NOT_INSPECTED, round(unit_px))
    if min(view.shape[:2]) >= seen_px / 3:
        _number(canvas, answer, zoom, unit_px)
    draw_legend(canvas, answer, zoom, unit_px)
    return canvas


def draw_close_up(rgb: RgbImage, defect: Defect, region: Region) -> tuple[RgbImage, int]:
    """A square around a finding, or around a crack's widest place, and its side in photo pixels."""
    box = np.reshape(region.box_xyxy, (2, 2))
    centre = region.max_width_xy or box.mean(0)
    wanted_px = 14 * region.max_width_px if region.max_width_px else 1.3 * np.ptp(box, axis=0).max()
    side_px = int(min(max(wanted_px, 120), *rgb.shape[:2]))
    x, y = np.subtract(centre, side_px / 2).clip(0, np.subtract(rgb.shape[1::-1], side_px)).astype(int)
    zoom = CLOSE_UP_PX / side_px
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    view = cv2.resize(rgb[y : y + side_px, x : x + side_px], (CLOSE_UP_PX, CLOSE_UP_PX), interpolation=method)
    canvas = view.copy()
    if region.max_width_xy:
        place = np.rint((np.subtract(centre, (x, y)) + 0.5) * zoom).astype(int).tolist()
        for colour, thickness in ((defect.traits.casing, 6), (defect.traits.colour, 3)):
            cv2.circle(canvas, place, CLOSE_UP_PX // 7, colour, thickness, cv2.LINE_AA)
    else:
        _outline(canvas, view, defect, [region], (x, y), zoom, 1.5)
    return canvas, side_px


def overlay_jpeg(rgb: RgbImage, answer: Answer) -> bytes:
    """The overlay as a file. A comment after its JFIF header keeps a survey from taking it for a photo."""
    jpeg, comment = encode_jpeg(draw_overlay(rgb, answer)), overlay_comment(answer)
    return jpeg[:JFIF_HEADER_BYTES] + b"\xff\xfe" + (2 + len(comment)).to_bytes(2) + comment + jpeg[JFIF_HEADER_BYTES:]


def overlay_base64(rgb: RgbImage, answer: Answer) -> str:
    """As an answer holds it."""
    return base64.b64encode(overlay_jpeg(rgb, answer)).decode()


def overlay_comment(answer: Answer) -> bytes:
    """It changes with what the overlay shows."""
    tags = [region.number for found in answer.defects.values() for region in most_serious(found)]
    outlines = [region.id for _, region in answer.findings()]
    mm_per_px, excluded = (
        answer.scale and float(answer.scale.mm_per_px),
        answer.review.excluded if answer.review else [],
    )
    shown = json.dumps([answer.photo.sha256, summary(answer), tags, outlines, mm_per_px, excluded])
    return OVERLAY_COMMENT + b" %08x" % zlib.crc32(shown.encode())


def encode_jpeg(rgb: RgbImage) -> bytes:
    content: bytes = simplejpeg.encode_jpeg(np.ascontiguousarray(rgb), JPEG_QUALITY, "RGB", "420", fastdct=True)
    return content


def _outline(
    canvas: RgbImage,
    view: RgbImage,
    defect: Defect,
    regions: Sequence[Region],
    origin: tuple[int, int],
    zoom: float,
    unit_px: float,
) -> None:
    """Stroke each outline, then put the photo back inside it."""
    if not regions:
        return
    rings = _rings([ring for region in regions for ring in region.rings], origin, zoom)
    inside = np.zeros(view.shape[:2], np.uint8)
    cv2.fillPoly(inside, rings, 255)
    if len(regions) > CROWD:
        rim = cv2.dilate(inside, np.ones((2 * round(unit_px) + 1,) * 2, np.uint8))
        cv2.add(np.zeros_like(canvas), defect.traits.colour, canvas, cv2.subtract(rim, inside))
        return
    smooth = cv2.LINE_AA if unit_px < 2 else cv2.LINE_8
    gap_px = round(3 * unit_px - 2)  # bare wall on both sides, so that a hairline shows when the picture is shrunk
    cv2.polylines(canvas, rings, True, defect.traits.casing, gap_px + round(4.5 * unit_px), smooth)
    cv2.polylines(canvas, rings, True, defect.traits.colour, gap_px + round(2.8 * unit_px), smooth)
    cv2.polylines(inside, rings, True, 255, gap_px)
    cv2.copyTo(view, inside, canvas)


def _rings(rings: list[list[tuple[int, int]]], origin: tuple[int, int], zoom: float) -> list[Array]:
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(rings)), float).reshape(-1, 2)
    placed = np.rint((corners - origin + 0.5) * zoom - 0.5).astype(np.int32)
    ends = np.cumsum([len(ring) for ring in rings]).tolist()
    return [placed[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _number(canvas: RgbImage, answer: Answer, zoom: float, unit_px: float) -> None:
    """Tag the most serious findings, each on the side where it covers least of the others and of their tags."""
    tagged = [(defect, region) for defect, found in answer.defects.items() for region in most_serious(found)]
    if not tagged:
        return
    taken = np.vstack([region.polygon for _, region in tagged]) * zoom
    half = np.array([13, 9]) * unit_px
    for defect, region in tagged:
        corners = np.array(region.polygon) * zoom
        outermost = corners[
            [corners[:, 0].argmax(), corners[:, 0].argmin(), corners[:, 1].argmin(), corners[:, 1].argmax()]
        ]
        places = (outermost + SIDES * (half + 5 * unit_px)).clip(half, canvas.shape[1::-1] - half)
        place = places[(np.abs(taken - places[:, None]) < half + 3 * unit_px).all(2).sum(1).argmin()]
        taken = np.vstack([taken, place + SIDES * half, *[place] * 9])
        draw_tag(canvas, region.number, defect, place, unit_px)
