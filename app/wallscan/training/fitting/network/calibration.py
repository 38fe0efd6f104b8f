"""Fit how much each pass is believed, on photos that the networks did not learn from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from wallscan.arrays import Array
from wallscan.detectors.network.fusion import Fusion
from wallscan.vocabulary import Defect

# Where fitting from scratch starts. The cell settings were chosen on the corpus's validation masks.
FIRST_FUSIONS = {
    defect: Fusion(opinion_weights=(0.4, 0.4, 0.4), opinion_bias=0, coarse_share=share, cell_bias=bias)
    for defect, share, bias in (
        (Defect.CRACK, 0.2, 0.0),
        (Defect.SPALL, 0.5, 0.5),
        (Defect.BUGHOLE, 0.4, 2.0),
        (Defect.EFFLORESCENCE, 0.5, 0.7),
    )
}
# The share of photos with the defect that probabilities assume. Validation sets hold far more than a survey does.
PREVALENCE = {Defect.CRACK: 0.6, Defect.SPALL: 0.5, Defect.BUGHOLE: 0.3, Defect.EFFLORESCENCE: 0.3}
PRIOR_STRENGTH = np.array([8, 8, 8, 0.5])  # in photos; keeps a handful of them from moving the weights far


def calibrated(start: Fusion, defect: Defect, opinions: Array, present: Array, sources: Sequence[str]) -> Fusion:
    """Logistic regression on ``opinions`` ``(photos, 3)``, with positive weights held near those of ``start``."""
    rarer = min(present.sum(), (~present).sum())
    if rarer == 0:
        return start
    sizes = Counter(zip(sources, present, strict=True))
    weights = np.array([sizes[key] ** -0.5 for key in zip(sources, present, strict=True)])
    for members, share in ((present, PREVALENCE[defect]), (~present, 1 - PREVALENCE[defect])):
        weights[members] *= 2 * rarer * share / weights[members].sum()
    first = np.array([*start.opinion_weights, start.opinion_bias])

    def cost(fit: Array) -> float:
        margins = np.where(present, 1, -1) * (opinions @ fit[:3] + fit[3])
        return float(weights @ np.logaddexp(0, -margins) + PRIOR_STRENGTH @ (fit - first) ** 2)

    *opinion_weights, bias = minimize(cost, first, bounds=[(0, None)] * 3 + [(None, None)]).x.round(4).tolist()
    return start.model_copy(update={"opinion_weights": tuple(opinion_weights), "opinion_bias": bias})
