"""One round of the bughole paper: resample, fit seven base classifiers, keep the best (its steps 2 and 3)."""

import warnings
from dataclasses import dataclass

import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from wallscan.arrays import Array
from wallscan.learners.committee import Margin, Member, Neighbours, Perceptron, Probe, Quadric, Tree, mean_vote
from wallscan.learners.svm import dual_weights

FIT_SHARE = 0.7


@dataclass(frozen=True)
class Round:
    """The best base classifier of one resample, and how it did on the rows that it did not see."""

    kind: str
    member: Member
    held_out: Array  # row numbers
    votes: Array  # on those rows
    accuracy: float


def base_classifiers(fit_rows: int, seed: int, stock: bool = False) -> dict[str, BaseEstimator]:
    """With scikit-learn's settings, as in the paper.

    Unless ``stock``, the two slow ones are shortened, which makes a round six times quicker: the
    perceptron takes 12 epochs of larger steps, and the tree tries a random subset of variables per split.
    """
    quick_tree, quick_mlp = (
        ({}, {}) if stock else ({"max_features": "sqrt"}, {"max_iter": 12, "learning_rate_init": 0.01})
    )
    return {
        "svm": SVC(kernel="precomputed"),  # RBF with gamma = 1 / features, the default on z-scores
        "tree": DecisionTreeClassifier(random_state=seed, **quick_tree),
        "knn": KNeighborsClassifier(min(5, fit_rows)),
        "lda": LinearDiscriminantAnalysis(solver="lsqr"),
        "logistic": LogisticRegression(),
        "mlp": MLPClassifier(random_state=seed, **quick_mlp),
        "bayes": GaussianNB(),
    }


def play_round(rows: Array, classes: Array, seed: int, stock: bool = False) -> Round:
    """``rows`` are z-scores and ``classes`` are 0 or 1. A tie goes to any of the best."""
    random = np.random.default_rng(seed)
    fit, held_out = _resample(classes, random)
    kernel = Probe(rows[fit], rows[fit]).kernel
    probe = Probe(rows[held_out], rows)
    candidates = []
    for kind, classifier in base_classifiers(len(fit), seed, stock).items():
        with warnings.catch_warnings(), sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are limited on purpose
            warnings.filterwarnings("ignore", "Only one sample available")
            classifier.fit(kernel if kind == "svm" else rows[fit], classes[fit])
        member = freeze(classifier, fit, classes)
        votes = member.vote(probe)
        candidates.append(Round(kind, member, held_out, votes, float(np.mean((votes > 0.5) == classes[held_out]))))
    return max((candidates[int(index)] for index in random.permutation(len(candidates))), key=lambda one: one.accuracy)


def permutation_scores(played: Round, rows: Array, classes: Array, seed: int) -> Array:
    """How much the held-out error grows when each variable in turn is shuffled."""
    held = rows[played.held_out]
    variables = np.arange(rows.shape[1])
    shuffled = np.repeat(held[None], len(variables), axis=0)
    shuffled[variables, :, variables] = np.random.default_rng([seed, 1]).permuted(held, axis=0).T
    member, points = played.member, rows
    if isinstance(member, Margin):  # distances to points without a say would be most of the work
        member, points = member._replace(weights=member.weights[member.weights != 0]), rows[member.weights != 0]
    elif isinstance(member, Neighbours):
        member, points = member._replace(classes=member.classes[member.classes >= 0]), rows[member.classes >= 0]
    votes = mean_vote([member], points, shuffled.reshape(-1, len(variables))).reshape(len(variables), -1)
    scores: Array = played.accuracy - np.mean((votes > 0.5) == classes[played.held_out], axis=1)
    return scores


def freeze(classifier: BaseEstimator, fit: Array, classes: Array) -> Member:
    """The arrays of a base classifier that was fitted on the rows numbered ``fit``."""
    match classifier:
        case SVC():
            weights = np.zeros(len(classes), np.float32)
            weights[fit], bias = dual_weights(classifier, len(fit))
            return Margin(weights, np.asarray(bias, np.float32))
        case KNeighborsClassifier():
            seen = np.full(len(classes), -1, np.int8)
            seen[fit] = classes[fit]
            return Neighbours(seen, np.asarray(classifier.n_neighbors))
        case DecisionTreeClassifier():
            tree = classifier.tree_
            return Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value[:, 0, 1])
        case MLPClassifier():
            (hidden, output), (hidden_bias, output_bias) = classifier.coefs_, classifier.intercepts_
            return Perceptron(hidden, hidden_bias, output[:, 0], output_bias)
        case GaussianNB():
            mean, variance = classifier.theta_, np.maximum(classifier.var_, 1e-9)
            constant = np.log(classifier.class_prior_) - (mean**2 / variance + np.log(variance)).sum(axis=1) / 2
            return Quadric(*(term[1] - term[0] for term in (-0.5 / variance, mean / variance, constant)))
        case _:
            return Quadric(np.zeros_like(classifier.coef_[0]), classifier.coef_[0], classifier.intercept_)


def _resample(classes: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """70% of each class to fit on, and the rest. A class of one row is on both sides."""
    fit, held_out = [], []
    for label in (0, 1):
        rows = random.permutation(np.flatnonzero(classes == label))
        count = round(FIT_SHARE * len(rows))
        fit.append(rows[:count])
        held_out.append(rows[min(count, len(rows) - 1) :])
    return np.concatenate(fit), np.concatenate(held_out)
