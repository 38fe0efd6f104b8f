"""Stand in for the inspector: draw marked squares and checkpoints from a true mask."""

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.schema.areas import TrainingArea
from wallscan.training.datasets.dataset import Truth
from wallscan.vocabulary import Label

SQUARES, SQUARE_PX, CHECKPOINTS = 10, 10, 250


def draw(truth: Truth, random: np.random.Generator) -> tuple[dict[Label, Array], dict[Label, Array]] | None:
    """Per class, the squares' top left corners and the checkpoints, as x, y. None if a class has no room."""
    classes = {Label.EFFLORESCENCE: truth.mask & truth.known, Label.INTACT: ~truth.mask & truth.known}
    square = np.ones((SQUARE_PX, SQUARE_PX), np.uint8)
    corners, checkpoints = {}, {}
    for label, mask in classes.items():
        fits = cv2.erode(mask.view(np.uint8), square, anchor=(0, 0), borderValue=0) > 0
        if fits.sum() < SQUARES or mask.sum() < SQUARES * square.size + CHECKPOINTS:
            return None
        corners[label] = _pick(fits, SQUARES, random)
        for x, y in corners[label]:
            mask[y : y + SQUARE_PX, x : x + SQUARE_PX] = False
        checkpoints[label] = _pick(mask, CHECKPOINTS, random)
    return corners, checkpoints


def _pick(mask: Mask, count: int, random: np.random.Generator) -> Array:
    chosen = random.choice(np.flatnonzero(mask), count, replace=False)
    return np.column_stack(np.unravel_index(chosen, mask.shape)[::-1])


def areas_at(corners: dict[Label, Array], scale: float = 1) -> list[TrainingArea]:
    square = SQUARE_PX * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return [
        TrainingArea.model_validate({"label": label, "polygon": (scale * (corner + square)).tolist()})
        for label, places in corners.items()
        for corner in places
    ]
