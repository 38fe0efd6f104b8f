"""Draw an answer's findings on its photo."""

import cv2
import numpy as np

from wallscan.answer import Answer
from wallscan.arrays import RgbImage
from wallscan.vocabulary import Defect

# Okabe and Ito's palette, which colour-blind readers tell apart.
COLOURS = {
    Defect.CRACK: (213, 94, 0),
    Defect.SPALL: (240, 228, 66),
    Defect.BUGHOLE: (0, 114, 178),
    Defect.EFFLORESCENCE: (86, 180, 233),
}
JPEG_QUALITY = 85


def draw_overlay(rgb: RgbImage, answer: Answer) -> RgbImage:
    canvas = rgb.copy()
    for defect, found in answer.defects.items():
        rings = [np.array(region.polygon, np.int32) for region in found.regions]
        cv2.polylines(canvas, rings, True, COLOURS[defect], max(1, max(rgb.shape) // 1000))
    return canvas


def encode_jpeg(rgb: RgbImage) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[
        1
    ].tobytes()
