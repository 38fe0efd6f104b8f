"""The bughole paper's variable selection and its resampled ensemble. Both expect z-scores and two classes."""

from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from wallscan.arrays import Array, Mask
from wallscan.learners.calibration import calibrate
from wallscan.learners.classifier import Classifier, training_data
from wallscan.learners.committee import mean_vote
from wallscan.learners.frozen import logit
from wallscan.learners.rounds import permutation_scores, play_round


class CumulativeVotingSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the ``variables`` whose shuffling most harms each round's best base classifier (steps 2 to 4).

    After ``fit``, ``scores_`` holds the mean rise in error per variable and ``winners_`` each round's classifier.
    """

    def __init__(self, variables: int = 20, rounds: int = 100, stock: bool = False, random_state: int | None = None):
        self.variables = variables
        self.rounds = rounds
        self.stock = stock
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, classes = _two_classes(self, X, y)
        seeds = _seeds(self.random_state, self.rounds)
        results = Parallel()(delayed(_scored_round)(rows, classes, seed, self.stock) for seed in seeds)
        self.winners_ = [kind for kind, _ in results]
        self.scores_ = np.mean([scores for _, scores in results], axis=0)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.scores_)), ranking(self.scores_)[: self.variables])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class VotingEnsemble(Classifier):
    """The mean vote of each round's best base classifier (step 5).

    Probabilities are calibrated on each row's votes from the members that did not see it.
    """

    def __init__(self, rounds: int = 25, stock: bool = False, random_state: int | None = None) -> None:
        self.rounds = rounds
        self.stock = stock
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.points_, classes = _two_classes(self, X, y)
        seeds = _seeds(self.random_state, self.rounds)
        self.rounds_ = Parallel()(delayed(play_round)(self.points_, classes, seed, self.stock) for seed in seeds)
        held_out = np.concatenate([played.held_out for played in self.rounds_])
        votes = np.bincount(held_out, np.concatenate([played.votes for played in self.rounds_]))
        voted, counts = np.unique(held_out, return_counts=True)
        self.calibration_ = calibrate(logit(votes[voted] / counts)[:, None], classes[voted])
        return self

    def _probabilities(self, rows: Array) -> Array:
        votes = mean_vote([played.member for played in self.rounds_], self.points_, rows.astype(np.float64))
        return self.calibration_.probabilities(logit(votes)[:, None])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def ranking(scores: Array) -> Array:
    """Variable numbers, the highest score first."""
    return np.argsort(-scores, kind="stable")


def _scored_round(rows: Array, classes: Array, seed: int, stock: bool) -> tuple[str, Array]:
    played = play_round(rows, classes, seed, stock)
    return played.kind, permutation_scores(played, rows, classes, seed)


def _seeds(random_state: int | None, rounds: int) -> list[int]:
    """Drawn before any round runs, so that the result does not depend on where the rounds run."""
    return [int(seed) for seed in check_random_state(random_state).randint(2**31 - 1, size=rounds)]


def _two_classes(estimator: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    rows, classes = training_data(estimator, X, y)
    if classes.max() > 1:
        raise ValueError("Only binary classification is supported.")
    return rows, classes
