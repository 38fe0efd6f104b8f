"""The five crack-spall labels, from the two defects' probabilities and the crack's geometry."""

import math

import cv2
import numpy as np
from scipy.special import softmax

from wallscan.arrays import ByteImage
from wallscan.detectors.network.fusion import Verdict
from wallscan.evidence import HEAT_THRESHOLD, DefectEvidence
from wallscan.vocabulary import Label

SLOPES_DEG = {Label.TRANSVERSE_CRACK: 0, Label.DIAGONAL_CRACK: 45, Label.LONGITUDINAL_CRACK: 90}
SLOPE_SPREAD_DEG = 12
SPALL_AREA_WEIGHT = 3.0  # a spall outweighs a crack by the log of their areas' ratio, times this


def crack_spall_probabilities(
    crack: DefectEvidence, spall: DefectEvidence, verdicts: tuple[Verdict, Verdict]
) -> dict[Label, float]:
    """The leading label has the likelier defect's odds against ``intact``, so it wins just when one is present.

    A photo with both defects is named for the greater.
    """
    crack_logit, spall_logit = (verdict.logit for verdict in verdicts)
    strongest = max(crack_logit, spall_logit)
    if crack.heat is not None and spall.heat is not None:
        crack_area, spall_area = (float(np.mean(heat >= HEAT_THRESHOLD)) for heat in (crack.heat, spall.heat))
        spall_logit += SPALL_AREA_WEIGHT * math.log(spall_area / crack_area)
    if crack.heat is None:
        misfits = np.full(len(SLOPES_DEG), math.log(len(SLOPES_DEG)))
    else:
        misfits = np.square((_slope_deg(crack.heat) - np.array([*SLOPES_DEG.values()])) / SLOPE_SPREAD_DEG) / 2
        misfits -= misfits.min()
    logits = np.append(crack_logit - misfits, spall_logit) + strongest - max(crack_logit, spall_logit)
    return dict(zip([*SLOPES_DEG, Label.SPALL, Label.INTACT], softmax([*logits, 0]).tolist(), strict=True))


def _slope_deg(heat: ByteImage) -> float:
    """The main axis of the marked cells: 0 is level and 90 is plumb."""
    moments = cv2.moments(cv2.threshold(heat, HEAT_THRESHOLD - 1, 0, cv2.THRESH_TOZERO)[1])
    return abs(math.degrees(math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2))
