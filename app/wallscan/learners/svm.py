"""One-versus-one support vector machines with an RBF kernel (Hoang 2018, section 2.2)."""

from collections.abc import Iterator
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.svm import SVC

from wallscan.arrays import Array
from wallscan.learners.calibration import calibrate, held_out_scores
from wallscan.learners.classifier import Classifier, training_data
from wallscan.learners.frozen import KernelMachine, rbf, squared_distances


class OneVersusOne(Classifier):
    """One machine per pair of classes. Their decisions on held-out folds calibrate the probabilities.

    ``penalty`` weighs the errors; ``gamma`` is the kernel's 1 / (2 sigma^2), by default 1 / features.
    """

    def __init__(self, penalty: float = 1.0, gamma: float | None = None) -> None:
        self.penalty = penalty
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike, groups: Array | None = None) -> Self:
        """Rows of one of the ``groups`` stay in one calibration fold."""
        rows, classes = training_data(self, X, y)
        self.machine_ = self.machine(rows, classes)
        decisions = held_out_scores(
            lambda fit, held: self.machine(rows[fit], classes[fit]).decisions(rows[held]), classes, groups
        )
        self.calibration_ = calibrate(decisions, classes)
        return self

    def machine(self, rows: Array, classes: Array) -> KernelMachine:
        """The pairs' machines without calibration, for classes numbered from 0. Positive means the later class."""
        gamma = self.gamma or 1 / rows.shape[1]
        pairs = list(_pairs(classes.max() + 1))
        weights, bias = np.zeros((len(rows), len(pairs)), rows.dtype), np.zeros(len(pairs), rows.dtype)
        for column, pair in enumerate(pairs):
            used = np.isin(classes, pair)
            kernel = rbf(squared_distances(rows[used], rows[used]), gamma).astype(np.float64)
            weights[used, column], bias[column] = self._solve(kernel, np.where(classes[used] == pair[1], 1.0, -1.0))
        support = weights.any(axis=1)
        return KernelMachine(rows[support], weights[support], bias, np.asarray(gamma))

    def _solve(self, kernel: Array, signs: Array) -> tuple[Array, float]:
        """Each row's alpha times its sign, and the bias."""
        raise NotImplementedError

    def _probabilities(self, rows: Array) -> Array:
        return self.calibration_.probabilities(self.machine_.decisions(rows.astype(np.float64)))


class LSSVM(OneVersusOne):
    """The least-squares machine: one linear system per pair (eq. 15-17)."""

    def _solve(self, kernel: Array, signs: Array) -> tuple[Array, float]:
        kernel[np.diag_indices_from(kernel)] += 1 / self.penalty
        factor = linalg.cho_factor(kernel, overwrite_a=True, check_finite=False)
        for_signs, for_ones = linalg.cho_solve(factor, np.column_stack([signs, np.ones_like(signs)])).T
        bias = for_signs.sum() / for_ones.sum()  # makes the weights sum to zero
        return for_signs - bias * for_ones, bias


class SVM(OneVersusOne):
    """The standard machine (eq. 12-14), solved by libsvm."""

    def _solve(self, kernel: Array, signs: Array) -> tuple[Array, float]:
        return dual_weights(SVC(C=self.penalty, kernel="precomputed").fit(kernel, signs), len(signs))


def dual_weights(svc: SVC, rows: int) -> tuple[Array, float]:
    """A two-class machine's weight for each of its training rows, and its bias."""
    weights = np.zeros(rows)
    weights[svc.support_] = svc.dual_coef_[0]
    return weights, svc.intercept_[0]


def majority(decisions: Array, class_count: int) -> Array:
    """The class that wins the most pairs; the summed decisions break a tie."""
    sides = np.zeros((decisions.shape[1], class_count))
    for column, pair in enumerate(_pairs(class_count)):
        sides[column, pair] = -1, 1
    winners: Array = (np.sign(decisions) @ sides + np.tanh(decisions @ sides / 10) / 2).argmax(axis=1)
    return winners


def _pairs(class_count: int) -> Iterator[tuple[int, int]]:
    return combinations(range(class_count), 2)
