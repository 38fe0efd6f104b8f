"""A training view: a reduced window for the scene network, and a crop of it in full detail, as in serving."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, RgbImage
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


def augment(rgb: RgbImage, rng: Generator) -> RgbImage:
    """Vary shade, exposure, contrast, white balance, focus, noise and compression."""
    if rng.random() < 0.3:
        field = cv2.resize(rng.uniform(-1, 1, (3, 3)).astype(np.float32), rgb.shape[1::-1], None, 0, 0, cv2.INTER_CUBIC)
        shade = np.clip(0.5 + field * rng.choice([0.5, 0.5, 10, 60]), 0, 1)  # uneven light, or a cast shadow
        rgb = (rgb * (1 - rng.uniform(0, 0.5) * shade[..., None])).astype(np.uint8)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15))
    levels = 0.5 + (levels - 0.5) * rng.uniform(0.7, 1.15)
    levels = levels * np.exp(rng.normal(-0.05, 0.18) + rng.normal(0, 0.04, 3))
    rgb = cv2.LUT(rgb, np.clip(255 * levels + 0.5, 0, 255).astype(np.uint8)[:, None])
    if rng.random() < 0.08:
        rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.2:
        blurred = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.3))
        rgb = blurred if rng.random() < 0.65 else cv2.addWeighted(rgb, 1.8, blurred, -0.8, 0)
    if rng.random() < 0.2:
        grain = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * rng.uniform(1, 5)
        rgb = np.clip(rgb + grain + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.35:
        content = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1]
        rgb = np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB))
    return rgb
