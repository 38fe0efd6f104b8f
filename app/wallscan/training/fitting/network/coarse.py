"""The coarse head: what each token of the frozen encoder says about each defect."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from wallscan.arrays import Array
from wallscan.training.fitting.network.crops import source_balance
from wallscan.training.fitting.network.descent import Schedule, descend, mask_loss
from wallscan.training.fitting.network.examples import Example, targets_and_weights
from wallscan.training.fitting.network.tokens import TOKEN_CHANNELS
from wallscan.vocabulary import TASK_DEFECTS

BATCH = 16
WIDTH = 96
CELLS = 2  # logits per token and side
POOLED_CELLS = 12
# How far an unknown defect counts as absent: when nobody looked for it, and when its mask is empty.
# Without the second, the head learns that the one source with deposits always has them.
UNLABELLED_WEIGHT, UNMARKED_WEIGHT = np.array([0, 0.03, 0.03, 0.1]), np.array([0.1, 0.4, 0.08, 0.2])


class CoarseHead(nn.Module):
    """Tokens ``(1, R, C, 1152)`` to mask logits ``(1, 2R, 2C, 4)`` and photo logits ``(1, 2, 4)``.

    One photo logit pools the strongest mask logits, which lets photos that have only a label teach
    the masks. The other pools a channel of its own, free of the masks' loose outlines.
    """

    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Linear(TOKEN_CHANNELS, WIDTH)
        self.scene = nn.Linear(WIDTH, WIDTH)
        self.narrow = nn.Linear(WIDTH, WIDTH // 2)
        self.neighbours = nn.Conv2d(WIDTH // 2, WIDTH, 3, padding=1)
        self.masks = nn.Linear(WIDTH, CELLS * CELLS * len(TASK_DEFECTS))
        self.votes = nn.Linear(WIDTH, len(TASK_DEFECTS))
        self.masks.bias = nn.Parameter(torch.full_like(self.masks.bias, -3.0))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        x = functional.gelu(self.read(tokens))
        around = self.neighbours(self.narrow(x).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        scene = functional.dropout(self.scene(x.mean((1, 2), keepdim=True)), 0.3, self.training)
        x = x + functional.gelu(around + scene)
        masks = functional.pixel_shuffle(self.masks(x).permute(0, 3, 1, 2), CELLS).permute(0, 2, 3, 1)
        strongest = masks.flatten(1, 2).topk(POOLED_CELLS, 1).values.mean(1)
        votes = self.votes(x).flatten(1, 2)
        return masks, torch.stack([strongest, (votes * (votes / 2).softmax(1)).sum(1)], 1)


@dataclass(frozen=True)
class Lesson:
    """An example on the head's grid."""

    tokens: Path
    targets: Tensor
    weights: Tensor
    present: Tensor
    certainty: Tensor


def lesson_of(example: Example, tokens: Path) -> Lesson:
    rows, columns = np.load(tokens, mmap_mode="r").shape[:2]
    size = (CELLS * columns, CELLS * rows)
    states = cv2.resize(example.states, (3 * size[0], 3 * size[1]), interpolation=cv2.INTER_NEAREST_EXACT)
    targets, weights = (cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in targets_and_weights(states))
    targets = np.minimum(targets * (2.5, 1, 3, 1), 1)  # cracks and bugholes never fill a cell
    unmarked = (targets.max((0, 1)) == 0) & (weights.mean((0, 1)) > 0.5)
    stated = [defect in example.present for defect in TASK_DEFECTS]
    return Lesson(
        tokens,
        torch.from_numpy(targets).float(),
        torch.from_numpy(weights),
        torch.tensor([float(example.present.get(defect, False)) for defect in TASK_DEFECTS]),
        torch.from_numpy(np.where(stated, 1, np.where(unmarked, UNMARKED_WEIGHT, UNLABELLED_WEIGHT))).float(),
    )


def lesson_odds(examples: Sequence[Example]) -> Array:
    """Half the draws balance the sources; the rest go to photos that show, or rule out, each defect."""
    balance = source_balance(examples)
    pools = [
        balance * [e.present.get(defect) is there for e in examples]
        for defect in TASK_DEFECTS
        for there in (True, False)
    ]
    odds = len(pools) * balance + sum(pool / pool.sum() for pool in pools if pool.any())
    return np.asarray(odds / odds.sum())


def train_coarse(
    head: CoarseHead, lessons: Sequence[Lesson], odds: Array, schedule: Schedule, checkpoint: Path
) -> None:
    def loss_of(rng: Generator) -> Tensor:
        batch = [lessons[index] for index in rng.choice(len(lessons), BATCH, p=odds)]
        masks, photos = zip(*(head(_thinned(lesson.tokens)[None]) for lesson in batch), strict=True)
        pixels = mask_loss(
            torch.cat([mask.flatten(0, 2) for mask in masks]),
            torch.cat([lesson.targets.flatten(0, 1) for lesson in batch]),
            torch.cat([lesson.weights.flatten(0, 1) for lesson in batch]),
        )
        present = torch.stack([lesson.present for lesson in batch])[:, None].expand(-1, 2, -1)
        certainty = torch.stack([lesson.certainty for lesson in batch])[:, None]
        labels = functional.binary_cross_entropy_with_logits(torch.cat(photos), 0.01 + 0.98 * present, certainty)
        return pixels.mean() + 1.5 * labels

    descend(head, loss_of, schedule, checkpoint)


def _thinned(tokens: Path) -> Tensor:
    """Drop whole channels, so that no few features decide."""
    return (
        torch.from_numpy(np.load(tokens, mmap_mode="c"))
        .float()
        .mul_(functional.dropout(torch.ones(TOKEN_CHANNELS), 0.3))
    )
