"""Fit how much each of a photo's scores is believed, on photos that the networks did not learn from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from wallscan.arrays import Array
from wallscan.detectors.network.networks import Networks, photo_scores
from wallscan.detectors.network.parameters import Output, Parameters, Presence
from wallscan.detectors.network.views import views_of
from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.network.tokens import TokenCache
from wallscan.training.progress import progress
from wallscan.vocabulary import Defect

# The share of photos with the defect that probabilities assume. Validation sets hold far more than a survey does.
PREVALENCE: dict[Output, float] = {Defect.CRACK: 0.6, Defect.SPALL: 0.5}
USUAL_PREVALENCE = 0.3
WEIGHT_PRIOR, BIAS_PRIOR = 8, 0.5  # in photos; they keep a handful from moving the fit far from its start


def calibrate(
    parameters: Parameters, networks: Networks, tokens: TokenCache, samples: Sequence[Sample]
) -> dict[Output, Presence]:
    """Run the networks as they are served, and fit each output on the photos that are labelled for it."""
    scores: dict[Output, dict[Sample, Array]] = {output: {} for output in parameters.presence}
    for sample in progress(samples, "Calibrating"):
        scene_view, detail_view = views_of(sample.rgb(), parameters.views)
        scene = networks.scene(scene_view, tokens(scene_view))
        detail = networks.detail(detail_view, scene)
        for output in scores.keys() & sample.present.keys():
            cells = parameters.presence[output].detail_cells
            scores[output][sample] = photo_scores(scene.scores[output], detail.get(output), cells)
    return {output: fit_presence(parameters.presence[output], output, known) for output, known in scores.items()}


def fit_presence(start: Presence, output: Output, scores: dict[Sample, Array]) -> Presence:
    """Logistic regression with positive weights, held near those of ``start``. Small sources weigh more."""
    present = np.array([sample.present[output] for sample in scores], bool)
    rarer = min(present.sum(), (~present).sum())
    if rarer == 0:
        return start
    kinds = [(sample.source, sample.present[output]) for sample in scores]
    sizes, prevalence = Counter(kinds), PREVALENCE.get(output, USUAL_PREVALENCE)
    weights = np.array([sizes[kind] ** -0.5 for kind in kinds])
    for members, share in ((present, prevalence), (~present, 1 - prevalence)):
        weights[members] *= 2 * rarer * share / weights[members].sum()
    rows, first = np.array([*scores.values()]), np.array([*start.weights, start.bias])
    priors = np.array([WEIGHT_PRIOR] * len(start.weights) + [BIAS_PRIOR])

    def cost(fit: Array) -> float:
        margins = np.where(present, 1, -1) * (rows @ fit[:-1] + fit[-1])
        return float(weights @ np.logaddexp(0, -margins) + priors @ (fit - first) ** 2)

    *fitted, bias = minimize(cost, first, bounds=[(0, None)] * len(start.weights) + [(None, None)]).x.round(4).tolist()
    return Presence(weights=tuple(fitted), bias=bias, detail_cells=start.detail_cells)
