"""Choose the part of a photo that a training view shows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array
from wallscan.training.fitting.network.examples import Example
from wallscan.training.fitting.network.states import TRACED, State
from wallscan.vocabulary import TARGETS, Defect, Target

WHOLE_SHARE = 0.25
MOST_ZOOM = 1.3  # of a part; a whole photo that is smaller than the view is enlarged as far as it must be
LEAST_TRACED_ZOOM = 0.5
CLEAR_SHARE, CLEAR_TRIES = 0.6, 16  # of the views with no aim


@dataclass(frozen=True)
class Window:
    centre: Array
    axes: Array  # its two columns are the window's sides, in pixels of the photo
    whole: bool = False

    @property
    def side_px(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.axes))))

    def cut(self, image: Array, side_px: int, interpolation: int) -> Array:
        step = self.axes / side_px
        to_photo = np.column_stack([step, self.centre - 0.5 - step.sum(1) * (side_px - 1) / 2])
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, to_photo, (side_px, side_px), flags=flags, borderMode=cv2.BORDER_REFLECT)


def choose_window(example: Example, side_px: int, aim: Target | None, rng: Generator) -> Window:
    """All of the photo, a part that shows ``aim``, or with no aim, often a part that is clear of what is outlined.

    Nearly every bridge in the corpus has a spall and a deposit, so such parts are the only sound weathered concrete.
    """
    size = np.array(example.rgb.shape[1::-1], float)
    coarse = example.states[::8, ::8]
    outlined = (coarse == State.DEFECT).any((0, 1))
    if aim in example.unplaced or (example.unplaced and not outlined.any()) or rng.random() < WHOLE_SHARE:
        extent = size * rng.uniform(0.85, 1.02, 2)
        return _placed(size, np.minimum(extent, 1.5 * extent.min()), rng.uniform(0, size), rng, whole=True)
    least_zoom = max(side_px / size.min(), LEAST_TRACED_ZOOM if aim in TRACED else 0)

    def part(spot: Array) -> Window:
        zoom = np.exp(rng.uniform(np.log(least_zoom), np.log(max(MOST_ZOOM, 1.2 * least_zoom))))
        extent = side_px / zoom * np.exp(rng.normal(0, 0.07, 2))
        return _placed(size, extent, spot + rng.uniform(-0.35, 0.35, 2) * extent, rng)

    if aim is not None:
        return part(spot_on(example, aim, rng))
    patches = [at for at in np.flatnonzero(outlined) if TARGETS[at] not in TRACED]
    if not patches or rng.random() > CLEAR_SHARE:
        return part(rng.uniform(0, size))
    shown = (example.states[..., rng.choice(patches)] != State.SOUND).view(np.uint8)
    tries = [part(rng.uniform(0, size)) for _ in range(CLEAR_TRIES)]
    return min(tries, key=lambda window: (window.cut(shown, 64, cv2.INTER_NEAREST).sum(), -window.side_px))


def spot_on(example: Example, aim: Target, rng: Generator) -> Array:
    """A random ``(x, y)`` on the output, or anywhere if it is not marked."""
    marked = np.isin(example.states[::2, ::2, TARGETS.index(aim)], (State.DEFECT, State.SOMEWHERE))
    if aim is Defect.CRACK and example.to_centre_line_px is not None:
        marked = example.to_centre_line_px[::2, ::2] < 2
    return np.asarray(2 * rng.choice(np.argwhere(marked if marked.any() else ~marked))[::-1])


def _placed(size: Array, extent: Array, centre: Array, rng: Generator, whole: bool = False) -> Window:
    """Kept inside the photo, mirrored, and sometimes turned."""
    margin = np.minimum(extent, size) / 2
    tilt = rng.uniform(-0.8, 0.8) * (0.2 if whole else 1) * (rng.random() < 0.3)
    angle = rng.choice([0, 0, 0, 1, 2, 3]) * np.pi / 2 + tilt
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * (rng.choice([-1, 1]), 1)
    return Window(np.clip(centre, margin, size - margin), turn * extent[:, None], whole)
