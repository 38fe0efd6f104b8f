"""The bughole paper's experiments, on its own table of features."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from joblib import Memory

from wallscan.arrays import Array
from wallscan.features.texture import GABOR, NAMES
from wallscan.learners.committee import MEMBER_TYPES
from wallscan.learners.voting import VotingEnsemble, ranking
from wallscan.progress import say
from wallscan.training.fitting.papers.gabor import VARIABLES
from wallscan.training.reproduce.confusion import Confusion
from wallscan.training.reproduce.lshade import tuned_svm
from wallscan.training.reproduce.results import Results
from wallscan.training.reproduce.selection import Division, accumulate

PAPER_WINS = {"logistic": 0.4722, "knn": 0.2706, "svm": 0.2558}  # the other four share the last 0.0014
PAPER_TOP_SCORE = 0.008
PAPER_RESAMPLES, PAPER_TEST = 0.9114, 0.94  # with its 20 variables
CURVE = (1, 2, 3, 5, 7, 10, 15, VARIABLES, 30, 50, 75, len(NAMES))
CANDIDATES = (5, 10, VARIABLES, 30, 50, len(NAMES))  # the dimensions that each division chooses from
DRAWS = 10  # ensembles behind each of the four comparisons


@dataclass(frozen=True)
class Effort:
    """The paper's own is 10,000 rounds in each of 20 divisions, and 1,000 members."""

    rounds: int
    divisions: int
    division_rounds: int
    members: int
    evaluations: int
    stock: bool = False


class Outcome(NamedTuple):
    resamples: Array  # each member's accuracy on its own 30%
    test: Confusion


def ensemble_outcome(division: Division, variables: Array, members: int, stock: bool, seed: int) -> Outcome:
    ensemble = VotingEnsemble(members, stock, seed).fit(division.rows[:, variables], division.classes)
    found = ensemble.predict(division.test_rows[:, variables]) == 1
    accuracies = np.array([played.accuracy for played in ensemble.rounds_])
    return Outcome(accuracies, Confusion.of(division.test_classes == 1, found))


def baseline_outcome(division: Division, variables: int, evaluations: int, seed: int) -> Confusion:
    machine = tuned_svm(division.rows[:, :variables], division.classes, evaluations, seed)
    return Confusion.of(division.test_classes == 1, machine.decisions(division.test_rows[:, :variables])[:, 0] > 0)


@dataclass(frozen=True)
class Study:
    """Each result is kept in ``memory``, so that the same command resumes after a kill."""

    rows: Array
    classes: Array
    effort: Effort
    seed: int
    memory: Memory

    def ensemble(self, division: Division, variables: Array, seed: int) -> Outcome:
        cached = self.memory.cache(ensemble_outcome)
        outcome: Outcome = cached(division, variables, self.effort.members, self.effort.stock, seed)
        return outcome

    def first_division(self, results: Results) -> None:
        """Figures 3 to 7."""
        division = Division.of(self.rows, self.classes, self.seed)
        wins, scores = accumulate(division, self.effort.rounds, self.seed, self.effort.stock, self.memory)
        _winners(results, wins)
        _scores(results, scores)
        order = ranking(scores)
        say("Accuracy against dimension")
        _curve(results, [self.ensemble(division, order[:count], self.seed) for count in CURVE])
        random = np.random.default_rng(self.seed)
        sets = {
            "the selected 20": [order[:VARIABLES]] * DRAWS,
            "20 of the other 88": [random.choice(order[VARIABLES:], VARIABLES, replace=False) for _ in range(DRAWS)],
            "20 of all 108": [random.choice(len(NAMES), VARIABLES, replace=False) for _ in range(DRAWS)],
            "all 108": [np.arange(len(NAMES))] * DRAWS,
        }
        say("The four comparisons")
        outcomes = {
            name: [self.ensemble(division, variables, self.seed + draw) for draw, variables in enumerate(draws)]
            for name, draws in sets.items()
        }
        _comparisons(results, outcomes)

    def all_divisions(self, results: Results) -> None:
        """Table 1 and figures 8 and 9."""
        tests: dict[str, list[Confusion]] = {}
        selected, resamples = [], []
        for number, seed in enumerate(range(self.seed, self.seed + self.effort.divisions), 1):
            say(f"Division {number} of {self.effort.divisions}")
            division = Division.of(self.rows, self.classes, seed)
            order = ranking(accumulate(division, self.effort.division_rounds, seed, self.effort.stock, self.memory)[1])
            curve = {count: self.ensemble(division, order[:count], seed) for count in CANDIDATES}
            baseline = self.memory.cache(baseline_outcome)
            outcomes = {
                "20 variables": curve[VARIABLES].test,
                "108 variables": curve[len(NAMES)].test,
                "dimension chosen on the test part": max(curve.values(), key=lambda each: each.test.accuracy).test,
                "dimension chosen on resamples": max(curve.values(), key=lambda each: each.resamples.mean()).test,
                "L-SHADE SVM, 108": baseline(division, len(NAMES), self.effort.evaluations, seed),
                "L-SHADE SVM, 64 Gabor": baseline(division, len(GABOR), self.effort.evaluations, seed),
            }
            for name, confusion in outcomes.items():
                tests.setdefault(name, []).append(confusion)
            selected.append(order[:VARIABLES])
            resamples.append(curve[VARIABLES].resamples.mean())
        _divisions(results, tests)
        results.note(f"With 20 variables, the mean over all divisions' resamples is {np.mean(resamples):.4f}.")
        _histogram(results, np.array(selected))


def reproduce(rows: Array, classes: Array, out: Path, seed: int, effort: Effort) -> None:
    results = Results(out, "Bugholes")
    results.note(
        f"{len(rows)} rows. The first division has {effort.rounds} rounds of selection, and each of the "
        f"{effort.divisions} repeated ones {effort.division_rounds}. An ensemble has {effort.members} members. "
        + (
            "The base classifiers have scikit-learn's settings."
            if effort.stock
            else "Tree and perceptron are shortened."
        )
    )
    study = Study(rows, classes, effort, seed, Memory(out / ".cache", verbose=0))
    study.first_division(results)
    study.all_divisions(results)


def _winners(results: Results, wins: Counter[str]) -> None:
    shares = [wins[kind] / wins.total() for kind in MEMBER_TYPES]
    rows = [(kind, wins[kind], wins[kind] / wins.total(), PAPER_WINS.get(kind, "below 0.001")) for kind in MEMBER_TYPES]
    results.table("winners", "Rounds won per base classifier", ["Classifier", "Rounds", "Share", "Paper"], rows)
    with results.plot("winners", "Share of rounds won", "", "Share") as axes:
        axes.bar(list(MEMBER_TYPES), shares, label="ours")
        axes.plot(list(PAPER_WINS), list(PAPER_WINS.values()), "C1D", label="paper")


def _scores(results: Results, scores: Array) -> None:
    best = ranking(scores)[:VARIABLES]
    rows = [
        (int(variable) + 1, "Gabor" if variable < len(GABOR) else "run length", scores[variable]) for variable in best
    ]
    results.table("scores", "The 20 highest accumulated scores", ["Column", "Kind", "Score"], rows)
    results.note(f"{np.sum(best < len(GABOR))} of the 20 are Gabor features; in the paper all are.")
    with results.plot("scores", "Accumulated scores", "Column", "Mean rise in error") as axes:
        axes.scatter(np.arange(len(scores)) + 1, scores, s=12)
        axes.axvline(len(GABOR) + 0.5, color="grey", label="Gabor | run length")
        axes.axhline(PAPER_TOP_SCORE, color="C1", linestyle="--", label="the paper's highest")


def _curve(results: Results, outcomes: Sequence[Outcome]) -> None:
    resamples, test = [each.resamples.mean() for each in outcomes], [each.test.accuracy for each in outcomes]
    header = ["Variables", "Resamples", "Test part"]
    results.table("dimension", "Accuracy against dimension", header, zip(CURVE, resamples, test, strict=True))
    with results.plot("dimension", "Accuracy against dimension", "Variables", "Accuracy") as axes:
        axes.plot(CURVE, resamples, "C0o-", label="resamples")
        axes.plot(CURVE, test, "C1o-", label="test part")
        axes.scatter([VARIABLES] * 2, [PAPER_RESAMPLES, PAPER_TEST], 90, ["C0", "C1"], marker="x", label="paper")


def _comparisons(results: Results, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
    resamples = {name: np.concatenate([each.resamples for each in draws]) for name, draws in outcomes.items()}
    rows = [
        (name, each.mean(), each.std(), fmean(outcome.test.accuracy for outcome in outcomes[name]))
        for name, each in resamples.items()
    ]
    paper = ("the paper's selected 20", PAPER_RESAMPLES, None, PAPER_TEST)
    header = ["Variables", "Resamples", "Deviation", "Test part"]
    results.table("comparisons", "The four comparisons", header, [*rows, paper])
    with results.plot("comparisons", "Accuracy over resamples", "", "Accuracy") as axes:
        axes.boxplot(list(resamples.values()), tick_labels=list(resamples))
        axes.plot(1, PAPER_RESAMPLES, "D", label="the paper's mean")


def _divisions(results: Results, tests: Mapping[str, Sequence[Confusion]]) -> None:
    figures = {
        name: np.array([(test.accuracy, test.users_accuracy, test.producers_accuracy, test.f1) for test in each])
        for name, each in tests.items()
    }
    rows = [(name, *each.mean(axis=0), each[:, 0].std()) for name, each in figures.items()]
    header = ["Method", "Accuracy", "Precision", "Recall", "F1", "Deviation of accuracy"]
    results.table("divisions", "Means over the divisions' test parts", header, rows)
    results.note(
        "Choosing on the test part is the paper's protocol. Choosing on resamples is nested: it sees no test row."
    )
    with results.plot("divisions", "Accuracy over the divisions", "Accuracy", "") as axes:
        axes.boxplot([each[:, 0] for each in figures.values()], tick_labels=list(figures), orientation="horizontal")


def _histogram(results: Results, selected: Array) -> None:
    gabor = selected < len(GABOR)
    results.note(
        f"{gabor.sum()} of the {gabor.size} selections are Gabor features, and {gabor.all(axis=1).sum()} of the "
        f"{len(gabor)} divisions select nothing else; in the paper all do."
    )
    with results.plot("histogram", "How often each variable is among the 20", "Column", "Divisions") as axes:
        axes.bar(np.arange(len(NAMES)) + 1, np.bincount(selected.ravel(), minlength=len(NAMES)))
        axes.axvline(len(GABOR) + 0.5, color="grey", label="Gabor | run length")
