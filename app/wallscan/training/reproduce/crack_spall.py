"""The experiments of Hoang 2018: six classifiers on repeated 90/10 splits of 200 x 200 patches."""

import warnings
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed, parallel_config
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import recall_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from wallscan.arrays import Array
from wallscan.detectors.steerable import LABELS, grey_pyramid, window_features
from wallscan.errors import BadDatasetError
from wallscan.features.steerable import steerable_response
from wallscan.learners.svm import LSSVM, SVM, majority
from wallscan.progress import progress, say
from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.papers.steerable import R, grid_search
from wallscan.training.reproduce.results import Results
from wallscan.training.reproduce.selection import Division

RADII = (1.0, 1.5, 2.0, 2.5, 3.0)
PHOTOS_PER_CLASS = 100
MIN_PHOTOS_PER_CLASS = 10
MACHINES = {"LSSVM": LSSVM, "SVM": SVM}
# Its table 1, in per cent: the five classes in the order of LABELS, their mean, and its deviation over the splits.
PAPER = {
    "LSSVM": (85.33, 83.00, 90.00, 78.33, 89.00, 85.13, 5.89),
    "SVM": (79.00, 75.67, 94.67, 84.33, 88.00, 84.33, 5.28),
    "neural net": (79.33, 77.33, 63.67, 69.33, 81.33, 74.20, 6.75),
    "tree": (67.00, 68.67, 62.67, 55.33, 57.67, 62.27, 5.80),
    "LDA": (74.33, 74.67, 53.00, 31.33, 74.67, 61.60, 6.53),
    "naive Bayes": (73.00, 72.67, 54.67, 26.00, 72.33, 59.73, 5.63),
}
# Its table 2; it prints every other pair as 0.00000.
PAPER_P_VALUES = {
    ("LSSVM", "SVM"): 0.60134,
    ("LSSVM", "neural net"): 0.00001,
    ("SVM", "neural net"): 0.00002,
    ("tree", "LDA"): 0.06728,
    ("tree", "naive Bayes"): 0.00444,
    ("LDA", "naive Bayes"): 0.02230,
}


def patch_features(sample: Sample) -> Array:
    """Of the photo's middle window at a short side of 200, as ``(RADII, 40)``."""
    grey = grey_pyramid(sample.rgb())[0]
    grids = [window_features(steerable_response(grey, r)) for r in RADII]
    return np.array([grid[grid.shape[0] // 2, grid.shape[1] // 2] for grid in grids])


def class_accuracies(name: str, features: Array, classes: Array, seed: int) -> Array:
    """One split's accuracy per class, in per cent (eq. 18). The grid search sees only the training part."""
    split = Division.of(features, classes, seed)
    if name in MACHINES:
        with parallel_config("sequential"):
            machine = grid_search(MACHINES[name], split.rows, split.classes).machine(split.rows, split.classes)
        answers = majority(machine.decisions(split.test_rows), len(LABELS))
    else:
        classifier = {
            "neural net": MLPClassifier((35,), solver="lbfgs", max_iter=3000, random_state=seed),
            "tree": OneVsOneClassifier(DecisionTreeClassifier(min_samples_leaf=2, random_state=seed), n_jobs=1),
            "LDA": OneVsOneClassifier(LinearDiscriminantAnalysis(), n_jobs=1),
            "naive Bayes": OneVsOneClassifier(GaussianNB(), n_jobs=1),
        }[name]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the paper caps the epochs too
            answers = classifier.fit(split.rows, split.classes).predict(split.test_rows)
    accuracies: Array = 100 * recall_score(split.test_classes, answers, average=None)
    return accuracies


def reproduce(samples: Sequence[Sample], out: Path, seed: int, splits: int) -> None:
    chosen = _equal_classes(samples, seed)
    features = np.array(Parallel()(delayed(patch_features)(sample) for sample in progress(chosen, "Photos")))
    classes = np.repeat(np.arange(len(LABELS)), len(chosen) // len(LABELS))
    accuracies = {}
    for name, r in dict.fromkeys([*((name, R) for name in PAPER), *((name, r) for name in MACHINES for r in RADII)]):
        say(f"{name}, r = {r}")
        rows = features[:, RADII.index(r)]
        calls = (delayed(class_accuracies)(name, rows, classes, seed + split) for split in range(splits))
        accuracies[name, r] = np.array(Parallel()(calls))

    results = Results(out, "Cracks and spalls")
    results.note(
        f"{len(chosen) // len(LABELS)} photos per class, {splits} random splits of 90/10. Figures are per cent."
    )
    _compare(results, {name: accuracies[name, R] for name in PAPER})
    sweep = {name: [accuracies[name, r].mean() for r in RADII] for name in MACHINES}
    results.table(
        "r", "The sweep of r (the paper's best is 2)", ["r", *sweep], zip(RADII, *sweep.values(), strict=True)
    )
    with results.plot("r", "The sweep of r", "r", "Overall accuracy, %") as axes:
        for name, means in sweep.items():
            axes.plot(RADII, means, "o-", label=name)
        axes.axvline(R, color="grey", linestyle="--", label="the paper's best")


def _equal_classes(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """As many photos of each class, in the order of LABELS."""
    shuffled = [samples[index] for index in np.random.default_rng(seed).permutation(len(samples))]
    by_class = {label: [sample for sample in shuffled if sample.label is label] for label in LABELS}
    if scarce := [f"{label} has {len(each)}" for label, each in by_class.items() if len(each) < MIN_PHOTOS_PER_CLASS]:
        raise BadDatasetError(f"Each of the five classes needs {MIN_PHOTOS_PER_CLASS} photos: {', '.join(scarce)}.")
    count = min(PHOTOS_PER_CLASS, *map(len, by_class.values()))
    return [sample for each in by_class.values() for sample in each[:count]]


def _compare(results: Results, accuracies: dict[str, Array]) -> None:
    overall = {name: each.mean(axis=1) for name, each in accuracies.items()}
    rows = []
    for name, each in accuracies.items():
        rows += [
            (name, "ours", *each.mean(axis=0), each.mean(), overall[name].std(ddof=1)),
            (name, "paper", *PAPER[name]),
        ]
    results.table("accuracy", "Accuracy per class", ["Classifier", "Source", *LABELS, "overall", "deviation"], rows)
    with results.plot("accuracy", "Overall accuracy over the splits", "", "%") as axes:
        axes.boxplot(list(overall.values()), tick_labels=list(overall))
        axes.plot(range(1, len(PAPER) + 1), [row[-2] for row in PAPER.values()], "D", label="the paper's mean")
    tests = []
    for first, second in combinations(PAPER, 2):
        differences = np.round(overall[first] - overall[second], 6)  # so that equal differences tie
        p_value = float(stats.wilcoxon(differences).pvalue) if differences.any() else 1.0
        tests.append((first, second, p_value, PAPER_P_VALUES.get((first, second), "below 0.00001")))
    results.table("wilcoxon", "Wilcoxon signed-rank tests", ["First", "Second", "p, ours", "p, paper"], tests)
