"""Area, diameter and extent of spalls, bugholes and efflorescence."""

from collections.abc import Sequence

import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.measure.plane import WallPlane
from wallscan.measure.profiles import first_rise, sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.shapes import Shape

CALIPER_ANGLES = np.linspace(0, np.pi, 16, endpoint=False)  # misses the greatest extent by 0.5% at most
SPOKES, SPOKE_SAMPLES = 8, 14
MIN_VOID_DEPTH = 0.12
OUTLINE_INSET_PX = 0.3  # an outline's corners are pixel centres, which lie inside the edge


def measure_patches(shapes: Sequence[Shape], plane: WallPlane | None, growth_px: Array | float = 0) -> dict[str, Array]:
    """The size fields of ``Region``, each with one value per shape, for edges ``growth_px`` outside the mask's."""
    runs, corners = _outlines(shapes)
    diameters_px = 2 * (np.sqrt(np.array([shape.area_px for shape in shapes]) / np.pi) + growth_px)
    rims_px = 2 * (OUTLINE_INSET_PX + growth_px)
    fields = {"diameter_px": diameters_px, "extent_px": np.maximum(_extents(corners, runs) + rims_px, diameters_px)}
    if plane:
        on_wall = plane.to_mm(corners)
        inside_px, inside_mm2 = _ring_areas(corners, runs), _ring_areas(on_wall, runs)
        mm2_per_px = np.divide(inside_mm2, inside_px, out=plane.mm2_per_px(corners[runs.firsts]), where=inside_px > 9)
        mm_per_px = np.sqrt(mm2_per_px)
        fields |= {
            "area_mm2": np.pi / 4 * diameters_px**2 * mm2_per_px,
            "diameter_mm": diameters_px * mm_per_px,
            "extent_mm": np.maximum(_extents(on_wall, runs) + rims_px * mm_per_px, diameters_px * mm_per_px),
        }
    return fields


def void_growth(rgb: RgbImage, shapes: Sequence[Shape]) -> Array:
    """How far each void's edge in the photo lies outside its mask's. One pixel is a quarter of a small void."""
    runs, corners = _outlines(shapes)
    boxes = np.array([shape.box_xyxy for shape in shapes])
    radii_px = np.sqrt(np.array([shape.area_px for shape in shapes]) / np.pi)
    rims = corners[runs.firsts[:, None] + runs.sizes[:, None] * np.arange(SPOKES) // SPOKES]
    spokes = rims - (boxes[:, None, :2] + boxes[:, None, 2:] - 1) / 2
    spokes /= np.maximum(np.linalg.norm(spokes, axis=2, keepdims=True), 1e-6)
    inner_px, outer_px = np.minimum(radii_px, 5 + radii_px / 5), 4 + radii_px / 5
    offsets_px = np.linspace(-inner_px, outer_px, SPOKE_SAMPLES, axis=1)
    profiles = sample_profiles(rgb, rims.reshape(-1, 2), spokes.reshape(-1, 2), offsets_px.repeat(SPOKES, axis=0))
    profiles = profiles.reshape(-1, SPOKES, SPOKE_SAMPLES).mean(1)
    floor, wall = profiles.min(1), profiles[:, -2:].mean(1)
    edge, rise = first_rise(profiles, profiles.argmin(1), (floor + wall) / 2)
    growth_px = edge * (inner_px + outer_px) / (SPOKE_SAMPLES - 1) - inner_px - OUTLINE_INSET_PX
    clear = (rise > 0) & (floor < (1 - MIN_VOID_DEPTH) * wall)
    return np.where(clear, growth_px.clip(-radii_px / 2, radii_px / 2), 0)


def _outlines(shapes: Sequence[Shape]) -> tuple[Runs, Array]:
    corners = np.concatenate([shape.outline for shape in shapes]).reshape(-1, 2).astype(float)
    return Runs(np.array([len(shape.outline) for shape in shapes])), corners


def _extents(corners: Array, runs: Runs) -> Array:
    shadows = np.column_stack([np.cos(CALIPER_ANGLES), np.sin(CALIPER_ANGLES)]) @ corners.T
    widths = np.maximum.reduceat(shadows, runs.firsts, axis=1) - np.minimum.reduceat(shadows, runs.firsts, axis=1)
    return widths.max(0)  # type: ignore[no-any-return]


def _ring_areas(corners: Array, runs: Runs) -> Array:
    """The shoelace formula. Measured from each ring's first corner, the closing edge adds nothing."""
    x, y = (corners - corners[runs.firsts].repeat(runs.sizes, axis=0)).T
    return np.abs(np.add.reduceat(x * np.roll(y, -1) - y * np.roll(x, -1), runs.firsts)) / 2
