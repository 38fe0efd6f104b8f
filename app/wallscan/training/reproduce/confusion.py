"""The efflorescence paper's indicators (its tables 1 and 2)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn import metrics

from wallscan.arrays import Mask


class Confusion(NamedTuple):
    """Counts of checkpoints, in the order in which the paper prints them."""

    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int

    @classmethod
    def of(cls, truth: Mask, found: Mask) -> "Confusion":
        return cls(*metrics.confusion_matrix(truth, found, labels=[True, False]).ravel().tolist())

    def swapped(self) -> "Confusion":
        """With sound wall as the positive class."""
        return Confusion(*reversed(self))

    def _score(self, metric: Callable[..., float], **options: float) -> float:
        """scikit-learn's, on the four cells weighted by their counts."""
        return float(metric([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=list(self), **options))

    @property
    def accuracy(self) -> float:
        return self._score(metrics.accuracy_score)

    @property
    def producers_accuracy(self) -> float:
        return self._score(metrics.recall_score, zero_division=0)

    @property
    def users_accuracy(self) -> float:
        return self._score(metrics.precision_score, zero_division=0)

    @property
    def f1(self) -> float:
        return self._score(metrics.f1_score, zero_division=0)

    def gain(self, share: float = 0.5) -> float:
        """The share of all efflorescence that lies in this share of the checkpoints, taking the flagged ones first."""
        flagged = (self.true_positive + self.false_positive) / sum(self)
        return float(np.interp(share, [0, flagged, 1], [0, self.producers_accuracy, 1]))

    def indicators(self) -> dict[str, float]:
        figures = {"accuracy": self.accuracy}
        for name, side in (("efflorescence", self), ("sound wall", self.swapped())):
            figures |= {
                f"producer's accuracy, {name}": side.producers_accuracy,
                f"omission error, {name}": 1 - side.producers_accuracy,
                f"user's accuracy, {name}": side.users_accuracy,
                f"commission error, {name}": 1 - side.users_accuracy,
                f"F1, {name}": side.f1,
            }
        auc = self._score(metrics.roc_auc_score)  # under the curve through this one operating point
        kappa = self._score(metrics.cohen_kappa_score)
        return figures | {"AUC": auc, "Gini": 2 * auc - 1, "kappa": kappa, "gain at 50%": self.gain()}
