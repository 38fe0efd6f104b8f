"""What the PDF says and shows of one wall map."""

import math
from typing import Any

import cv2
import numpy as np

from wallscan import wording
from wallscan.arrays import RgbImage
from wallscan.overlay.drawing import draw_overlay
from wallscan.report.pdf_photo import PICTURE_SIDE_PX, describe_defects
from wallscan.report.typeset import Pictures
from wallscan.site import ResolvedMap
from wallscan.vocabulary import INK, WHITE

FRAMED_PHOTOS = 40  # the frames of more would hide the wall
NAMED_SOURCES = 4
LONGEST_STRIP = 3  # in its heights; a longer map is cut into strips, or it would be too thin to read
FRAME_OPACITY, LETTERS_ACROSS = 0.55, 12


def describe_map(wall: ResolvedMap, pictures: Pictures) -> dict[str, Any]:
    answer, size = wall.answer, wall.answer.photo
    framed = len(wall.frames) <= FRAMED_PHOTOS
    strips = math.ceil(math.sqrt(max(size.width / size.height, size.height / size.width) / LONGEST_STRIP))
    mosaic = wall.mosaic(strips * PICTURE_SIDE_PX)
    drawn = draw_overlay(_with_frames(mosaic, wall) if framed else mosaic, answer, max(mosaic.shape))
    picture = _in_strips(drawn, strips)
    defects = describe_defects(answer)
    for finding in (finding for defect in defects for finding in defect["findings"]):
        finding["remark"] = f"{finding['remark']} {wall.seen_as(finding['number'], NAMED_SOURCES)}".strip()
    sides_mm = [side * answer.scale.mm_per_px for side in (size.width, size.height)] if answer.scale else []
    return {
        "name": wall.name,
        "summary": wording.summary(answer),
        "picture": pictures.keep(picture),
        "aspect": picture.shape[1] / picture.shape[0],
        "strips": strips,
        "photos": [name.removeprefix(f"{wall.element}/") for name in wall.frames],
        "framed": framed,
        "extent": " by ".join(map(wording.length, sides_mm)),
        "scale_note": answer.scale_note or "",
        "defects": defects,
    }


def _with_frames(mosaic: RgbImage, wall: ResolvedMap) -> RgbImage:
    """Each photo's outline, with its place in the list at its centre."""
    drawn, zoom = mosaic.copy(), mosaic.shape[1] / wall.answer.photo.width
    for number, frame in enumerate(wall.frames.values(), 1):
        corners = np.rint(frame * zoom).astype(np.int32)
        centre, size = (
            corners.mean(0).astype(int).tolist(),
            max(int(np.ptp(corners, axis=0).min()) // LETTERS_ACROSS, 12),
        )
        cv2.polylines(drawn, [corners], True, WHITE, 2, cv2.LINE_AA)
        cv2.putText(drawn, str(number), centre, INK, cv2.FontFace("sans"), size, 600)
    return cv2.addWeighted(drawn, FRAME_OPACITY, mosaic, 1 - FRAME_OPACITY, 0)


def _in_strips(picture: RgbImage, strips: int) -> RgbImage:
    """A wide picture as rows, and a tall one as columns."""
    if strips == 1:
        return picture
    if picture.shape[0] > picture.shape[1]:
        return _in_strips(picture.swapaxes(0, 1), strips).swapaxes(0, 1)
    margins = ((0, len(picture) // 8), (0, -picture.shape[1] % strips), (0, 0))
    return np.vstack(np.hsplit(np.pad(picture, margins, constant_values=255), strips))
