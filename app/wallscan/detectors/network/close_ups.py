"""Check what the scan of a large photo found, by judging close-ups with both passes.

The scan sees only texture, and among millions of pixels some always look like a defect. So a photo's
probability rests on a fixed, small number of close-ups, and cannot grow with its size.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, FloatImage, RgbImage
from wallscan.detectors.network.fusion import Judge, Verdict
from wallscan.detectors.network.scan import NOTHING
from wallscan.detectors.network.strokes import redrawn
from wallscan.detectors.network.views import HEAT_STRIDE_PX
from wallscan.vocabulary import Defect

CLOSE_UP_PX = 320
CLOSE_UPS = {Defect.CRACK: 4, Defect.BUGHOLE: 2}
# A close-up was picked as the worst place of many, so it must convince by this much more than a photo.
PICKING_PENALTY = {Defect.CRACK: 1.5, Defect.BUGHOLE: 1.0}
SMALLEST_PX = {Defect.CRACK: 96, Defect.BUGHOLE: 8}  # the diagonal of a candidate's box
SURE_LOGIT = 1.5  # that a candidate must reach somewhere


@dataclass(frozen=True)
class Candidate:
    outline: Array  # in cells
    weight: float


def merged(whole: Verdict, scanned: FloatImage, rgb: RgbImage, defect: Defect, judge: Judge) -> Verdict:
    """Add the scan's findings to the overview's verdict."""
    candidates = sorted(_candidates(scanned, defect), key=lambda candidate: -candidate.weight)
    logits = [
        whole.logit if _in_overview(candidate, whole, scanned) else judge(_close_up(rgb, candidate))[defect]
        for candidate in candidates[: CLOSE_UPS[defect]]
    ]
    logit = max([whole.logit] + [each - PICKING_PENALTY[defect] for each in logits])
    if logit <= 0:
        return Verdict(logit, whole.cells)
    # The unchecked candidates are weaker than the checked ones, so they stand only if most of those did.
    passed = [each > 0 for each in logits]
    passed += [2 * sum(passed) > len(passed)] * (len(candidates) - len(passed))
    kept = np.zeros(scanned.shape, np.uint8)
    cv2.fillPoly(kept, [candidate.outline for candidate, ok in zip(candidates, passed, strict=True) if ok], 1)
    if whole.logit <= 0:
        cells = np.full_like(scanned, NOTHING)
    elif defect is Defect.CRACK:
        cells = redrawn(whole.cells, scanned, rgb)
    else:
        cells = cv2.resize(whole.cells, scanned.shape[::-1])
    np.maximum(cells, scanned, out=cells, where=cv2.dilate(kept, np.ones((3, 3), np.uint8)).view(bool))
    return Verdict(logit, cells)


def _candidates(scanned: FloatImage, defect: Defect) -> list[Candidate]:
    candidates = []
    for outline in cv2.findContours((scanned > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if HEAT_STRIDE_PX * np.hypot(width, height) >= SMALLEST_PX[defect]:
            inside = np.zeros((height, width), np.uint8)
            cv2.fillPoly(inside, [outline], 1, offset=(-x, -y))
            cells = scanned[y : y + height, x : x + width][inside.view(bool)]
            if cells.max() > SURE_LOGIT:
                candidates.append(Candidate(outline, float(cells.clip(0).sum())))
    return candidates


def _in_overview(candidate: Candidate, whole: Verdict, scanned: FloatImage) -> bool:
    """Whether the overview marks it too, so that both passes have judged it already."""
    x, y = (candidate.outline[:, 0] * whole.cells.shape[::-1] // scanned.shape[::-1]).T
    return whole.logit > 0 and bool(np.mean(whole.cells[y, x] > 0) > 0.5)


def _close_up(rgb: RgbImage, candidate: Candidate) -> RgbImage:
    points = candidate.outline[:, 0] * HEAT_STRIDE_PX
    centre = points[np.linalg.norm(points - points.mean(0), axis=1).argmin()]
    x, y = np.maximum(np.minimum(centre + CLOSE_UP_PX // 2, rgb.shape[1::-1]) - CLOSE_UP_PX, 0)
    return np.ascontiguousarray(rgb[y : y + CLOSE_UP_PX, x : x + CLOSE_UP_PX])
