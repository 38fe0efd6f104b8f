"""The efflorescence paper's indicators (its tables 1 and 2)."""

from typing import NamedTuple

import numpy as np

from wallscan.arrays import Mask


class Confusion(NamedTuple):
    """Counts of checkpoints, in the order in which the paper prints them."""

    true_positive: int
    false_negative: int
    false_positive: int
    true_negative: int

    @classmethod
    def of(cls, truth: Mask, found: Mask) -> "Confusion":
        return cls(*np.bincount(2 * ~truth + ~found, minlength=4).tolist())

    def swapped(self) -> "Confusion":
        """With sound wall as the positive class."""
        return Confusion(*reversed(self))

    @property
    def accuracy(self) -> float:
        return (self.true_positive + self.true_negative) / sum(self)

    @property
    def producers_accuracy(self) -> float:
        return _share(self.true_positive, self.true_positive + self.false_negative)

    @property
    def users_accuracy(self) -> float:
        return _share(self.true_positive, self.true_positive + self.false_positive)

    @property
    def f1(self) -> float:
        return _share(2 * self.true_positive, 2 * self.true_positive + self.false_positive + self.false_negative)

    @property
    def auc(self) -> float:
        """Under the ROC curve through this one operating point."""
        return (self.producers_accuracy + self.swapped().producers_accuracy) / 2

    @property
    def kappa(self) -> float:
        true, found = ((self.true_positive + wrong) / sum(self) for wrong in (self.false_negative, self.false_positive))
        chance = true * found + (1 - true) * (1 - found)
        return _share(self.accuracy - chance, 1 - chance)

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
        return figures | {"AUC": self.auc, "Gini": 2 * self.auc - 1, "kappa": self.kappa, "gain at 50%": self.gain()}


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
