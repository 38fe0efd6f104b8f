"""Decide whether a photo shows the wall well enough to call it intact."""

import math
from collections.abc import Mapping

import cv2
import numpy as np

from wallscan.arrays import ByteImage, RgbImage
from wallscan.schema.answer import Answer, Quality, QualityProblem, Scale

VIEW_SIDE_PX = 512
DARK_LEVEL, BLOWN_LEVEL = 30, 250
UNSEEN_SHARE = 0.5  # of the photo, beyond those levels; none of 2,222 photos of the corpus has more
# Curvatures in grey levels per square pixel, chosen on the corpus's training photos and blurred copies of them.
ROUNDING_CURVATURE = 0.25  # what rounding to bytes alone leaves at the fine scale
PLAIN_CURVATURE = 0.08  # at the coarse scale; below it there is nothing that could be sharp
SHARPNESS_FLOOR = 2.0  # fine over coarse curvature: about 6 in focus, and 1 for a soft edge
# A crack shows from about a pixel of the network's view of the photo, which has at most this many.
FINEST_CRACK_PX, VIEWED_PX = 1.0, 3.1e6
TOO_FAR_MM = 5  # up to this width BRE Digest 251 calls damage aesthetic; a photo that could miss more shows too little

ADVICE = {
    QualityProblem.TOO_DARK: "The photo is too dark. Add light and take it again.",
    QualityProblem.BLOWN_OUT: "The photo is blown out. Lower the exposure or avoid the glare.",
    QualityProblem.BLURRED: "The photo is blurred. Focus on the wall and hold the camera still.",
    QualityProblem.NOT_A_WALL: "The photo does not seem to show a wall. Fill the frame with the wall.",
    QualityProblem.TOO_FAR: f"The wall is too far away: a crack of {TOO_FAR_MM} mm might not show. Move closer.",
    QualityProblem.EXCLUDED: "The review excludes nearly all of the photo.",
}
USABLE = Quality(usable=True, problems=[])


def assess_quality(rgb: RgbImage, shows_wall: bool = True) -> Quality:
    """Judge exposure and focus, on a view of fixed size so that megapixels do not matter."""
    view = _view(rgb)
    dark = np.mean(np.maximum.reduce(cv2.split(view)) < DARK_LEVEL)
    blown = np.mean(np.minimum.reduce(cv2.split(view)) > BLOWN_LEVEL)
    if dark + blown > UNSEEN_SHARE:  # then nothing can be said of focus or subject
        return with_problems(USABLE, {QualityProblem.TOO_DARK if dark > blown else QualityProblem.BLOWN_OUT: True})
    blurred = _is_blurred(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY))
    return with_problems(USABLE, {QualityProblem.BLURRED: blurred, QualityProblem.NOT_A_WALL: not shows_wall})


def with_problems(quality: Quality, changes: Mapping[QualityProblem, bool]) -> Quality:
    """The quality with each of these problems added or taken away."""
    problems = [problem for problem, holds in {**dict.fromkeys(quality.problems, True), **changes}.items() if holds]
    advice = " ".join(ADVICE[problem] for problem in problems if problem in ADVICE)
    return Quality(usable=not problems, problems=problems, advice=advice or None)


def viewed_mm_per_px(scale: Scale, photo_px: int) -> float:
    """Of the view in which defects are found; they are measured on the photo itself."""
    return scale.mm_per_px * max(1, math.sqrt(photo_px / VIEWED_PX))


def set_scale(answer: Answer, scale: Scale | None, note: str | None) -> None:
    """Give an answer its scale, and what that says of the finest crack that the photo could have shown."""
    answer.scale, answer.scale_note, answer.smallest_crack_mm = scale, note, None
    if scale:
        viewed_mm = viewed_mm_per_px(scale, answer.photo.width * answer.photo.height)
        answer.smallest_crack_mm = float(f"{FINEST_CRACK_PX * viewed_mm:.2g}")
    too_far = (answer.smallest_crack_mm or 0) > TOO_FAR_MM
    answer.quality = with_problems(answer.quality, {QualityProblem.TOO_FAR: too_far})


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
