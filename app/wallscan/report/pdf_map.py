"""What the PDF says and shows of one wall map."""

from typing import Any

import cv2
import numpy as np

from wallscan.arrays import RgbImage
from wallscan.report import wording
from wallscan.report.entry import MapEntry
from wallscan.report.overlay import draw_overlay
from wallscan.report.pdf_photo import PICTURE_SIDE_PX, describe_defects
from wallscan.report.pictures import Pictures

FRAMED_PHOTOS = 40  # the frames of more would hide the wall
NAMED_SOURCES = 4
FRAME_COLOUR, FRAME_OPACITY = (255, 255, 255), 0.6
LETTER_PX = 24


def describe_map(wall: MapEntry, pictures: Pictures) -> dict[str, Any]:
    answer, size = wall.answer, wall.answer.photo
    framed = len(wall.frames) <= FRAMED_PHOTOS
    mosaic = wall.mosaic(PICTURE_SIDE_PX)
    defects = describe_defects(answer)
    for finding in (finding for defect in defects for finding in defect["findings"]):
        finding["remark"] = f"{finding['remark']} {wall.seen_as(finding['number'], NAMED_SOURCES)}".strip()
    sides_mm = [side * answer.scale.mm_per_px for side in (size.width, size.height)] if answer.scale else []
    return {
        "name": wall.name,
        "summary": wording.summary(answer),
        "picture": pictures.keep(draw_overlay(_with_frames(mosaic, wall) if framed else mosaic, answer)),
        "aspect": size.width / size.height,
        "photos": [name.removeprefix(f"{wall.element}/") for name in wall.frames],
        "framed": framed,
        "extent": " by ".join(map(wording.length, sides_mm)),
        "scale_note": answer.scale_note or "",
        "defects": defects,
    }


def _with_frames(mosaic: RgbImage, wall: MapEntry) -> RgbImage:
    """Each photo's outline, with its place in the list at its centre."""
    drawn, zoom = mosaic.copy(), mosaic.shape[1] / wall.answer.photo.width
    size = max(round(LETTER_PX * max(mosaic.shape) / PICTURE_SIDE_PX * 1.5), LETTER_PX // 2)
    for number, frame in enumerate(wall.frames.values(), 1):
        corners = np.rint(frame * zoom).astype(np.int32)
        cv2.polylines(drawn, [corners], True, FRAME_COLOUR, 2, cv2.LINE_AA)
        cv2.putText(drawn, str(number), corners.mean(0).astype(int).tolist(), FRAME_COLOUR, cv2.FontFace("sans"), size)
    return cv2.addWeighted(drawn, FRAME_OPACITY, mosaic, 1 - FRAME_OPACITY, 0)
