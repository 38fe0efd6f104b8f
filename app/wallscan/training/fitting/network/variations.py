"""More photos for the coarse head, which sees only what the encoder was run on beforehand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import ByteImage, FloatImage
from wallscan.detectors.network.views import resized, side_px
from wallscan.training.fitting.network import synthetic
from wallscan.training.fitting.network.camera import rephotograph
from wallscan.training.fitting.network.crops import source_balance
from wallscan.training.fitting.network.examples import Example, State, state_of
from wallscan.vocabulary import Defect

Painter = Callable[[FloatImage, ByteImage, Generator], None]

VIEW_SIDE_PX = 320  # the largest that costs the encoder its fewest tokens
LARGE_SIDE_PX, CLOSE_UPS = 520, 2
SCARCE_DEFECTS, SCARCE_VIEWS = (Defect.EFFLORESCENCE, Defect.BUGHOLE), 5
SECOND_VIEW_SHARE = 0.4  # of the other photos
PRESENT_PX = 60
SCENE_SPREAD = 26  # grey levels across the photo; more means a room or a street, not one wall
# Each defect, its painter and its look-alike's, and the pairs to make per training photo.
COMPOSITES: tuple[tuple[Defect, Painter, Painter, float], ...] = (
    (Defect.EFFLORESCENCE, synthetic.paint_deposit, synthetic.paint_white, 0.08),
    (Defect.CRACK, synthetic.paint_crack, synthetic.paint_line, 0.05),
    (Defect.BUGHOLE, synthetic.paint_voids, synthetic.paint_spots, 0.025),
    (Defect.CRACK, synthetic.paint_clean_crack, synthetic.paint_line, 0.035),
)


def variations(examples: Sequence[Example], seed: int) -> Iterator[Example]:
    """Close-ups of large photos, new views of photos and above all of scarce defects, and model-labelled composites."""
    for index, example in enumerate(examples):
        rng = np.random.default_rng([seed, index])
        if any(example.present.get(defect) for defect in SCARCE_DEFECTS):
            least = 0.3 if side_px(example.rgb) > 1.5 * VIEW_SIDE_PX else 0.75
            yield from (
                _retaken(_view(example, rng.uniform(least, 1.2 * least + 0.1), rng), rng) for _ in range(SCARCE_VIEWS)
            )
        elif side_px(example.rgb) > LARGE_SIDE_PX and False in example.present.values():
            yield from (_retaken(_view(example, rng.uniform(0.25, 0.5), rng), rng) for _ in range(CLOSE_UPS))
        elif rng.random() < SECOND_VIEW_SHARE:
            yield _retaken(_view(example, rng.uniform(0.8, 1), rng), rng)
    for index, (defect, real, look_alike, share) in enumerate(COMPOSITES):
        rng = np.random.default_rng([seed, len(examples), index])
        odds = source_balance(examples) * [_fitness(example, defect) for example in examples]
        for pick in rng.choice(len(odds), round(share * len(odds)), p=odds / odds.sum()) if odds.any() else ():
            wall = _view(
                examples[pick], min(1, VIEW_SIDE_PX * rng.uniform(0.9, 1.4) / side_px(examples[pick].rgb)), rng
            )
            yield from (_retaken(_painted(wall, defect, painter, rng), rng) for painter in (real, look_alike))


def _fitness(example: Example, defect: Defect) -> float:
    """How well the photo suits a composite: a close view of a wall that lacks the defect and would show it."""
    thumbnail = cv2.resize(example.rgb[::4, ::4], (8, 8), interpolation=cv2.INTER_AREA)
    red, green, blue = thumbnail.mean((0, 1))
    if thumbnail[..., 1].std() > SCENE_SPREAD or example.present.get(defect):
        return 0
    if defect is Defect.EFFLORESCENCE:  # no real mask shows brick, so favour it
        return float(green < 160) * (5 if red > 1.25 * blue else 1)
    return float(defect in example.present and green > 80)


def _view(example: Example, share: float, rng: Generator) -> Example:
    """A random square of ``share`` of the photo's side, perhaps mirrored or turned."""
    size = min(round(share * side_px(example.rgb)), *example.states.shape)
    top, left = (rng.integers(side - size + 1) for side in example.states.shape)
    turns, step = int(rng.choice([0, 0, 0, 1, 2, 3])), int(rng.choice([-1, 1]))
    rgb, states = (
        np.ascontiguousarray(np.rot90(image[top : top + size, left : left + size], turns)[:, ::step])
        for image in (example.rgb, example.states)
    )
    rgb = resized(rgb, min(1, VIEW_SIDE_PX / size))
    states = cv2.resize(states, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    present = {
        defect: there
        for defect, there in example.present.items()
        if not there or _shows(states, defect) or (share >= 0.75 and not _shows(example.states, defect))
    }
    return replace(example, rgb=rgb, states=states, present=present)


def _shows(states: ByteImage, defect: Defect) -> bool:
    return int(np.count_nonzero(state_of(states, defect) == State.DEFECT)) >= PRESENT_PX


def _painted(wall: Example, defect: Defect, painter: Painter, rng: Generator) -> Example:
    canvas, states = wall.rgb.astype(np.float32), wall.states.copy()
    painter(canvas, states, rng)
    present = wall.present | {defect: _shows(states, defect)}
    return Example(np.clip(canvas + 0.5, 0, 255).astype(np.uint8), states, present, f"made {defect}", wall.group)


def _retaken(example: Example, rng: Generator) -> Example:
    return replace(example, rgb=rephotograph(example.rgb, rng))
