"""Model-labelled defects, and their look-alikes, painted onto real walls.

Each painter changes a float RGB image and its states in place. Every defect has a look-alike that
is blended the same way, so that the blending itself tells the network nothing.
"""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import Array, ByteImage, FloatImage
from wallscan.training.fitting.network.examples import STROKE_RADIUS_PX, State, grown, mark
from wallscan.vocabulary import Defect

OVERSAMPLING = 3
STEP_PX = 3
SMALLEST_VOID_PX = 8  # across; smaller ones are specks, neither marked nor held against the network


def paint_crack(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """A jagged dark line: mostly a hairline, now and then a gaping one."""
    width_px = _log_uniform(rng, 0.7, 4) if rng.random() < 0.85 else _log_uniform(rng, 4, 60)
    path = _path(states.shape, rng, roughness=rng.uniform(0.1, 0.3), levels=7)
    widths = width_px * np.exp(np.interp(np.arange(len(path)), np.linspace(0, len(path), 24), rng.normal(0, 0.25, 24)))
    depth = _log_uniform(rng, 0.2, 0.85) if width_px < 4 else rng.uniform(0.6, 0.92)
    _crack(rgb, states, path, widths, depth * (1 + 0.25 * _noise(states.shape, rng, 12)), rng)


def paint_clean_crack(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """A break with clean edges and an even width, as in tile or hard render; it still wanders."""
    width_px = _log_uniform(rng, 1, 6) if rng.random() < 0.6 else _log_uniform(rng, 6, 64)
    if width_px > 16 or rng.random() < 0.3:  # a broad, smooth line is a pipe or graffiti
        path = _path(states.shape, rng, roughness=rng.uniform(0.12, 0.35), levels=int(rng.integers(3, 7)))
    else:
        path = _wandering_path(states.shape, rng)
    _crack(rgb, states, path, np.full(len(path), width_px), rng.uniform(0.3 if width_px < 6 else 0.6, 0.92), rng)


def _crack(
    rgb: FloatImage, states: ByteImage, path: Array, widths_px: Array, depth: FloatImage | float, rng: Generator
) -> None:
    cover = _stroke(states.shape, path, widths_px)
    _blend(rgb, cover * depth, rgb * 0.05, rng)
    line = _stroke(states.shape, path, np.ones(len(path))) > 0.2
    mark(states, Defect.CRACK, grown(line, STROKE_RADIUS_PX) | (cover > 0.5), State.DEFECT)
    mark(states, Defect.BUGHOLE, cover > 0.5, State.SOUND)


def paint_line(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """A joint, a pencil line, a cable or a shadow's edge: straight, or hanging in one bow."""
    path = _path(states.shape, rng, roughness=rng.choice([0, 0, 0, 0.5]), levels=1)
    steps = np.linspace(0, 1, 48)
    curve = np.stack([np.polyval(np.polyfit([0, 0.5, 1], axis, 2), steps) for axis in path.T], 1)
    width_px = _log_uniform(rng, 0.8, 10) if rng.random() < 0.85 else rng.uniform(20, 120)
    cover = _stroke(states.shape, curve, np.full(len(curve), width_px))
    colour = rgb * 0.05 if rng.random() < 0.7 or width_px > 10 else rng.uniform(0, 255, 3)
    _blend(rgb, cover * _log_uniform(rng, 0.2, 0.9 if width_px < 10 else 0.55), colour, rng)


def paint_voids(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """Pits lit from one side: a shadow under one rim, a lighter floor towards the other."""
    light = rng.normal(size=2)
    light /= np.linalg.norm(light)
    for _ in range(rng.integers(1, 6)):
        radius_px = _log_uniform(rng, 2, 18)
        outline = _blob(states.shape, rng, radius_px)
        pit = _fill(states.shape, outline)
        floor = _fill(states.shape, outline + light * radius_px * rng.uniform(0.6, 1.8))
        floor_light = rng.uniform(0.4, 0.95) if rng.random() < 0.7 else 0  # none reaches a deep pit's floor
        shade = pit * (1 - floor_light * cv2.GaussianBlur(floor, (0, 0), 0.25 * radius_px))
        _blend(rgb, shade * rng.uniform(0.5, 0.9), rgb * 0.05, rng)
        large = 2 * radius_px >= SMALLEST_VOID_PX
        mark(states, Defect.BUGHOLE, pit > 0.3, State.DEFECT if large else State.UNKNOWN)


def paint_spots(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """Flat spots of dirt or paint, and pebbles, which cast their shadow outside."""
    for _ in range(rng.integers(1, 6)):
        radius_px = _log_uniform(rng, 3, 16)
        outline = _blob(states.shape, rng, radius_px)
        spot = _fill(states.shape, outline)
        if rng.random() < 0.3:
            _blend(rgb, _fill(states.shape, outline + rng.normal(0, 0.15 * radius_px, 2)) * 0.4, rgb * 0.05, rng)
            _blend(rgb, spot, rng.uniform(150, 240) + rng.normal(0, 10, 3), rng)
        elif rng.random() < 0.5:
            _blend(rgb, cv2.GaussianBlur(spot, (0, 0), 0.4 * radius_px) * rng.uniform(0.2, 0.5), rgb * 0.05, rng)
        else:
            _blend(rgb, spot * rng.uniform(0.4, 1), np.array([rng.uniform(150, 255), *rng.uniform(0, 255, 2)]), rng)
        mark(states, Defect.BUGHOLE, spot > 0.3, State.SOUND)


def paint_deposit(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """A white bloom: patchy, grainy, thin at its edge, and sometimes run down in streaks."""
    shape, side_px = states.shape, min(states.shape)
    streak = rng.choice([1, 1, 4, 10])
    field = _noise(shape, rng, side_px / 2.5) + sum(
        weight * _noise(shape, rng, side_px / cells, streak) for cells, weight in ((8, 0.6), (20, 0.4), (50, 0.25))
    )
    grey = rgb.mean(axis=2)
    relief = grey - cv2.GaussianBlur(grey, (0, 0), 6)  # salt follows the wall's own texture
    field += rng.uniform(0.1, 0.5) * relief / (relief.std() + 1) + rng.uniform(0.05, 0.3) * _noise(shape, rng, 2)
    thickness = np.clip((field - np.quantile(field, rng.uniform(0.55, 0.93))) * _log_uniform(rng, 0.6, 2.5), 0, 1)
    thickness *= np.clip(1 + rng.uniform(0.05, 0.3) * _noise(shape, rng, rng.uniform(1.5, 4)), 0, 1)
    white = rng.uniform(215, 255) + rng.normal(0, 3, 3) + rng.uniform(0.3, 0.9) * relief[..., None]
    _blend(rgb, thickness * rng.uniform(0.7, 1), white, rng)
    spread = cv2.GaussianBlur(thickness, (0, 0), 2)
    mark(states, Defect.EFFLORESCENCE, spread > 0.03, State.UNKNOWN)
    mark(states, Defect.EFFLORESCENCE, spread > 0.15, State.DEFECT)


def paint_white(rgb: FloatImage, states: ByteImage, rng: Generator) -> None:
    """White that is no salt: a painted patch, sprayed strokes, glare or a patch of sunlight."""
    shape, side_px, kind = states.shape, min(states.shape), rng.integers(4)
    white = rng.uniform(205, 250) + rng.normal(0, 4, 3)
    if kind == 0:
        centre, size = rng.uniform(0, 1, 2) * shape[::-1], rng.uniform(0.2, 0.9, 2) * side_px
        patch = cv2.boxPoints((tuple(centre), tuple(size), rng.normal(0, 5)))
        _blend(rgb, _fill(shape, patch) * rng.uniform(0.75, 1), white, rng)
    elif kind == 1:
        for _ in range(rng.integers(1, 4)):
            turns = np.linspace(0, 3, 60)[:, None] * rng.uniform(0.6, 3, 2) + rng.uniform(0, 6, 2)
            curve = (rng.uniform(0.2, 0.8, 2) + rng.uniform(0.1, 0.4, 2) * np.sin(turns)) * shape[::-1]
            _blend(rgb, _stroke(shape, curve, np.full(60, rng.uniform(0.01, 0.05) * side_px)) * 0.9, white, rng)
    else:
        patch = _fill(shape, _blob(shape, rng, rng.uniform(0.15, 0.4) * side_px))
        soft = cv2.GaussianBlur(patch, (0, 0), side_px * (0.08 if kind == 2 else 0.008))
        _blend(rgb, soft * rng.uniform(0.5, 0.9), white if kind == 2 else rgb * 2, rng)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _noise(shape: tuple[int, ...], rng: Generator, cell_px: float, stretch: float = 1) -> FloatImage:
    """Smooth noise of about unit spread, with cells ``stretch`` times as tall as wide."""
    cells = rng.standard_normal((int(shape[0] / cell_px / stretch) + 2, int(shape[1] / cell_px) + 2), np.float32)
    return cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _path(shape: tuple[int, ...], rng: Generator, roughness: float, levels: int) -> Array:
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


def _wandering_path(shape: tuple[int, ...], rng: Generator) -> Array:
    """A line through the image whose heading drifts to and fro. It may end inside."""
    steps = int(max(shape) * rng.uniform(0.7, 2) / STEP_PX)
    drift = _noise((1, steps), rng, _log_uniform(rng, 10, 55) / STEP_PX)[0] * _log_uniform(rng, 0.15, 0.5)
    headings = rng.uniform(0, np.pi) + drift
    points = STEP_PX * np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
    return np.asarray(points - points.mean(0) + rng.uniform(0.3, 0.7, 2) * shape[::-1])


def _blob(shape: tuple[int, ...], rng: Generator, radius_px: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    lobes = sum(rng.normal(0, 0.3 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in (2, 3, 5))
    radii = radius_px * np.exp(lobes * rng.uniform(0.1, 1.3))
    outline: Array = rng.uniform(0.05, 0.95, 2) * shape[::-1] + (radii * [np.cos(angles), np.sin(angles)]).T
    return outline


def _fill(shape: tuple[int, ...], outline: Array) -> FloatImage:
    canvas = np.zeros(shape, np.uint8)
    cv2.fillPoly(canvas, [np.round(outline * 8).astype(np.int32)], 255, cv2.LINE_AA, shift=3)
    return canvas.astype(np.float32) / 255


def _stroke(shape: tuple[int, ...], path: Array, widths_px: Array) -> FloatImage:
    canvas = np.zeros([side * OVERSAMPLING for side in shape], np.uint8)
    points = np.round(path * OVERSAMPLING + 1).astype(int).tolist()
    for start, end, width_px in zip(points, points[1:], widths_px, strict=False):
        cv2.line(canvas, start, end, 255, max(1, round(width_px * OVERSAMPLING)))
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _blend(rgb: FloatImage, opacity: FloatImage, colour: Array, rng: Generator) -> None:
    """Lay a colour over the wall, softened as by a lens."""
    soft = cv2.GaussianBlur(np.clip(opacity, 0, 1).astype(np.float32), (0, 0), rng.uniform(0.4, 1.0))
    rgb += soft[..., None] * (colour - rgb)
