"""Fitted learners as plain arrays. They are stored without a pickle, and predict with NumPy alone."""

from typing import NamedTuple

import numpy as np

from wallscan.arrays import Array

ROWS_PER_BLOCK = 256  # keeps a block of the distance matrix in the processor's cache


def blocks(rows: Array) -> list[Array]:
    return [rows[start : start + ROWS_PER_BLOCK] for start in range(0, len(rows), ROWS_PER_BLOCK)]


def squared_distances(rows: Array, points: Array) -> Array:
    """Of every row to every point, as ``(rows, points)``."""
    distances: Array = (-2 * rows) @ points.T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", points, points)
    return distances


def rbf(distances: Array, gamma: Array | float) -> Array:
    """The kernel of Hoang 2018, eq. 9, from squared distances; ``gamma`` is 1 / (2 sigma^2)."""
    exponent = distances * -float(gamma)
    # Denormal numbers would slow the next matrix product tenfold.
    kernel: Array = np.exp(np.maximum(exponent, -60, out=exponent), out=exponent)
    return kernel


def sigmoid(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def logit(probabilities: Array, margin: float = 1e-4) -> Array:
    bounded = np.clip(probabilities, margin, 1 - margin)
    logits: Array = np.log(bounded / (1 - bounded))
    return logits


class Scaling(NamedTuple):
    """Z-scores."""

    mean: Array
    deviation: Array

    @classmethod
    def of(cls, rows: Array) -> "Scaling":
        deviation = rows.std(axis=0)
        return cls(rows.mean(axis=0), np.where(deviation > 1e-6, deviation, 1))

    def apply(self, rows: Array) -> Array:
        scores: Array = (rows - self.mean) / self.deviation
        return scores


class KernelMachine(NamedTuple):
    """RBF machines that share their support points (Hoang 2018, eq. 14 and 17)."""

    points: Array  # (points, features)
    weights: Array  # (points, machines)
    bias: Array  # (machines,)
    gamma: Array  # ()

    def decisions(self, rows: Array) -> Array:
        kernels = (rbf(squared_distances(block, self.points), self.gamma) for block in blocks(rows))
        return np.concatenate([kernel @ self.weights + self.bias for kernel in kernels])


class Calibration(NamedTuple):
    """A logistic regression from scores to probabilities. The first class has the logit 0."""

    weights: Array  # (scores, classes - 1)
    bias: Array  # (classes - 1,)

    def probabilities(self, scores: Array) -> Array:
        logits = np.pad(scores @ self.weights + self.bias, ((0, 0), (1, 0)))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        probabilities: Array = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def probability(self, scores: Array) -> float:
        """Of the second of two classes, for one vector of scores."""
        return float(self.probabilities(scores[None])[0, 1])
