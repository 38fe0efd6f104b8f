"""Model-labelled deposit masks for photos that are only known to show efflorescence somewhere."""

import cv2
import numpy as np

from wallscan.arrays import RgbImage
from wallscan.training.datasets.dataset import Truth

BRICK_REDNESS = 1.25  # red over green, in the darker part of the photo
MORTAR_PX = 7  # white lines up to this wide are joints


def propose_deposit(rgb: RgbImage) -> Truth:
    """The darker part of the photo is sound; on brick, broad white patches are the deposit.

    On plaster and paint the whitest part is often the wall itself, so it stays unknown there.
    """
    whiteness = cv2.GaussianBlur(rgb.min(axis=2), (0, 0), 2)
    divide = cv2.threshold(whiteness, 0, 1, cv2.THRESH_OTSU)[0]
    dark = whiteness <= divide
    deposit = np.zeros_like(dark)
    if dark.any() and not dark.all() and rgb[dark, 0].mean() > BRICK_REDNESS * rgb[dark, 1].mean():
        white = whiteness > (divide + whiteness[~dark].mean()) / 2
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (MORTAR_PX, MORTAR_PX))
        deposit = cv2.morphologyEx(white.view(np.uint8), cv2.MORPH_OPEN, disc) > 0
    return Truth(deposit, deposit | (whiteness < 0.8 * divide))
