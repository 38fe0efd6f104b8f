"""The five crack-spall labels from the measured findings, so that a label and a crack's direction cannot disagree."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wallscan.evidence import Evidence
from wallscan.schema.answer import DefectAnswer, Direction
from wallscan.vocabulary import Defect, Label, Task

SLOPES_DEG = {Direction.TRANSVERSE: 0, Direction.DIAGONAL: 45, Direction.LONGITUDINAL: 90}
SLOPE_SPREAD_DEG = 12  # about a quarter of the step between two directions
# A spall outweighs a crack by the log of their areas' ratio, times this. On the corpus, 1 and 6 do no better.
SPALL_AREA_WEIGHT = 3.0
SUREST = 1e-6  # how near a probability may come to 0, to 1, or to even odds


def with_crack_spall_labels(evidence: Evidence, defects: Mapping[Defect, DefectAnswer]) -> Evidence:
    """The evidence with the labels' probabilities, unless its method has a classifier of its own for them.

    The leading label has the likelier defect's odds against ``intact``, so it wins just when one is present.
    A photo with both defects is named for the greater, and one with several cracks for the longest.
    """
    has_both = all(defect in evidence.defects and defect in defects for defect in Task.CRACK_SPALL.defects)
    if evidence.crack_spall or not has_both:
        return evidence
    crack, spall = defects[Defect.CRACK], defects[Defect.SPALL]
    crack_logit, spall_logit = _logit(crack), _logit(spall)
    strongest = max(crack_logit, spall_logit)
    if crack.present and spall.present:
        spall_logit += SPALL_AREA_WEIGHT * math.log(spall.area_ratio / crack.area_ratio)
    logits = {Label(f"{direction}_crack"): crack_logit - misfit for direction, misfit in _misfits(crack).items()}
    logits[Label.SPALL] = spall_logit
    odds = np.append(np.exp(np.array([*logits.values()]) + strongest - max(crack_logit, spall_logit)), 1)
    return replace(evidence, crack_spall=dict(zip([*logits, Label.INTACT], (odds / odds.sum()).tolist(), strict=True)))


def _logit(found: DefectAnswer) -> float:
    low, high = (0.5, 1.0) if found.present else (0.0, 0.5)
    probability = min(max(found.probability, low + SUREST), high - SUREST)
    return math.log(probability / (1 - probability))


def _misfits(crack: DefectAnswer) -> dict[Direction, float]:
    """How far each direction's log-odds fall short of the longest crack's own."""
    if not crack.present:
        return dict.fromkeys(Direction, math.log(len(Direction)))
    longest = max(crack.regions, key=lambda region: region.length_px or 0)
    slope_deg = 90 - abs((longest.angle_deg or 0) - 90)
    misfits = {direction: ((slope_deg - ideal) / SLOPE_SPREAD_DEG) ** 2 / 2 for direction, ideal in SLOPES_DEG.items()}
    least = min(misfits.values())
    return {each: 0 if each is longest.direction else max(misfit - least, SUREST) for each, misfit in misfits.items()}
