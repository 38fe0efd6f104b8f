"""The efflorescence paper's workflow: one of its three classifiers, fitted to the marked pixels' colours."""

from collections.abc import Sequence

import cv2
import numpy as np

from wallscan.arrays import ByteImage, RgbImage
from wallscan.detectors.colour import MAJORITY_PX, MAX_PIXELS
from wallscan.detectors.marked.marks import lay_marks
from wallscan.features.colour import look_up
from wallscan.features.scales import resize, scaled_size
from wallscan.schema.areas import TrainingArea

PIXELS_PER_LABEL = 500


def heat_by_colour(method: str, rgb: RgbImage, areas: Sequence[TrainingArea]) -> ByteImage:
    from wallscan.learners.colour_table import fit_colour_table  # scikit-learn is slow to import

    view = resize(rgb, *scaled_size(rgb, 1, MAX_PIXELS))
    marks, random = lay_marks(areas, rgb, view), np.random.default_rng(0)
    drawn = [
        random.choice(cells, min(quota, len(cells)), replace=False)
        for cells, quota in zip(marks.cells, marks.quotas(PIXELS_PER_LABEL), strict=True)
    ]
    owners = np.repeat(np.arange(len(drawn)), [len(cells) for cells in drawn])
    table = fit_colour_table(method, view.reshape(-1, 3)[np.concatenate(drawn)], marks.deposit[owners], photo=view)
    return marks.impose(cv2.medianBlur(look_up(table, view), MAJORITY_PX))
