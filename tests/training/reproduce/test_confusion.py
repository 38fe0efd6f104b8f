"""Against the efflorescence paper's tables 3 to 6."""

import numpy as np
import pytest
from wallscan.training.reproduce.confusion import Confusion

SVM, LIKELIHOOD, FOREST = Confusion(272, 30, 19, 179), Confusion(271, 31, 20, 178), Confusion(264, 38, 27, 171)


@pytest.mark.parametrize(
    ("confusion", "printed"),
    [
        (SVM, (0.902, 0.880, 0.902, 0.805, 0.797, 0.774)),
        (LIKELIHOOD, (0.898, 0.875, 0.898, 0.796, 0.789, 0.771)),  # the paper's F1 is 0.874; 356/407 is 0.8747
        (FOREST, (0.870, 0.840, 0.869, 0.738, 0.731, 0.751)),  # the paper's F1 is 0.839; 342/407 is 0.8403
    ],
)
def test_the_indicators_round_to_the_papers_table_6(confusion, printed):
    figures = confusion.indicators()

    names = ("accuracy", "F1, sound wall", "AUC", "Gini", "kappa", "gain at 50%")
    assert tuple(round(figures[name], 3) for name in names) == printed


@pytest.mark.parametrize(
    ("confusion", "producers", "users"),
    [
        (SVM, (90.1, 90.4), (93.5, 85.6)),  # the paper cuts 93.47 to 93.4
        (LIKELIHOOD, (89.7, 89.9), (93.1, 85.2)),
        (FOREST, (87.4, 86.4), (90.7, 81.8)),
    ],
)
def test_the_class_figures_round_to_the_papers_tables_3_to_5(confusion, producers, users):
    figures = {name: round(100 * value, 1) for name, value in confusion.indicators().items()}

    for side, producer, user in zip(("efflorescence", "sound wall"), producers, users, strict=True):
        assert (figures[f"producer's accuracy, {side}"], figures[f"user's accuracy, {side}"]) == (producer, user)
        assert figures[f"omission error, {side}"] == round(100 - producer, 1)
        assert figures[f"commission error, {side}"] == round(100 - user, 1)


def test_checkpoints_are_counted_in_the_papers_order():
    truth, found = (np.repeat(pattern, SVM) for pattern in ([True, True, False, False], [True, False] * 2))
    assert Confusion.of(truth, found) == SVM
