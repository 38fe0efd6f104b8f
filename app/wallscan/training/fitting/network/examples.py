"""Labelled photos as the networks learn from them: one state per pixel and defect."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.random import Generator
from skimage.morphology import skeletonize

from wallscan.arrays import Array, ByteImage, FloatImage, Mask, RgbImage
from wallscan.detectors.network.scan import SCANNED
from wallscan.detectors.network.views import OVERVIEW_SIDE_PX, overview, side_px
from wallscan.training.datasets.dataset import Sample, Truth
from wallscan.training.fitting.network.proposals import propose_deposit
from wallscan.vocabulary import TASK_DEFECTS, Defect

CHANNEL = {defect: index for index, defect in enumerate(TASK_DEFECTS)}
STROKE_RADIUS_PX = 3  # sources draw cracks 1 to 20 px wide; all are redrawn at about this radius
CLOSE_UP_PX = 448
OPEN_CRACK_LEVEL = 0.6  # of the grey of the wall around it


class State(IntEnum):
    SOUND = 0
    DEFECT = 1
    UNKNOWN = 2
    UNLABELLED = 3  # nobody looked for this defect here, and most such pixels are sound


STATE_WEIGHTS = np.array([1, 1, 0, 0.05], np.float32)


@dataclass(frozen=True, eq=False)
class Example:
    """``states`` packs two bits per defect; ``present`` lacks the defects that are unknown."""

    rgb: RgbImage
    states: ByteImage
    present: dict[Defect, bool]
    source: str
    group: str


def state_of(states: ByteImage, defect: Defect) -> ByteImage:
    return (states >> 2 * CHANNEL[defect]) & 3


def mark(states: ByteImage, defect: Defect, where: Mask, state: State) -> None:
    """Set one defect's state in place."""
    shift = 2 * CHANNEL[defect]
    states[where] = states[where] & (255 ^ 3 << shift) | int(state) << shift


def targets_and_weights(states: Array) -> tuple[FloatImage, FloatImage]:
    """Unpack states into two arrays with a last axis of defects."""
    table = (np.arange(256)[:, None] >> 2 * np.arange(len(TASK_DEFECTS))) & 3
    return (table == State.DEFECT).astype(np.float32).take(states, 0), STATE_WEIGHTS[table].take(states, 0)


def example_of(sample: Sample) -> Example:
    """The photo at the size of the network's overview."""
    rgb = overview(sample.rgb())
    truths = {defect: _fitted(truth, rgb) for defect, truth in sample.truths().items()}
    if sample.present.get(Defect.EFFLORESCENCE) and Defect.EFFLORESCENCE not in truths:
        truths[Defect.EFFLORESCENCE] = propose_deposit(rgb)
    return Example(rgb, _states(rgb, truths, sample.present), dict(sample.present), sample.source, sample.group)


def close_ups_of(sample: Sample, rng: Generator) -> list[Example]:
    """Full-resolution crops of a large photo: one on each small defect that is masked, and one anywhere."""
    rgb = sample.rgb()
    if side_px(rgb) <= OVERVIEW_SIDE_PX:
        return []
    truths, close_ups = sample.truths(), []
    marked = [truths[defect].mask for defect in SCANNED if defect in truths and truths[defect].mask.any()]
    for centre in [*(rng.choice(np.argwhere(mask)) for mask in marked), rng.integers(rgb.shape[:2])]:
        window = tuple(slice(max(at - CLOSE_UP_PX // 2, 0), at + CLOSE_UP_PX // 2) for at in centre)
        inside = {defect: Truth(truth.mask[window].copy(), truth.known[window]) for defect, truth in truths.items()}
        present = {defect: False for defect, there in sample.present.items() if not there}
        present |= {defect: bool(truth.mask.any()) for defect, truth in inside.items()}
        crop = rgb[window].copy()
        close_ups.append(Example(crop, _states(crop, inside, present), present, sample.source, sample.group))
    return close_ups


def _fitted(truth: Truth, rgb: RgbImage) -> Truth:
    """Shrink a truth to the photo's size. A cell that a defect touches is marked, so that hairlines survive."""
    if truth.mask.shape == rgb.shape[:2]:
        return truth
    mask, known = (
        cv2.resize(each.view(np.uint8) * np.uint8(255), rgb.shape[1::-1], interpolation=cv2.INTER_AREA)
        for each in (truth.mask, truth.known)
    )
    return Truth(mask > 0, known > 127)


def _states(rgb: RgbImage, truths: Mapping[Defect, Truth], present: Mapping[Defect, bool]) -> ByteImage:
    states = np.zeros(rgb.shape[:2], np.uint8)
    for defect in TASK_DEFECTS:
        if defect not in truths:
            state = {False: State.SOUND, True: State.UNKNOWN, None: State.UNLABELLED}[present.get(defect)]
            if defect is Defect.CRACK and state is State.UNLABELLED:
                state = State.UNKNOWN  # damaged walls are cracked more often than not
            states |= int(state) << 2 * CHANNEL[defect]
            continue
        mask, known = truths[defect].mask, truths[defect].known
        if defect is Defect.CRACK and mask.any():
            mark(states, defect, grown(mask, 2), State.UNKNOWN)
            mask = _crack_stroke(rgb, mask)
        mark(states, defect, mask, State.DEFECT)
        mark(states, defect, ~known, State.UNKNOWN)
    for defect in truths.keys() - {Defect.BUGHOLE}:
        unlabelled = state_of(states, Defect.BUGHOLE) == State.UNLABELLED
        mark(states, Defect.BUGHOLE, truths[defect].mask & unlabelled, State.SOUND)
    return states


def grown(mask: Mask, radius_px: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)
    return cv2.dilate(mask.view(np.uint8), disc) > 0


def _crack_stroke(rgb: RgbImage, mask: Mask) -> Mask:
    """The centre line at a standard width, plus the gap itself where the crack gapes."""
    grey, outside = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (~mask).astype(np.float32)
    around = (2 * int(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3).clip(max=200).max()) + 15,) * 2
    gaping = mask & (grey * cv2.blur(outside, around) < OPEN_CRACK_LEVEL * cv2.blur(grey * outside, around))
    stroke: Mask = grown(skeletonize(mask), STROKE_RADIUS_PX) | gaping
    return stroke
