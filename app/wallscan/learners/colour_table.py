"""Fit one of the efflorescence paper's three classifiers to pixels, and tabulate it by colour."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from wallscan.arrays import Array, Mask, RgbImage
from wallscan.features.colour import CELLS, cell_colours, colour_cells
from wallscan.learners.calibration import calibrate, held_out_scores
from wallscan.learners.frozen import Scaling, logit
from wallscan.learners.max_likelihood import MaximumLikelihood
from wallscan.learners.svm import SVM

Scorer = Callable[[Array], Array]  # standardised colours to scores that rise with efflorescence; -inf rejects

TREES = 40
LEAF_SHARE = 0.002  # of the pixels; leaves of one pixel would learn the noise
SCORE_LIMIT = 20.0  # a likelihood ratio far from both classes must not steer the calibration


def _svm(colours: Array, classes: Array, seed: int) -> Scorer:
    machine = SVM(penalty=10.0).machine(colours, classes)
    return lambda rows: machine.decisions(rows)[:, 0]


def _max_likelihood(colours: Array, classes: Array, seed: int) -> Scorer:
    model = MaximumLikelihood().fit(colours, classes)
    return lambda rows: np.where(model.rejected(rows), -np.inf, np.diff(model.log_likelihoods(rows))[:, 0])


def _forest(colours: Array, classes: Array, seed: int) -> Scorer:
    forest = RandomForestClassifier(TREES, min_samples_leaf=LEAF_SHARE, random_state=seed).fit(colours, classes)
    return lambda rows: logit(forest.predict_proba(rows)[:, 1], margin=0.5 / TREES)


METHODS = {"rgb-svm": _svm, "rgb-max-likelihood": _max_likelihood, "rgb-forest": _forest}


def fit_colour_table(
    method: str,
    pixels: Array,
    deposit: Mask,
    *,
    photo: RgbImage | None = None,
    groups: Array | None = None,
    seed: int = 0,
) -> Array:
    """Each colour's probability of efflorescence times 255, for ``features.colour.look_up``.

    ``pixels`` is ``(n, 3)`` uint8, with both classes in ``deposit``; they count equally whatever their numbers.
    Given a ``photo``, only its colours are judged, which is about twenty times quicker. Pixels of one of the
    ``groups`` stay in one calibration fold. A colour that maximum likelihood rejects gets 0.
    """
    scaling = Scaling.of(pixels.astype(np.float32))
    colours, classes = scaling.apply(pixels.astype(np.float32)), deposit.astype(np.intp)
    fit_scorer = METHODS[method]
    unseen = held_out_scores(
        lambda fit, held: fit_scorer(colours[fit], classes[fit], seed)(colours[held]), classes, groups
    )
    balance = len(classes) / (2 * np.bincount(classes))
    calibration = calibrate(unseen.clip(-SCORE_LIMIT, SCORE_LIMIT)[:, None], classes, balance[classes])

    cells = np.arange(CELLS) if photo is None else np.flatnonzero(np.bincount(colour_cells(photo).ravel()))
    scores = fit_scorer(colours, classes, seed)(scaling.apply(cell_colours(cells)))
    probabilities = calibration.probabilities(scores.clip(-SCORE_LIMIT, SCORE_LIMIT)[:, None])[:, 1]
    table = np.zeros(CELLS, np.uint8)
    table[cells] = np.rint(255 * probabilities * np.isfinite(scores))
    return table
