"""Synthetic cracks, voids and deposits. Each painter changes a float RGB image and its states in place."""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, FloatImage
from wallscan.training.fitting.network.states import STROKE_RADIUS_PX, State, grown, mark
from wallscan.training.fitting.network.synthetic.brushes import (
    blend,
    blob,
    filled,
    jagged_path,
    log_uniform,
    noise,
    stroked,
    wandering_path,
)
from wallscan.vocabulary import Defect

SMALLEST_VOID_PX = 8  # across; smaller ones are specks, neither marked nor held against the network


def paint_crack(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A jagged dark line: mostly a hairline, now and then a gaping one."""
    width_px = log_uniform(rng, 0.7, 4) if rng.random() < 0.85 else log_uniform(rng, 4, 60)
    path = jagged_path(rgb.shape[:2], rng, roughness=rng.uniform(0.1, 0.3), levels=7)
    widths = width_px * np.exp(np.interp(np.arange(len(path)), np.linspace(0, len(path), 24), rng.normal(0, 0.25, 24)))
    depth = log_uniform(rng, 0.2, 0.85) if width_px < 4 else rng.uniform(0.6, 0.92)
    _crack(rgb, states, path, widths, depth * (1 + 0.25 * noise(rgb.shape[:2], rng, 12)), rng)


def paint_clean_crack(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A break with clean edges and an even width, as in tile or hard render; it still wanders."""
    width_px = log_uniform(rng, 1, 6) if rng.random() < 0.6 else log_uniform(rng, 6, 64)
    if width_px > 16 or rng.random() < 0.3:  # a broad, smooth line is a pipe or graffiti
        path = jagged_path(rgb.shape[:2], rng, roughness=rng.uniform(0.12, 0.35), levels=int(rng.integers(3, 7)))
    else:
        path = wandering_path(rgb.shape[:2], rng)
    _crack(rgb, states, path, np.full(len(path), width_px), rng.uniform(0.3 if width_px < 6 else 0.6, 0.92), rng)


def _crack(
    rgb: FloatImage, states: Array, path: Array, widths_px: Array, depth: FloatImage | float, rng: Generator
) -> None:
    cover = stroked(rgb.shape[:2], path, widths_px)
    blend(rgb, cover * depth, rgb * 0.05, rng)
    line = stroked(rgb.shape[:2], path, np.ones(len(path))) > 0.2
    mark(states, Defect.CRACK, grown(line, STROKE_RADIUS_PX) | (cover > 0.5), State.DEFECT)
    mark(states, Defect.BUGHOLE, cover > 0.5, State.SOUND)


def paint_voids(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A few pits of any size."""
    for _ in range(rng.integers(1, 6)):
        radius_px = log_uniform(rng, 2, 18)
        _pits(rgb, states, [blob(rgb.shape[:2], rng, radius_px)], radius_px, rng)


def paint_pitting(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """So many pits that they become the wall's texture: up to a third of it."""
    radius_px, scatter = log_uniform(rng, 4.5, 16), rng.uniform(0.1, 0.5)
    pitch_px = radius_px * np.sqrt(np.pi / rng.uniform(0.05, 0.33))
    places = np.array([*np.ndindex(*(int(side / pitch_px) + 1 for side in rgb.shape[1::-1]))])
    centres = pitch_px * (places + 0.5 + rng.uniform(-scatter, scatter, places.shape))
    shapes = [blob((0, 0), rng, radius_px * rng.uniform(0.75, 1.25)) for _ in range(rng.integers(1, 30))]
    _pits(rgb, states, [centre + shapes[rng.integers(len(shapes))] for centre in centres], radius_px, rng)


def _pits(rgb: FloatImage, states: Array, outlines: list[Array], radius_px: float, rng: Generator) -> None:
    """Lit from one side: a shadow under one rim, a lighter floor towards the other."""
    angle = rng.uniform(0, 2 * np.pi)
    offset = np.array([np.cos(angle), np.sin(angle)]) * radius_px * rng.uniform(0.6, 1.8)
    pits, floors = (filled(rgb.shape[:2], *(outline + shift for outline in outlines)) for shift in (0, offset))
    floor_light = rng.uniform(0.4, 0.95) if rng.random() < 0.6 else 0  # none reaches a deep pit's floor
    shade = pits * (1 - floor_light * cv2.GaussianBlur(floors, (0, 0), 0.25 * radius_px))
    blend(rgb, shade * rng.uniform(0.5, 0.9), rgb * 0.05, rng)
    mark(states, Defect.BUGHOLE, pits > 0.3, State.DEFECT if 2 * radius_px >= SMALLEST_VOID_PX else State.UNKNOWN)


def paint_deposit(rgb: FloatImage, states: Array, rng: Generator) -> None:
    """A white bloom: patchy, grainy, thin at its edge, and sometimes run down in streaks."""
    shape, side_px = rgb.shape[:2], min(rgb.shape[:2])
    streak = rng.choice([1, 1, 4, 10])
    field = noise(shape, rng, side_px / 2.5) + sum(
        weight * noise(shape, rng, side_px / cells, streak) for cells, weight in ((8, 0.6), (20, 0.4), (50, 0.25))
    )
    grey = rgb.mean(axis=2)
    relief = grey - cv2.GaussianBlur(grey, (0, 0), 6)  # salt follows the wall's own texture
    field += rng.uniform(0.1, 0.5) * relief / (relief.std() + 1) + rng.uniform(0.05, 0.3) * noise(shape, rng, 2)
    thickness = np.clip((field - np.quantile(field, rng.uniform(0.55, 0.93))) * log_uniform(rng, 0.6, 2.5), 0, 1)
    thickness *= np.clip(1 + rng.uniform(0.05, 0.3) * noise(shape, rng, rng.uniform(1.5, 4)), 0, 1)
    white = rng.uniform(215, 255) + rng.normal(0, 3, 3) + rng.uniform(0.3, 0.9) * relief[..., None]
    blend(rgb, thickness * rng.uniform(0.7, 1), white, rng)
    spread = cv2.GaussianBlur(thickness, (0, 0), 2)
    mark(states, Defect.EFFLORESCENCE, spread > 0.03, State.UNKNOWN)
    mark(states, Defect.EFFLORESCENCE, spread > 0.15, State.DEFECT)
