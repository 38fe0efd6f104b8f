"""Draw batches of crops for the fine network, balanced over defects and sources."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator

from wallscan.arrays import Array, ByteImage, FloatImage, RgbImage
from wallscan.detectors.network.views import CONTEXT_STRIDE_PX, HEAT_STRIDE_PX
from wallscan.training.fitting.network import synthetic
from wallscan.training.fitting.network.camera import rephotograph
from wallscan.training.fitting.network.examples import Example, State, state_of
from wallscan.vocabulary import TASK_DEFECTS, Defect

CROP_PX = 160
# Shares of crops centred on each defect. Bugholes cover so few pixels that unaided they are never learned.
DEFECT_SHARES = {Defect.CRACK: 0.44, Defect.SPALL: 0.08, Defect.BUGHOLE: 0.1, Defect.EFFLORESCENCE: 0.05}
ANYWHERE_SHARE, SOUND_SHARE = 0.14, 0.19
# Shares of crops with no context, as in the full-resolution scan of a large photo.
BLIND_SHARE, BLIND_BUGHOLE_SHARE = 0.2, 0.4
SPOTS_PER_PHOTO = 64
MINING_CANDIDATES = 4


@dataclass(frozen=True)
class Crop:
    rgb: RgbImage
    states: ByteImage  # on the grid of the network's output
    tokens: FloatImage  # on the grid of its context; all zero when blind


def source_balance(examples: Sequence[Example]) -> Array:
    """Sampling odds under which a source counts by the cube root of its size."""
    sizes = Counter(example.source for example in examples)
    odds = np.array([sizes[example.source] ** (-2 / 3) for example in examples])
    return np.asarray(odds / odds.sum())


class CropSampler:
    def __init__(self, examples: Sequence[Example], tokens: Sequence[Path]) -> None:
        self._examples, self._tokens = examples, tokens
        self._spots = {defect: [_spots(example, defect) for example in examples] for defect in TASK_DEFECTS}
        members: dict[Defect | str, list[int]] = {
            defect: [index for index, found in enumerate(spots) if len(found)] for defect, spots in self._spots.items()
        }
        members["anywhere"] = sorted({index for indices in members.values() for index in indices})
        members["sound"] = [i for i, example in enumerate(examples) if example.present.get(Defect.CRACK) is False]
        shares = {"anywhere": ANYWHERE_SHARE, "sound": SOUND_SHARE} | {str(k): v for k, v in DEFECT_SHARES.items()}
        self._pools = [
            (kind, indices, source_balance([examples[i] for i in indices]))
            for kind, indices in members.items()
            if indices
        ]
        self._shares = np.array([shares[kind] for kind, _, _ in self._pools])

    def draw(self, rng: Generator) -> Crop:
        kind, indices, odds = self._pools[rng.choice(len(self._pools), p=self._shares / self._shares.sum())]
        index = indices[rng.choice(len(indices), p=odds)]
        example = self._examples[index]
        zoom = rng.uniform(1.5, 3) if rng.random() < 0.07 else np.exp(rng.uniform(-0.35, 0.3))
        if isinstance(kind, Defect):
            centre = rng.choice(self._spots[kind][index]) + rng.uniform(-0.35, 0.35, 2) * CROP_PX / zoom
        else:
            centre = _busy_spot(example.rgb, rng)
        to_photo = _placement(example.states.shape, centre, zoom, rng)
        rgb = _warp(example.rgb, to_photo, cv2.INTER_LINEAR)
        states = _warp(example.states, to_photo, cv2.INTER_NEAREST)
        blind = rng.random() < (BLIND_BUGHOLE_SHARE if kind is Defect.BUGHOLE else BLIND_SHARE)
        if not isinstance(kind, Defect) and rng.random() < 0.45:
            rgb, cracked = _paint(rgb, states, rng)
            blind = blind or (cracked and rng.random() < 0.8)  # the cached context shows the wall unpainted
        tokens = _context(np.load(self._tokens[index], mmap_mode="r").view(np.ndarray), example.states.shape, to_photo)
        return Crop(rephotograph(rgb, rng), states[::HEAT_STRIDE_PX, ::HEAT_STRIDE_PX], tokens * (not blind))


def _spots(example: Example, defect: Defect) -> Array:
    """Some ``(x, y)`` on the defect."""
    rows, columns = np.nonzero(state_of(example.states[::2, ::2], defect) == State.DEFECT)
    step = max(1, len(rows) // SPOTS_PER_PHOTO)
    return 2 * np.stack([columns[::step], rows[::step]], 1)


def _busy_spot(rgb: RgbImage, rng: Generator) -> Array:
    """The most contrasty of a few random places: joints, cables and stains, not blank paint."""
    spots = rng.integers(0, rgb.shape[1::-1], (rng.integers(1, MINING_CANDIDATES + 1), 2))
    return np.asarray(max(spots, key=lambda xy: rgb[xy[1] : xy[1] + 48 : 2, xy[0] : xy[0] + 48 : 2, 1].std()))


def _placement(shape: tuple[int, ...], centre: Array, zoom: float, rng: Generator) -> Array:
    """A 2x3 map from crop to photo: turned, mirrored and kept mostly inside the photo."""
    angle = rng.integers(4) * np.pi / 2 + (rng.uniform(-0.8, 0.8) if rng.random() < 0.3 else 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * (rng.choice([-1, 1]), 1) / zoom
    size = np.array(shape[::-1])
    margin = np.minimum(CROP_PX / 2 / zoom, size / 2)
    return np.column_stack([turn, np.clip(centre, margin, size - margin) - turn.sum(1) * (CROP_PX - 1) / 2])


def _warp(image: Array, to_photo: Array, interpolation: int) -> Array:
    size = (CROP_PX, CROP_PX)
    return cv2.warpAffine(
        image, to_photo, size, flags=interpolation | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REFLECT
    )


def _context(tokens: Array, shape: tuple[int, ...], to_photo: Array) -> FloatImage:
    """Interpolate the photo's tokens at the centre of each context cell of the crop."""
    centres = np.arange(CONTEXT_STRIDE_PX / 2 - 0.5, CROP_PX, CONTEXT_STRIDE_PX)
    xy = np.stack([*np.meshgrid(centres, centres), np.ones((len(centres),) * 2)], 2) @ to_photo.T
    size, grid = np.array(shape[::-1]), np.array(tokens.shape[1::-1])
    mirrored = size - np.abs(size - np.abs(xy + 0.5) % (2 * size))
    at = np.clip(mirrored * grid / size - 0.5, 0, grid - 1)
    low, share = at.astype(int), (at % 1).astype(np.float32)
    corners = [(np.minimum(low + step, grid - 1), np.where(step, share, 1 - share)) for step in np.ndindex(2, 2)]
    return np.asarray(sum(_widen(tokens[c[..., 1], c[..., 0]]) * w.prod(2, keepdims=True) for c, w in corners))


def _widen(halves: Array) -> FloatImage:
    return torch.from_numpy(halves).float().numpy()  # ten times faster than NumPy's conversion


def _paint(rgb: RgbImage, states: ByteImage, rng: Generator) -> tuple[RgbImage, bool]:
    canvas = rgb.astype(np.float32)
    odds = {
        synthetic.paint_line: 0.5,
        synthetic.paint_spots: 0.25,
        synthetic.paint_voids: 0.3,
        synthetic.paint_crack: 0.35,
        synthetic.paint_clean_crack: 0.25,
    }
    lit = canvas.mean() > 70  # a dark mark on a dark wall cannot be seen, so it must not be asked for
    painters = [painter for painter, chance in odds.items() if lit and rng.random() < chance]
    for painter in painters:
        painter(canvas, states, rng)
    cracked = synthetic.paint_crack in painters or synthetic.paint_clean_crack in painters
    return np.clip(canvas + 0.5, 0, 255).astype(np.uint8), cracked
