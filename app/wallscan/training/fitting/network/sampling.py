"""Draw photos so that no source and no common defect crowds out the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from wallscan.training.datasets.dataset import Sample
from wallscan.vocabulary import TARGETS, Target

AIMED_SHARE = 0.5  # of the draws; the rest only balance the sources


class Sampler:
    """A source counts by the cube root of its size. A photo of many defects, which teaches more, by their number."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        sizes = Counter(sample.source for sample in samples)
        balance = np.array([sizes[sample.source] ** (-2 / 3) for sample in samples])
        pools: dict[Target | None, np.ndarray] = {
            output: balance * shown
            for output in TARGETS
            if any(shown := [bool(sample.present.get(output)) for sample in samples])
        }
        self._aims = [*pools]
        pools[None] = balance * [max(len(sample.masked), 1) ** 0.7 for sample in samples]
        self._odds = {aim: pool / pool.sum() for aim, pool in pools.items()}

    def draw(self, rng: Generator) -> tuple[int, Target | None]:
        """A photo's position, and what its view should show."""
        aim = self._aims[rng.integers(len(self._aims))] if self._aims and rng.random() < AIMED_SHARE else None
        return int(rng.choice(len(self._odds[aim]), p=self._odds[aim])), aim
