"""The bughole paper's ensemble as plain arrays. Each member votes between 0 (first class) and 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from wallscan.arrays import Array
from wallscan.learners.frozen import blocks, rbf, sigmoid, squared_distances

# A member saw 70% of the points: the chance that under 5 of the nearest 24 are its own is 1 in 10 million.
SHARED_NEIGHBOURS = 24
MARGIN_SLOPE = 2.0  # a row on an SVM's margin gets 0.88 of its vote


class Points(NamedTuple):
    """The training rows, which the SVM and nearest-neighbour members refer to."""

    rows: Array


@dataclass
class Probe:
    """Rows to judge, with the one distance matrix that all members share."""

    rows: Array
    points: Array

    @cached_property
    def distances(self) -> Array:
        return squared_distances(self.rows, self.points)

    @cached_property
    def kernel(self) -> Array:
        return rbf(self.distances, 1 / self.rows.shape[1])

    @cached_property
    def nearest(self) -> Array:
        """Each row's nearest points, the nearest first."""
        count = min(SHARED_NEIGHBOURS, len(self.points))
        near = np.argpartition(self.distances, count - 1, axis=1)[:, :count]
        return np.take_along_axis(near, np.take_along_axis(self.distances, near, 1).argsort(axis=1), 1)


class Margin(NamedTuple):
    """An RBF support vector machine."""

    weights: Array  # (points,)
    bias: Array

    def vote(self, probe: Probe) -> Array:
        return sigmoid(MARGIN_SLOPE * (probe.kernel @ self.weights + self.bias))


class Neighbours(NamedTuple):
    """k nearest neighbours."""

    classes: Array  # (points,); -1 for a point that this member did not see
    k: Array

    def vote(self, probe: Probe) -> Array:
        classes = self.classes[probe.nearest]
        asked = np.cumsum(classes >= 0, axis=1) <= self.k
        share: Array = (asked & (classes == 1)).sum(axis=1) / self.k
        return share


class Quadric(NamedTuple):
    """Logistic regression, linear discriminant analysis or Gaussian naive Bayes."""

    square: Array  # (features,)
    slope: Array
    bias: Array

    def vote(self, probe: Probe) -> Array:
        return sigmoid(np.square(probe.rows) @ self.square + probe.rows @ self.slope + self.bias)


class Perceptron(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: Array  # (features, units)
    hidden_bias: Array
    output: Array  # (units,)
    bias: Array

    def vote(self, probe: Probe) -> Array:
        return sigmoid(np.maximum(probe.rows @ self.hidden + self.hidden_bias, 0) @ self.output + self.bias)


class Tree(NamedTuple):
    """A decision tree; each array has one entry per node, and a leaf's children are -1."""

    feature: Array
    threshold: Array
    left: Array
    right: Array
    share: Array

    def vote(self, probe: Probe) -> Array:
        nodes = np.zeros(len(probe.rows), np.intp)
        while len(moving := np.flatnonzero(self.left[nodes] >= 0)):
            at = nodes[moving]
            goes_left = probe.rows[moving, self.feature[at]] <= self.threshold[at]
            nodes[moving] = np.where(goes_left, self.left[at], self.right[at])
        share: Array = self.share[nodes]
        return share


Member: TypeAlias = Margin | Neighbours | Quadric | Perceptron | Tree

MEMBER_TYPES: dict[str, type[Member]] = {
    "svm": Margin,
    "tree": Tree,
    "knn": Neighbours,
    "lda": Quadric,
    "logistic": Quadric,
    "mlp": Perceptron,
    "bayes": Quadric,
}


def mean_vote(members: Sequence[Member], points: Array, rows: Array) -> Array:
    """The members' mean vote on each row. ``points`` are the rows that they were drawn from."""
    probes = (Probe(block, points) for block in blocks(rows))
    votes: Array = np.concatenate([sum(member.vote(probe) for member in members) for probe in probes])
    return votes / len(members)
