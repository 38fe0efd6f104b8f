"""Turn a learner's scores on data that it did not see into probabilities."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from wallscan.arrays import Array
from wallscan.learners.frozen import Calibration

FOLDS = 3


def calibrate(scores: Array, classes: Array, weights: Array | None = None) -> Calibration:
    """Platt scaling of ``(rows, scores)``, for any number of classes."""
    regression = LogisticRegression(max_iter=500).fit(scores.astype(np.float64), classes, sample_weight=weights)
    slope, bias = regression.coef_, regression.intercept_
    if len(slope) > 1:
        slope, bias = slope[1:] - slope[0], bias[1:] - bias[0]
    return Calibration(slope.T, bias)


def held_out_scores(score: Callable[[Array, Array], Array], classes: Array, groups: Array | None = None) -> Array:
    """Each row's ``score(fit_rows, held_out_rows)`` from the fold that left the row out.

    A group's rows share a fold if that leaves every class in every fit. A class of one row cannot be
    left out, so with such a class the scores are those of the training rows themselves.
    """
    rows = np.arange(len(classes))
    counts = np.unique(classes, return_counts=True)[1]
    if counts.min() < 2:
        return score(rows, rows)
    splitter = StratifiedKFold(min(FOLDS, counts.min()), shuffle=True, random_state=0)
    splits = list(splitter.split(rows, classes))
    if groups is not None:
        fold = np.unique(groups, return_inverse=True)[1] % FOLDS
        by_group = [(rows[fold != held], rows[fold == held]) for held in np.unique(fold)]
        if all(len(np.unique(classes[fit])) == len(counts) for fit, _ in by_group):
            splits = by_group
    scores = np.concatenate([score(fit, held) for fit, held in splits])
    return scores[np.argsort(np.concatenate([held for _, held in splits]))]
