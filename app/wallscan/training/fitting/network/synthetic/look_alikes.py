"""What passes for a defect, blended as the synthetic defects are, so that the blending tells a network nothing."""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, FloatImage
from wallscan.training.fitting.network.states import State, mark
from wallscan.training.fitting.network.synthetic.brushes import (
    blend,
    blob,
    filled,
    jagged_path,
    log_uniform,
    stroked,
)
from wallscan.vocabulary import Defect

PEN_COLOURS = ((25, 25, 30), (80, 80, 85), (35, 55, 140), (170, 35, 35), (240, 240, 235), (240, 200, 60))


def paint_line(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A joint, a pencil line, a cable or a shadow's edge: straight, or hanging in one bow."""
    path = jagged_path(rgb.shape[:2], rng, roughness=rng.choice([0, 0, 0, 0.5]), levels=1)
    steps = np.linspace(0, 1, 48)
    curve = np.stack([np.polyval(np.polyfit([0, 0.5, 1], axis, 2), steps) for axis in path.T], 1)
    width_px = log_uniform(rng, 0.8, 10) if rng.random() < 0.85 else rng.uniform(20, 120)
    cover = stroked(rgb.shape[:2], curve, np.full(len(curve), width_px))
    colour = rgb * 0.05 if rng.random() < 0.7 or width_px > 10 else rng.uniform(0, 255, 3)
    blend(rgb, cover * log_uniform(rng, 0.2, 0.9 if width_px < 10 else 0.55), colour, rng)


def paint_spots(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """Flat spots of dirt or paint, and pebbles, which cast their shadow outside."""
    for _ in range(rng.integers(1, 6)):
        radius_px = log_uniform(rng, 3, 16)
        outline = blob(rgb.shape[:2], rng, radius_px)
        spot = filled(rgb.shape[:2], outline)
        if rng.random() < 0.3:
            blend(rgb, filled(rgb.shape[:2], outline + rng.normal(0, 0.15 * radius_px, 2)) * 0.4, rgb * 0.05, rng)
            blend(rgb, spot, rng.uniform(150, 240) + rng.normal(0, 10, 3), rng)
        elif rng.random() < 0.5:
            blend(rgb, cv2.GaussianBlur(spot, (0, 0), 0.4 * radius_px) * rng.uniform(0.2, 0.5), rgb * 0.05, rng)
        else:
            blend(rgb, spot * rng.uniform(0.4, 1), np.array([rng.uniform(150, 255), *rng.uniform(0, 255, 2)]), rng)
        mark(states, Defect.BUGHOLE, spot > 0.3, State.SOUND)


def paint_white(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """White that is no salt: a painted patch, sprayed strokes, glare or a patch of sunlight."""
    shape, side_px, kind = rgb.shape[:2], min(rgb.shape[:2]), rng.integers(4)
    white = rng.uniform(205, 250) + rng.normal(0, 4, 3)
    if kind == 0:
        centre, size = rng.uniform(0, 1, 2) * shape[::-1], rng.uniform(0.2, 0.9, 2) * side_px
        patch = cv2.boxPoints((tuple(centre), tuple(size), rng.normal(0, 5)))
        blend(rgb, filled(shape, patch) * rng.uniform(0.75, 1), white, rng)
    elif kind == 1:
        for _ in range(rng.integers(1, 4)):
            turns = np.linspace(0, 3, 60)[:, None] * rng.uniform(0.6, 3, 2) + rng.uniform(0, 6, 2)
            curve = (rng.uniform(0.2, 0.8, 2) + rng.uniform(0.1, 0.4, 2) * np.sin(turns)) * shape[::-1]
            blend(rgb, stroked(shape, curve, np.full(60, rng.uniform(0.01, 0.05) * side_px)) * 0.9, white, rng)
    else:
        patch = filled(shape, blob(shape, rng, rng.uniform(0.15, 0.4) * side_px))
        soft = cv2.GaussianBlur(patch, (0, 0), side_px * (0.08 if kind == 2 else 0.008))
        blend(rgb, soft * rng.uniform(0.5, 0.9), white if kind == 2 else rgb * 2, rng)


def paint_writing(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """The figures and ticks that an inspector writes beside a crack: short strokes, smooth and of one width."""
    shape, height_px = rgb.shape[:2], log_uniform(rng, 12, 130)
    start, cover = rng.uniform(0, shape[::-1]), np.zeros(shape, np.float32)
    width_px = np.clip(height_px * rng.uniform(0.03, 0.12), 1, 9)
    for letter in range(rng.integers(1, 7)):
        corners = rng.uniform(0, (0.7, 1), (rng.integers(2, 7), 2))
        for _ in range(rng.choice([0, 3, 3])):  # Chaikin's corner cutting
            cuts = np.linspace(corners[:-1], corners[1:], 5, axis=1)[:, [1, 3]].reshape(-1, 2)
            corners = np.vstack([corners[:1], cuts, corners[-1:]])
        path = start + height_px * (corners + np.array([0.8 * letter, 0]))
        cover = np.maximum(cover, stroked(shape, path, np.full(len(path), width_px)))
    blend(rgb, cover * rng.uniform(0.4, 0.95), rng.choice(PEN_COLOURS) + rng.normal(0, 8, 3), rng)


def paint_seam(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A faint outline around nothing. Some published photos keep such a trace of their own masks."""
    outline = blob(rgb.shape[:2], rng, rng.uniform(0.05, 0.3) * len(rgb))[:: rng.integers(1, 4)]
    inside = cv2.GaussianBlur(filled(rgb.shape[:2], outline), (0, 0), 0.8)[..., None]
    rgb += inside * (rng.normal(0, 1.5, 3) + (1 - inside) * rng.normal(0, 24))
