"""A training view: a reduced window for the scene network, and a crop of it in full detail, as in serving."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, RgbImage
from wallscan.training.fitting.network.camera import augment
from wallscan.training.fitting.network.examples import Example
from wallscan.training.fitting.network.states import STROKE_RADIUS_PX, TRACED_CHANNELS, State, mark
from wallscan.training.fitting.network.synthetic import add_synthetic
from wallscan.training.fitting.network.windows import Window, choose_window
from wallscan.vocabulary import TARGETS, Defect, Target

SIDES_PX = (224, 336, 448)  # of the scene view; these suit every encoder
CROP_PX = 224
MOST_SHRINK = 4  # how much coarser than the crop the scene view can be, as on a large photo
LEAST_VISIBLE_ZOOM = 0.6  # below it, a hairline or a void may have vanished
AIMED_CROP_SHARE = 0.7


class View(NamedTuple):
    """States are at half the size of their picture."""

    scene_rgb: RgbImage
    scene_states: Array
    crop_rgb: RgbImage
    crop_states: Array  # of the traced defects alone
    crop_place: Array  # a 2 x 3 map from the crop to the scene view, both spanning -1 to 1


def draw_view(example: Example, side_px: int, aim: Target | None, rng: Generator) -> View:
    window = choose_window(example, side_px, aim, rng)
    full_px = side_px * int(np.clip(round(window.side_px / side_px), 1, MOST_SHRINK))
    zoom = full_px / window.side_px
    source = example.rgb if zoom > LEAST_VISIBLE_ZOOM else cv2.GaussianBlur(example.rgb, (0, 0), 0.4 / zoom)
    rgb, states = window.cut(source, full_px, cv2.INTER_LINEAR), _states_in(window, example, full_px)
    x, y = _crop_corner(states, rng)
    crop = np.s_[y : y + CROP_PX, x : x + CROP_PX]
    rgb = augment(add_synthetic(rgb, states, crop, rng), rng)
    stride, share = 2 * full_px // side_px, CROP_PX / full_px
    return View(
        cv2.resize(rgb, (side_px, side_px), interpolation=cv2.INTER_AREA),
        states[stride // 2 :: stride, stride // 2 :: stride].copy(),
        rgb[crop].copy(),
        states[crop][::2, ::2, TRACED_CHANNELS],
        np.column_stack([share * np.eye(2), 2 * np.array([x, y]) / full_px + share - 1]).astype(np.float32),
    )


def _states_in(window: Window, example: Example, full_px: int) -> Array:
    states, zoom = window.cut(example.states, full_px, cv2.INTER_NEAREST), full_px / window.side_px
    if example.to_centre_line_px is not None:
        distances_px = zoom * window.cut(example.to_centre_line_px, full_px, cv2.INTER_LINEAR)
        mark(states, Defect.CRACK, distances_px < STROKE_RADIUS_PX + 1.5, State.UNKNOWN)
        mark(states, Defect.CRACK, distances_px < STROKE_RADIUS_PX, State.DEFECT)
    doubtful = [] if window.whole else [TARGETS.index(output) for output in example.unplaced]
    for channel in doubtful + TRACED_CHANNELS * (zoom < LEAST_VISIBLE_ZOOM):
        plane = states[..., channel]
        plane[(plane == State.DEFECT) | (plane == State.SOMEWHERE)] = State.UNKNOWN
    return states


def _crop_corner(states: Array, rng: Generator) -> list[int]:
    marked = np.argwhere((states[::4, ::4, TRACED_CHANNELS] == State.DEFECT).any(2))
    aimed = len(marked) and rng.random() < AIMED_CROP_SHARE
    centre = 4 * rng.choice(marked)[::-1] if aimed else rng.uniform(0, len(states), 2)
    return [int(at) for at in np.clip(centre - rng.uniform(0.15, 0.85, 2) * CROP_PX, 0, len(states) - CROP_PX)]
