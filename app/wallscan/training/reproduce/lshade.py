"""The bughole paper's baseline: an SVM whose penalty and kernel width L-SHADE tunes."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
from minionpy import LSHADE

from wallscan.arrays import Array
from wallscan.learners.calibration import held_out_scores
from wallscan.learners.frozen import KernelMachine
from wallscan.learners.svm import SVM

LOG_BOUNDS = [(-1.0, 3.0), (-4.0, 0.0)]  # base 10, of the penalty and of gamma
POPULATION = 8


def tuned_svm(rows: Array, classes: Array, evaluations: int, seed: int) -> KernelMachine:
    """The search minimises the error on held-out folds of these rows."""

    def errors(population: Sequence[Sequence[float]]) -> list[float]:
        return list(Parallel()(delayed(_error)(_svm(logs), rows, classes) for logs in population))

    search = LSHADE(errors, LOG_BOUNDS, maxevals=evaluations, seed=seed, options={"population_size": POPULATION})
    return _svm(search.optimize().x).machine(rows, classes)


def _svm(logs: Sequence[float]) -> SVM:
    return SVM(penalty=10 ** logs[0], gamma=10 ** logs[1])


def _error(svm: SVM, rows: Array, classes: Array) -> float:
    decisions = held_out_scores(lambda fit, held: svm.machine(rows[fit], classes[fit]).decisions(rows[held]), classes)
    return float(np.mean((decisions[:, 0] > 0) != classes))
