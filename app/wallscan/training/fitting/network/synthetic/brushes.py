"""Random shapes, and laying them on a float RGB image."""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, FloatImage

OVERSAMPLING = 3
STEP_PX = 3


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def noise(shape: tuple[int, ...], rng: Generator, cell_px: float, stretch: float = 1) -> FloatImage:
    """Smooth noise of about unit spread, with cells ``stretch`` times as tall as wide."""
    cells = rng.standard_normal((int(shape[0] / cell_px / stretch) + 2, int(shape[1] / cell_px) + 2), np.float32)
    return cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)


def jagged_path(shape: tuple[int, ...], rng: Generator, roughness: float, levels: int) -> Array:
    """A line across the image, bent by midpoint displacement."""
    angle = rng.uniform(0, np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * max(shape)
    centre = rng.uniform(0.25, 0.75, 2) * shape[::-1]
    points = np.stack([centre - reach * rng.uniform(0.3, 0.8), centre + reach * 0.8])
    for level in range(levels):
        steps = np.diff(points, axis=0)
        sway = rng.normal(0, roughness * min(1, 0.4 + 0.2 * level), (len(steps), 1))
        middles = points[:-1] + steps / 2 + steps[:, ::-1] * (1, -1) * sway * 0.6
        points = np.insert(points, np.arange(1, len(points)), middles, axis=0)
    return points


def wandering_path(shape: tuple[int, ...], rng: Generator) -> Array:
    """A line through the image whose heading drifts to and fro. It may end inside."""
    steps = int(max(shape) * rng.uniform(0.7, 2) / STEP_PX)
    drift = noise((1, steps), rng, log_uniform(rng, 10, 55) / STEP_PX)[0] * log_uniform(rng, 0.15, 0.5)
    headings = rng.uniform(0, np.pi) + drift
    points = STEP_PX * np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
    return np.asarray(points - points.mean(0) + rng.uniform(0.3, 0.7, 2) * shape[::-1])


def blob(shape: tuple[int, ...], rng: Generator, radius_px: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    lobes = sum(rng.normal(0, 0.3 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in (2, 3, 5))
    radii = radius_px * np.exp(lobes * rng.uniform(0.1, 1.3))
    outline: Array = rng.uniform(0.05, 0.95, 2) * shape[::-1] + (radii * [np.cos(angles), np.sin(angles)]).T
    return outline


def filled(shape: tuple[int, ...], *outlines: Array) -> FloatImage:
    canvas = np.zeros(shape, np.uint8)
    for outline in outlines:  # drawn at once, two that overlap would cancel
        cv2.fillPoly(canvas, [np.round(outline * 8).astype(np.int32)], 255, cv2.LINE_AA, shift=3)
    return canvas.astype(np.float32) / 255


def stroked(shape: tuple[int, ...], path: Array, widths_px: Array) -> FloatImage:
    canvas = np.zeros([side * OVERSAMPLING for side in shape], np.uint8)
    points = np.round(path * OVERSAMPLING + 1).astype(int).tolist()
    for start, end, width_px in zip(points, points[1:], widths_px, strict=False):
        cv2.line(canvas, start, end, 255, max(1, round(width_px * OVERSAMPLING)))
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def blend(rgb: FloatImage, opacity: FloatImage, colour: Array, rng: Generator) -> None:
    """Lay a colour over the wall, softened as by a lens."""
    soft = cv2.GaussianBlur(np.clip(opacity, 0, 1).astype(np.float32), (0, 0), rng.uniform(0.4, 1.0))
    rgb += soft[..., None] * (colour - rgb)
