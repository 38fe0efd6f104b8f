"""Gaussian maximum likelihood with a reject threshold (the efflorescence paper, section 3.1.2)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from wallscan.arrays import Array, Mask
from wallscan.learners.classifier import Classifier, training_data

RIDGE = 1e-4  # of the mean variance; in a grey photo the three bands lie on one line


class MaximumLikelihood(Classifier):
    """One Gaussian per class, with equal priors (eq. 3).

    A row is unclassified when its best class has less than the share ``reject`` of its mass that far out.
    ``predict`` always names the likeliest class; ``rejected`` tells where that means little.
    """

    def __init__(self, reject: float = 0.001) -> None:
        self.reject = reject

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, classes = training_data(self, X, y)
        members = [rows[classes == index].astype(np.float64) for index in range(len(self.classes_))]
        ridge = (RIDGE * rows.var(axis=0).mean() + 1e-12) * np.eye(rows.shape[1])
        self.means_ = np.array([member.mean(axis=0) for member in members])
        self.covariances_ = np.array([np.cov(member, rowvar=False, bias=True) + ridge for member in members])
        return self

    def log_likelihoods(self, X: ArrayLike) -> Array:
        """As ``(rows, classes)``."""
        return self._log_likelihoods(self._distances(self._rows(X)))

    def rejected(self, X: ArrayLike) -> Mask:
        distances = self._distances(self._rows(X))
        best = self._log_likelihoods(distances).argmax(axis=1)
        far: Mask = distances[np.arange(len(best)), best] > stats.chi2.isf(self.reject, self.n_features_in_)
        return far

    def _probabilities(self, rows: Array) -> Array:
        probabilities: Array = special.softmax(self._log_likelihoods(self._distances(rows)), axis=1)
        return probabilities

    def _distances(self, rows: Array) -> Array:
        """Squared Mahalanobis distances, as ``(rows, classes)``."""
        offsets = rows - self.means_[:, None]
        distances: Array = (offsets @ np.linalg.inv(self.covariances_) * offsets).sum(axis=2).T
        return distances

    def _log_likelihoods(self, distances: Array) -> Array:
        likelihoods: Array = -(distances + np.linalg.slogdet(2 * np.pi * self.covariances_)[1]) / 2
        return likelihoods
