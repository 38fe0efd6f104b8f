"""Synthetic defects and their look-alikes, painted onto real walls. Their labels are exact."""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, RgbImage
from wallscan.training.fitting.network.states import State
from wallscan.training.fitting.network.synthetic import defects, look_alikes

SCENE_SPREAD = 30  # grey levels across the view; more means a room or a street, not one wall
DARKEST_WALL, PALEST_WALL = 70, 165  # that still show a dark mark, and a white one
PITTED_SHARE = 0.06  # of plain walls; with fewer, a dense field of voids passes for a texture
BRICK_REDNESS = 1.25  # red over blue


def add_synthetic(rgb: RgbImage, states: Array, crop: tuple[slice, slice], rng: Generator) -> RgbImage:
    """The painted picture; ``states`` changes in place. What is thin or small goes where the detail network looks."""
    thumbnail = cv2.resize(rgb[::4, ::4], (8, 8), interpolation=cv2.INTER_AREA)
    red, green, blue = thumbnail.mean((0, 1))
    placed = State.SOMEWHERE not in states[::8, ::8]  # paint might cover what has no outline
    plain = placed and green > DARKEST_WALL and thumbnail[..., 1].std() < SCENE_SPREAD
    dark = plain and green < PALEST_WALL
    broad = {
        defects.paint_deposit: dark * (0.2 if red > BRICK_REDNESS * blue else 0.04),  # no real mask shows brick
        look_alikes.paint_white: (dark * 0.1 + placed * 0.04) * (State.DEFECT not in states[::8, ::8]),
        defects.paint_pitting: plain * PITTED_SHARE,
    }
    small = {
        look_alikes.paint_seam: 0.25,
        look_alikes.paint_line: 0.12,
        look_alikes.paint_spots: 0.1,
        defects.paint_voids: plain * 0.1,
        defects.paint_crack: plain * 0.12,
        defects.paint_clean_crack: plain * 0.05,
        look_alikes.paint_writing: 0.2,
    }
    canvas = rgb.astype(np.float32)
    for odds, part in ((broad, np.s_[:, :]), (small, crop)):
        for painter, chance in odds.items():
            if rng.random() < chance:
                painter(canvas[part], states[part], rng)
    return np.asarray(np.clip(canvas + 0.5, 0, 255), np.uint8)
