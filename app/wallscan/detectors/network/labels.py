"""The five crack-spall labels, from the two defects' probabilities and the crack's geometry."""

import math

import cv2
import numpy as np
from scipy.special import expit, softmax

from wallscan.detectors.network.fusion import Verdict
from wallscan.evidence import HEAT_THRESHOLD, DefectEvidence
from wallscan.vocabulary import Label

SLOPES_DEG = {Label.TRANSVERSE_CRACK: 0, Label.DIAGONAL_CRACK: 45, Label.LONGITUDINAL_CRACK: 90}
SLOPE_SPREAD_DEG = 12
SPALL_AREA_WEIGHT = 3.0  # a spall outweighs a crack by the log of their areas' ratio, times this


def crack_spall_probabilities(
    crack: DefectEvidence, spall: DefectEvidence, verdicts: tuple[Verdict, Verdict]
) -> dict[Label, float]:
    """``intact`` gets what the likelier defect leaves; a photo with both is named for the greater."""
    damaged = max(crack.probability, spall.probability)
    lead = verdicts[1].logit - verdicts[0].logit
    if crack.heat is not None and spall.heat is not None:
        crack_area, spall_area = (float(np.mean(heat >= HEAT_THRESHOLD)) for heat in (crack.heat, spall.heat))
        lead += SPALL_AREA_WEIGHT * math.log(spall_area / crack_area)
    spalled = float(expit(lead))
    slope_deg = _slope_deg(crack)
    misfits = [0 if slope_deg is None else (slope_deg - ideal) / SLOPE_SPREAD_DEG for ideal in SLOPES_DEG.values()]
    shares = dict(zip(SLOPES_DEG, softmax(-np.square(misfits) / 2) * (1 - spalled), strict=True)) | {
        Label.SPALL: spalled
    }
    return {label: float(damaged * share) for label, share in shares.items()} | {Label.INTACT: 1 - damaged}


def _slope_deg(crack: DefectEvidence) -> float | None:
    """The main axis of the marked cells: 0 is level and 90 is plumb."""
    if crack.heat is None:
        return None
    moments = cv2.moments(cv2.threshold(crack.heat, HEAT_THRESHOLD - 1, 0, cv2.THRESH_TOZERO)[1])
    return abs(math.degrees(math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2))
