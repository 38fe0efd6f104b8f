"""Decide whether a photo shows the wall well enough to call it intact."""

from typing import Literal

import cv2
import numpy as np

from wallscan.answer import Quality
from wallscan.arrays import ByteImage, RgbImage

Problem = Literal["too_dark", "blown_out", "blurred"]

VIEW_SIDE_PX = 512
DARK_LEVEL, BLOWN_LEVEL = 30, 250
UNSEEN_SHARE = 0.75  # of the photo, beyond one of those levels
EDGE_CONTRAST = 12.0  # grey levels; with no step this strong the wall is plain, not blurred
SHARPNESS_FLOOR = 1.25

ADVICE: dict[Problem, str] = {
    "too_dark": "The photo is too dark. Add light and take it again.",
    "blown_out": "The photo is blown out. Lower the exposure or avoid the glare.",
    "blurred": "The photo is blurred. Focus on the wall and hold the camera still.",
}


def assess_quality(rgb: RgbImage) -> Quality:
    """Judge exposure and focus, on a view of fixed size so that megapixels do not matter."""
    view = _view(rgb)
    brightest, darkest = np.maximum.reduce(cv2.split(view)), np.minimum.reduce(cv2.split(view))
    problems: list[Problem] = []
    if np.mean(brightest < DARK_LEVEL) > UNSEEN_SHARE:
        problems.append("too_dark")
    elif np.mean(darkest > BLOWN_LEVEL) > UNSEEN_SHARE:
        problems.append("blown_out")
    elif _is_blurred(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)):
        problems.append("blurred")
    return Quality(usable=not problems, problems=problems, advice=" ".join(map(ADVICE.__getitem__, problems)) or None)


def _view(rgb: RgbImage) -> RgbImage:
    shrink = min(1.0, VIEW_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1]))
    return cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_LINEAR)


def _steepest(grey: ByteImage, sigma_px: float) -> float:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma_px)
    slope = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8))
    return float(np.quantile(slope[::2, ::2], 0.999))


def _is_blurred(grey: ByteImage) -> bool:
    """Blurring flattens a sharp edge, but hardly changes one that is already soft."""
    fine, coarse = _steepest(grey, 1), _steepest(grey, 3)
    return coarse * 3 * (2 * np.pi) ** 0.5 > EDGE_CONTRAST and fine < SHARPNESS_FLOOR * coarse
