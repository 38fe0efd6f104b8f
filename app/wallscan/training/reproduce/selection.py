"""The bughole paper's steps 1 to 4: divide the table, then accumulate scores over many rounds."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from joblib import Memory
from sklearn.model_selection import train_test_split

from wallscan.arrays import Array
from wallscan.learners.frozen import Scaling
from wallscan.learners.voting import CumulativeVotingSelector
from wallscan.progress import progress

TEST_SHARE = 0.1
ROUNDS_PER_BLOCK = 100  # a kill loses at most one block


@dataclass(frozen=True)
class Division:
    """Z-scores by the training part alone, and classes."""

    rows: Array
    classes: Array
    test_rows: Array
    test_classes: Array

    @classmethod
    def of(cls, rows: Array, classes: Array, seed: int, test_share: float = TEST_SHARE) -> "Division":
        train, test = train_test_split(np.arange(len(rows)), test_size=test_share, stratify=classes, random_state=seed)
        scores = Scaling.of(rows[train]).apply(rows).astype(np.float32)
        return cls(scores[train], classes[train], scores[test], classes[test])


def accumulate(division: Division, rounds: int, seed: int, stock: bool, memory: Memory) -> tuple[Counter[str], Array]:
    """The rounds that each base classifier won, and each variable's mean score."""
    wins: Counter[str] = Counter()
    total = np.zeros(division.rows.shape[1])
    starts = range(0, rounds, ROUNDS_PER_BLOCK)
    for start in progress(starts, f"Blocks of {ROUNDS_PER_BLOCK} rounds") if len(starts) > 1 else starts:
        count = min(ROUNDS_PER_BLOCK, rounds - start)
        block_seed = int(np.random.SeedSequence([seed, start]).generate_state(1)[0])
        winners, scores = memory.cache(_block)(division.rows, division.classes, count, stock, block_seed)
        wins.update(winners)
        total += count * scores
    return wins, total / rounds


def _block(rows: Array, classes: Array, rounds: int, stock: bool, seed: int) -> tuple[list[str], Array]:
    selector = CumulativeVotingSelector(rounds=rounds, stock=stock, random_state=seed).fit(rows, classes)
    return selector.winners_, selector.scores_
