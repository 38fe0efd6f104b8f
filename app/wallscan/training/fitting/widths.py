"""Fit the network that reads a crack's width from its profile, on synthetic profiles and on measured ones.

    python -m wallscan.training.fitting.widths PROFILES_CSV VERSION

The file has the columns `structure`, `width_px` and `grey_levels` (one a pixel, with spaces between).
"""

import csv
import io
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.ndimage import map_coordinates

from wallscan.arrays import Array
from wallscan.measure.profiles import blur_profiles
from wallscan.measure.widths import (
    ACROSS,
    MODEL_NAME,
    MODELS,
    WALL_MARGIN_PX,
    WEIGHTS_FILE,
    WIDEST_FITTED_PX,
    find_dips,
    network_inputs,
)
from wallscan.schema.manifest import DataSource, Manifest, write_model
from wallscan.vocabulary import Defect

GRID = np.linspace(-1, 1, 256, dtype=np.float32)  # profiles are made on this, in units of their extent
HIDDEN, BATCH, STEPS = 64, 512, 12000
SYNTHETIC, MEASURED = 120_000, 22_000  # profiles of each kind
COVERAGE = 0.9
PALE_SHARE = 0.15  # of cracks that are filled, and so under 60% darker than their wall
CREDIT = "Benz and Rodehorst, MVA 2021"
CARD = """# crack-width {version}

Reads a crack's width in pixels, and an uncertainty that is meant to hold 9 times in 10, from the brightness profile
across it. Every crack is measured with it, whichever model found the crack.

**Data.** {synthetic:,} synthetic profiles from three kinds of camera, and {measured} real ones whose width was read on
site ({credit}; GPL-3.0).

**Limits.** A crack that is pale inside reads too narrow, and one with dirt or a broken lip too wide. A crack that is
lighter than its wall gets no width. `docs/measuring.md` gives the measured errors.
"""


class Camera(NamedTuple):
    """A kind of camera, by the ranges of its processing."""

    share: float
    gamma: tuple[float, float]  # 2.2 blurs light, as a lens does; 1 blurs grey levels, as resizing does
    contrast: tuple[float, float]  # the tone curve's exponent
    sharpening: tuple[float, float]


# The shares and ranges balance `python -m benchmarks.widths --held-out`, `measurement` and `measurement_real`.
CAMERAS = (
    Camera(0.62, gamma=(2.2, 2.2), contrast=(1, 1.1), sharpening=(0.4, 0.9)),  # a phone
    Camera(0.23, gamma=(2.2, 2.2), contrast=(1.7, 2.5), sharpening=(0, 0.5)),  # a system camera
    Camera(0.15, gamma=(1, 1.3), contrast=(1, 1.2), sharpening=(0, 0.15)),  # a photo that was made smaller
)


@dataclass(frozen=True)
class Measured:
    """A real crack's profile, and the width that was read on site."""

    structure: str
    width_px: float
    levels: Array


def read_measured(path: Path) -> list[Measured]:
    with path.open(newline="") as file:
        return [
            Measured(row["structure"], float(row["width_px"]), np.array(row["grey_levels"].split(), float))
            for row in csv.DictReader(file)
        ]


def fit_widths(measured: Sequence[Measured], steps: int = STEPS, seed: int = 0) -> list[Array]:
    """The layers that ``true_widths`` takes."""
    torch.manual_seed(seed)
    share = min(1, steps / STEPS)
    parts = _synthetic(int(SYNTHETIC * share), seed), _augmented(measured, int(MEASURED * share), seed)
    seen, terms, widths_px = (torch.from_numpy(np.concatenate(part)).float() for part in zip(*parts, strict=True))
    linears = [torch.nn.Linear(*sides) for sides in ((seen.shape[1], HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, 4))]
    network = torch.nn.Sequential(linears[0], torch.nn.ReLU(), linears[1], torch.nn.ReLU(), linears[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for batch in torch.randint(len(seen), (steps, BATCH)):
        outputs = network(seen[batch])
        errors = ((outputs[:, 1:] * terms[batch]).sum(1) - widths_px[batch]).abs()
        # The pinball loss makes the first output the errors' quantile. Wide cracks may not drown out the fine ones.
        excess = errors.detach() - outputs[:, 0].exp()
        losses = errors + torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)
        optimiser.zero_grad()
        (losses / (1 + widths_px[batch] / 10)).mean().backward()
        optimiser.step()
        schedule.step()
    return [torch.vstack([linear.weight.T, linear.bias]).detach().numpy() for linear in linears]


def _synthetic(count: int, seed: int) -> tuple[Array, Array, Array]:
    """Dark bands with dirt, shadows and marks beside them, through cameras that blur, sharpen and add contrast."""
    rng = np.random.default_rng(seed)

    def between(low: float, high: float, chance: float = 1) -> Array:
        """A column of random values; it is 0 in all but ``chance`` of the profiles."""
        return ((rng.random(count) < chance) * rng.uniform(low, high, count)).astype(np.float32)[:, None]

    def band(centre_px: Array | float, width_px: Array) -> Array:
        return ((width_px / 2 - np.abs(x_px - centre_px)) / step_px + 0.5).clip(0, 1)  # type: ignore[no-any-return]

    def blur(profiles: Array, sigma_px: Array) -> Array:
        return blur_profiles(profiles, (sigma_px / step_px)[:, 0])

    width_px = np.exp(between(np.log(0.2), np.log(WIDEST_FITTED_PX)))
    extent_px = 1.5 * width_px + 20
    x_px, step_px = GRID * extent_px, extent_px * (GRID[1] - GRID[0])
    wall = 1 + between(-0.15, 0.15, 0.3) * np.sign(x_px)  # the two sides may be lit differently
    for grain_px in (between(0.5, 1.5), between(2, 6)):
        grain = blur(rng.standard_normal(x_px.shape, np.float32), grain_px)
        wall *= 1 + between(0, 0.18) ** 2 * grain / grain.std(1, keepdims=True)
    wall *= 1 - between(0, 0.2, 0.1) * blur(band(0, width_px + between(2, 14)), between(0.3, 2))  # dirt
    wall *= 1 - between(0.2, 0.5, 0.25) * blur(band(width_px / 2, between(3, 14)), between(0.8, 2.5))  # a shadow
    mark_px = between(1, 10)
    wall *= 1 - between(-0.4, 0.8, 0.1) * band((width_px + mark_px) / 2 + between(2.5, 8), mark_px)
    inside = np.where(rng.random((count, 1)) < PALE_SHARE, between(0.4, 0.7), between(0.03, 0.4))
    ledge = between(0, 0.35, 0.12) * band(width_px * between(-0.5, 0.5), width_px / 2)
    inside = inside + (1 - inside) * ledge
    scene = wall + (inside - wall) * blur(band(0, width_px), between(0, 0.12, 0.3) * width_px)  # with rough edges

    cameras = np.array([camera[1:] for camera in CAMERAS], np.float32)
    chosen = cameras[rng.choice(len(CAMERAS), count, p=[camera.share for camera in CAMERAS])]
    gamma, contrast, sharpening = (
        low[:, None] + between(0, 1) * (high - low)[:, None] for low, high in chosen.transpose(1, 2, 0)
    )
    lens_px = between(0.4, 1.4) + between(0, 1.6, 0.15)
    photo = blur(scene.clip(0.01) ** gamma, lens_px).clip(1e-4) ** (contrast / gamma)
    photo += sharpening * (photo - blur(photo, between(0.8, 1.6)))
    noise = blur(rng.standard_normal(x_px.shape, np.float32), between(0.4, 0.8))
    photo = photo.clip(between(0.01, 0.05)) + between(0, 0.012) * noise / noise.std(1, keepdims=True)
    return _examples(photo, extent_px[:, 0], width_px[:, 0], rng)


def _augmented(measured: Sequence[Measured], count: int, seed: int) -> tuple[Array, Array, Array]:
    """The measured profiles, a little larger or smaller. A structure counts by the root of its number of rows."""
    rng = np.random.default_rng(seed)
    _, structures, sizes = np.unique([row.structure for row in measured], return_inverse=True, return_counts=True)
    chances = sizes[structures] ** -0.5
    rows = [measured[index] for index in rng.choice(len(measured), count, p=chances / chances.sum())]
    profiles = np.array([np.interp(GRID, np.linspace(-1, 1, len(row.levels)), row.levels) for row in rows])
    profiles /= np.median(profiles, axis=1, keepdims=True)
    extent_px, width_px = np.array([((len(row.levels) - 1) / 2, row.width_px) for row in rows]).T
    zoom = rng.uniform(0.85, 1.2, count)
    grain = blur_profiles(rng.normal(0, 0.08, profiles.shape), np.full(count, 5))
    return _examples(profiles + grain, extent_px * zoom, width_px * zoom, rng)


def _examples(profiles: Array, extent_px: Array, width_px: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """Read profiles as the measuring does: softened by interpolation, centred on the dip, and out to the wall."""
    count, step_px = len(profiles), extent_px * (GRID[1] - GRID[0])
    profiles = 150 * blur_profiles(profiles, rng.gamma(6, 0.1, count) / step_px)

    def read(centre_px: Array, reach_px: Array) -> Array:
        columns = (centre_px[:, None] + ACROSS * reach_px[:, None] + extent_px[:, None]) / step_px[:, None]
        places = np.broadcast_arrays(np.arange(count)[:, None], columns)
        return np.asarray(map_coordinates(profiles, places, order=1, mode="nearest"))

    reach_px = width_px + 12
    rough = find_dips(read(np.zeros(count), reach_px), reach_px, width_px / 2 + 2)
    reach_px = rough.span_px * rng.uniform(0.85, 1.15, count) + WALL_MARGIN_PX
    centred = read(rough.centre_px + rng.normal(0, 0.15 + 0.02 * rough.span_px), reach_px)
    dips = find_dips(centred, reach_px, rough.span_px / 2 + 1)
    seen, terms = network_inputs(centred, reach_px, dips)
    return seen, terms, width_px


def publish_widths(layers: Sequence[Array], measured: int, version: str, root: Path = MODELS) -> Path:
    """Write a new version of the model folder."""
    manifest = Manifest(
        name=MODEL_NAME,
        version=version,
        tasks=[],
        defects=[Defect.CRACK],
        labels=[],
        extractor="brightness-profile",
        parameters={"samples": len(ACROSS), "hidden": HIDDEN, "coverage": COVERAGE},
        thresholds={},
        training_command=f"python -m wallscan.training.fitting.widths PROFILES_CSV {version}",
        sources=[
            DataSource(name="synthetic profiles", photos=0),
            DataSource(name="measured profiles", photos=measured, credit=CREDIT, licence="GPL-3.0"),
        ],
    )
    weights = io.BytesIO()
    np.savez(weights, *layers)
    card = CARD.format(version=version, synthetic=SYNTHETIC, measured=measured, credit=CREDIT)
    return write_model(root, manifest, {WEIGHTS_FILE: weights.getvalue()}, card)


if __name__ == "__main__":
    rows = read_measured(Path(sys.argv[1]))
    publish_widths(fit_widths(rows), len(rows), sys.argv[2])
