"""Combine the coarse and the fine pass into one verdict and one map per defect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import BaseModel

from wallscan.arrays import Array, FloatImage, RgbImage
from wallscan.detectors.network.networks import Look
from wallscan.vocabulary import Defect

# The fine map's say on the whole view is the mean of so many of its strongest cells: about one small defect.
WITNESS_CELLS = {Defect.CRACK: 150, Defect.SPALL: 200, Defect.BUGHOLE: 12, Defect.EFFLORESCENCE: 200}

Judge = Callable[[RgbImage], Mapping[Defect, float]]  # both passes' log-odds for a view


@dataclass(frozen=True)
class Verdict:
    """Log-odds of one defect: for the whole photo, and per cell of a grid that spans it."""

    logit: float
    cells: FloatImage


class Fusion(BaseModel, frozen=True):
    """How one defect's passes are weighed; fitted on photos that the networks did not see."""

    opinion_weights: tuple[float, float, float]
    opinion_bias: float
    coarse_share: float
    cell_bias: float

    def logit(self, look: Look, defect: Defect) -> float:
        return float(opinions(look, defect) @ self.opinion_weights + self.opinion_bias)

    def verdict(self, look: Look, defect: Defect) -> Verdict:
        fine = look.fine[defect]
        coarse = cv2.resize(look.coarse.logits[defect], fine.shape[::-1])
        return Verdict(
            self.logit(look, defect),
            cv2.addWeighted(fine, 1 - self.coarse_share, coarse, self.coarse_share, self.cell_bias),
        )


def opinions(look: Look, defect: Defect) -> Array:
    """Three log-odds that the view shows the defect: the head's two and the fine network's."""
    cells = look.fine[defect].ravel()
    count = min(WITNESS_CELLS[defect], cells.size)
    return np.append(look.coarse.photo_logits[defect], np.partition(cells, -count)[-count:].mean())
