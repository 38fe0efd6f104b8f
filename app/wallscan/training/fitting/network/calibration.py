"""Fit how much each of a photo's scores is believed, on photos that the networks did not learn from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import minimize

from wallscan.arrays import Array, RgbImage
from wallscan.detectors.network.networks import Networks, photo_scores
from wallscan.detectors.network.parameters import Parameters, Presence
from wallscan.detectors.network.views import views_of
from wallscan.progress import progress
from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.network.tokens import TokenCache
from wallscan.vocabulary import Defect, Geometry, Target

# The share of photos with the defect that probabilities assume. Validation sets hold far more than a survey does.
PREVALENCE: dict[Target, float] = {
    Defect.CRACK: 0.55,
    Defect.SPALL: 0.5,
    Defect.EFFLORESCENCE: 0.4,
}
USUAL_PREVALENCE = 0.3
WEIGHT_PRIOR, BIAS_PRIOR = 8, 0.5  # in photos; they keep a handful from moving the fit far from its start
LEAST_PART_PX, OUTLINE_MARGIN_PX = 224, 6


class Scored(NamedTuple):
    """One output in one picture."""

    scores: Array
    present: bool
    source: str


def calibrate(
    parameters: Parameters, networks: Networks, tokens: TokenCache, samples: Sequence[Sample]
) -> dict[Target, Presence]:
    """Run the networks as they are served, and fit each output on the pictures that are labelled for it."""
    scored: dict[Target, list[Scored]] = {output: [] for output in parameters.presence}
    for sample in progress(samples, "Calibrating"):
        for rgb, labels, source in _pictures(sample):
            scene_view, detail_view = views_of(rgb, parameters.views)
            scene = networks.scene(scene_view, tokens(scene_view))
            detail = networks.detail(detail_view, scene)
            for output, present in labels.items():
                cells = parameters.presence[output].detail_cells
                scores = photo_scores(scene.scores[output], detail.get(output), cells)
                scored[output].append(Scored(scores, present, source))
    return {output: fit_presence(start, output, scored[output]) for output, start in parameters.presence.items()}


def _pictures(sample: Sample) -> Iterator[tuple[RgbImage, Mapping[Target, bool], str]]:
    """The photo, and for each outlined patch the largest square that lacks it: no worn wall is labelled sound."""
    rgb = sample.rgb()
    yield rgb, sample.present, sample.source
    for defect, truth in sample.outlines().items():
        if defect.traits.geometry is Geometry.AREA and truth.mask.any():
            room = cv2.distanceTransform(np.pad(truth.known & ~truth.mask, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
            (y, x), reach = divmod(int(room.argmax()), room.shape[1]), int(room.max()) - OUTLINE_MARGIN_PX
            if 2 * reach >= LEAST_PART_PX:
                part = rgb[y - reach : y + reach, x - reach : x + reach].copy()
                yield part, {defect: False}, f"parts of {sample.source}"


def fit_presence(start: Presence, output: Target, scored: Sequence[Scored]) -> Presence:
    """Logistic regression with positive weights, held near those of ``start``. Small sources weigh more."""
    present = np.array([each.present for each in scored], bool)
    rarer = min(present.sum(), (~present).sum())
    if rarer == 0:
        return start
    sizes = Counter((each.source, each.present) for each in scored)
    weights = np.array([sizes[each.source, each.present] ** -0.5 for each in scored])
    prevalence = PREVALENCE.get(output, USUAL_PREVALENCE)
    for members, share in ((present, prevalence), (~present, 1 - prevalence)):
        weights[members] *= 2 * rarer * share / weights[members].sum()
    rows, first = np.array([each.scores for each in scored]), np.array([*start.weights, start.bias])
    priors = np.array([WEIGHT_PRIOR] * len(start.weights) + [BIAS_PRIOR])

    def cost(fit: Array) -> float:
        margins = np.where(present, 1, -1) * (rows @ fit[:-1] + fit[-1])
        return float(weights @ np.logaddexp(0, -margins) + priors @ (fit - first) ** 2)

    *fitted, bias = minimize(cost, first, bounds=[(0, None)] * len(start.weights) + [(None, None)]).x.round(4).tolist()
    return Presence(weights=tuple(fitted), bias=bias, detail_cells=start.detail_cells)
