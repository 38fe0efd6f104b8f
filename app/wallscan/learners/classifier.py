"""What the papers' scikit-learn classifiers share."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wallscan.arrays import Array

FLOATS = [np.float64, np.float32]


def training_data(estimator: BaseEstimator, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Check the data and set ``classes_``. Returns the rows and each row's index into ``classes_``."""
    rows, labels = validate_data(estimator, X, y, dtype=FLOATS)
    check_classification_targets(labels)
    estimator.classes_, classes = np.unique(labels, return_inverse=True)
    if len(estimator.classes_) < 2:
        raise ValueError("The labels hold one class; a classifier needs at least two.")
    return rows, classes


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts the most probable class. A subclass gives ``fit`` and ``_probabilities``."""

    classes_: Array

    def predict_proba(self, X: ArrayLike) -> Array:
        return self._probabilities(self._rows(X))

    def predict(self, X: ArrayLike) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels

    def _rows(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        rows: Array = validate_data(self, X, dtype=FLOATS, reset=False)
        return rows

    def _probabilities(self, rows: Array) -> Array:
        raise NotImplementedError
