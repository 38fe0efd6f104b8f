"""Settle close calls by turning the photo, so that the answer does not depend on how the camera was held."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean

import numpy as np

from wallscan.arrays import RgbImage
from wallscan.detectors.network.fusion import Judge, Verdict
from wallscan.vocabulary import Defect

DOUBT = 0.8  # log-odds; chosen on turned and mirrored validation photos
TURNS: tuple[Callable[[RgbImage], RgbImage], ...] = (lambda rgb: rgb.swapaxes(0, 1), np.fliplr, np.rot90)


def settled(verdicts: Mapping[Defect, Verdict], view: RgbImage, judge: Judge) -> dict[Defect, Verdict]:
    """Average each doubtful verdict with ``judge``'s log-odds on turned views, until it is clear."""
    heard = {defect: [verdict.logit] for defect, verdict in verdicts.items()}
    for turn in TURNS:
        doubtful = [defect for defect, logits in heard.items() if abs(fmean(logits)) < DOUBT / math.sqrt(len(logits))]
        if not doubtful:
            break
        again = judge(np.ascontiguousarray(turn(view)))
        for defect in doubtful:
            heard[defect].append(again[defect])
    return {defect: replace(verdict, logit=fmean(heard[defect])) for defect, verdict in verdicts.items()}
