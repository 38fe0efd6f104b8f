"""The photos on which a model does worst, with the truth and its answer drawn on them."""

import base64
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Mask, RgbImage
from wallscan.overlay.drawing import encode_jpeg
from wallscan.registry import Model
from wallscan.training.datasets.dataset import Sample
from wallscan.training.evaluation.scorecard import Outcome, Scorecard, found_mask, mask_figures
from wallscan.vocabulary import Defect, Target

SHOWN_PER_DEFECT = 6
POOR_MASK = 0.5
THUMBNAIL_PX = 480
TRUE_RGB, FOUND_RGB = (0, 200, 255), (255, 60, 160)


@dataclass(frozen=True)
class Mistake:
    sample: Sample
    what: str
    jpeg: str  # base64


def worst_photos(model: Model, card: Scorecard, defect: Target) -> list[Mistake]:
    """The surest wrong answers first, then the poorest masks."""
    faults = [(*fault, outcome.sample) for outcome in card.outcomes[defect] if (fault := _fault(defect, outcome))]
    worst = sorted(faults, key=lambda fault: -fault[0])[:SHOWN_PER_DEFECT]
    return [Mistake(sample, what, _picture(model, sample, defect)) for _, what, sample in worst]


def _fault(defect: Target, outcome: Outcome) -> tuple[float, str] | None:
    if outcome.truth is not None and outcome.flagged != outcome.truth:
        what = "Missed" if outcome.truth else "False alarm"
        return 1 + abs(outcome.probability - outcome.truth), f"{what}, probability {outcome.probability:.2f}"
    if outcome.truth and outcome.overlaps:
        figure, value = mask_figures(defect, [outcome.overlaps]).popitem()
        if value < POOR_MASK:
            return 1 - value, f"Poor mask, {figure} {value:.2f}"
    return None


def _picture(model: Model, sample: Sample, defect: Target) -> str:
    rgb = sample.rgb()
    shrink = THUMBNAIL_PX / max(rgb.shape)
    size = max(round(rgb.shape[1] * shrink), 1), max(round(rgb.shape[0] * shrink), 1)
    picture = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    if isinstance(defect, Defect):
        if truth := sample.truths().get(defect):
            _outline(picture, truth.mask | truth.boxed, TRUE_RGB)
        _outline(picture, found_mask(model.detector.detect(rgb, [defect]).defects[defect], rgb.shape), FOUND_RGB)
    return base64.b64encode(encode_jpeg(picture)).decode()


def _outline(picture: RgbImage, mask: Mask, colour: tuple[int, int, int]) -> None:
    small = cv2.resize(mask.view(np.uint8) * np.uint8(255), picture.shape[1::-1], interpolation=cv2.INTER_AREA)
    cv2.drawContours(picture, cv2.findContours(small, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, colour, 2)
