"""From a verdict's log-odds to the evidence that the rest of wallscan reads."""

import math

import cv2
import numpy as np
from scipy.special import expit

from wallscan.arrays import ByteImage, FloatImage
from wallscan.detectors.network.fusion import Verdict
from wallscan.detectors.network.views import HEAT_STRIDE_PX, OVERVIEW_SIDE_PX
from wallscan.evidence import HEAT_THRESHOLD, DefectEvidence
from wallscan.vocabulary import Defect

LOGIT_STEP = 1 / 16
HEAT_OF_LOGIT = np.round(255 * expit((np.arange(256) - 127.5) * LOGIT_STEP)).astype(np.uint8)
LEAST_PEAK_LOGIT = 1.5
OVERVIEW_SIDE_CELLS = OVERVIEW_SIDE_PX / HEAT_STRIDE_PX
# A patch with fewer cells is noise, unless it is the largest. Only a bughole stays small in a large photo.
SMALLEST_CELLS = {Defect.CRACK: 24, Defect.SPALL: 24, Defect.BUGHOLE: 6, Defect.EFFLORESCENCE: 24}


def evidence_of(verdict: Verdict, defect: Defect) -> DefectEvidence:
    probability = float(expit(verdict.logit))
    if verdict.logit <= 0:
        return DefectEvidence(probability)
    # Where the photo as a whole convinces but no cell does, show the likeliest cells.
    heat = heat_of(verdict.cells, max(0, LEAST_PEAK_LOGIT - float(verdict.cells.max())))
    outlines = cv2.findContours((heat >= HEAT_THRESHOLD).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    areas = [cv2.contourArea(outline) + len(outline) / 2 + 1 for outline in outlines]  # Pick's theorem
    growth = 1 if defect is Defect.BUGHOLE else max(1, math.sqrt(heat.size) / OVERVIEW_SIDE_CELLS)
    least = min(growth * SMALLEST_CELLS[defect], max(areas))
    cv2.fillPoly(heat, [outline for outline, area in zip(outlines, areas, strict=True) if area < least], 0)
    return DefectEvidence(probability, heat)


def heat_of(logits: FloatImage, shift: float = 0) -> ByteImage:
    steps = cv2.addWeighted(logits, 1 / LOGIT_STEP, logits, 0, 127.5 + shift / LOGIT_STEP, dtype=cv2.CV_8U)
    return cv2.LUT(steps, HEAT_OF_LOGIT)
