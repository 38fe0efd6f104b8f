"""Decide whether a photo shows the wall well enough to call it intact."""

from typing import Literal

import cv2
import numpy as np

from wallscan.arrays import ByteImage, RgbImage
from wallscan.schema.answer import Quality

Problem = Literal["too_dark", "blown_out", "blurred"]

VIEW_SIDE_PX = 512
DARK_LEVEL, BLOWN_LEVEL = 30, 250
UNSEEN_SHARE = 0.75  # of the photo, beyond one of those levels
# Curvatures in grey levels per square pixel, chosen on the corpus's training photos and blurred copies of them.
ROUNDING_CURVATURE = 0.25  # what rounding to bytes alone leaves at the fine scale
PLAIN_CURVATURE = 0.08  # at the coarse scale; below it there is nothing that could be sharp
SHARPNESS_FLOOR = 2.0  # fine over coarse curvature: about 6 in focus, and 1 for a soft edge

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
    shrink = VIEW_SIDE_PX / np.sqrt(rgb.shape[0] * rgb.shape[1])
    # Sampling at twice the size and then averaging is quick, and keeps sensor noise from passing for detail.
    for scale, interpolation in ((2 * shrink, cv2.INTER_LINEAR), (max(shrink, 0.5), cv2.INTER_AREA)):
        if scale < 1:
            rgb = cv2.resize(
                rgb, [max(round(side * scale), 1) for side in rgb.shape[1::-1]], interpolation=interpolation
            )
    return rgb


def _curvature(grey: ByteImage, sigma_px: float) -> float:
    """How sharply the brightness bends in the photo's busiest places, across its busiest direction."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma_px)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *orders, scale=0.25)[4:-4:3, 4:-4:3] for orders in ((2, 0), (0, 2), (1, 1)))
    bends = np.abs([xx, yy, (xx + yy) / 2 + xy, (xx + yy) / 2 - xy])
    return float(np.quantile(bends, 0.995, axis=(1, 2)).max()) if bends.size else 0


def _is_blurred(grey: ByteImage) -> bool:
    """A blurred photo has shapes but no detail; a smooth painted wall has neither."""
    fine, coarse = _curvature(grey, 1), _curvature(grey, 3)
    return coarse > PLAIN_CURVATURE and fine - ROUNDING_CURVATURE < SHARPNESS_FLOOR * coarse
