"""Area, diameter and extent of spalls, bugholes and efflorescence."""

from collections.abc import Sequence

import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.measure.plane import WallPlane
from wallscan.measure.profiles import first_rise, sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.shapes import Shape

CALIPER_ANGLES = np.linspace(0, np.pi, 16, endpoint=False)  # misses the greatest extent by 0.5% at most
SPOKES, SPOKE_SAMPLES = 8, 14  # across the mask's outline
RAYS, RAY_SAMPLES = 12, 32  # from its centre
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
    boxes = np.array([shape.box_xyxy for shape in shapes]).reshape(-1, 2, 2)
    centres = boxes.mean(1) - 0.5
    radii_px = np.sqrt(np.array([shape.area_px for shape in shapes]) / np.pi)
    rims = corners[runs.firsts[:, None] + runs.sizes[:, None] * np.arange(SPOKES) // SPOKES]
    spokes = rims - centres[:, None]
    spokes /= np.maximum(np.linalg.norm(spokes, axis=2, keepdims=True), 1e-6)
    inner_px, outer_px = np.minimum(radii_px, 5 + radii_px / 5), 4 + radii_px / 5
    offsets_px = np.linspace(-inner_px, outer_px, SPOKE_SAMPLES, axis=1)
    profiles = sample_profiles(rgb, rims.reshape(-1, 2), spokes.reshape(-1, 2), offsets_px.repeat(SPOKES, axis=0))
    profiles = profiles.reshape(-1, SPOKES, SPOKE_SAMPLES)
    mean = profiles.mean(1)
    floor, wall = mean.min(1), mean[:, -2:].mean(1)
    edge, rise = first_rise(mean, mean.argmin(1), (floor + wall) / 2)
    growth_px = edge * (inner_px + outer_px) / (SPOKE_SAMPLES - 1) - inner_px - OUTLINE_INSET_PX
    clear = (rise > 0) & (floor < (1 - MIN_VOID_DEPTH) * wall)
    growth_px = np.where(clear, growth_px.clip(-radii_px / 2, radii_px / 2), 0)

    # A mask that is far from round, or has darkness well outside it, may hold only a part of its void.
    oblong = np.ptp(boxes, axis=1).max(1) > 2.5 * radii_px
    partial = oblong | ~clear | (profiles[:, :, -3].min(1) < (floor + wall) / 2)
    if partial.any():
        whole_px = _dark_radii(rgb, centres[partial], 3 * radii_px[partial] + 6)
        growth_px[partial] = np.fmax(growth_px[partial], whole_px - radii_px[partial])
    return growth_px


def _dark_radii(rgb: RgbImage, centres: Array, reach_px: Array) -> Array:
    """The radius, by area, of the dark spot around each centre; NaN unless light wall closes it on every side."""
    headings = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    directions = np.tile(np.column_stack([np.cos(headings), np.sin(headings)]), (len(centres), 1))
    offsets_px = np.linspace(0, reach_px.repeat(RAYS), RAY_SAMPLES, axis=1)
    profiles = sample_profiles(rgb, centres.repeat(RAYS, axis=0), directions, offsets_px)
    floor, wall = profiles[::RAYS, 0], np.median(profiles[:, -1].reshape(-1, RAYS), axis=1)
    (early, _), (edges, rises) = (
        first_rise(profiles, np.zeros(len(profiles)), (floor + share * (wall - floor)).repeat(RAYS))
        for share in (0.25, 0.5)
    )
    # A ray that climbs in two steps has left the void and crossed a stain.
    sharp = (rises > 0) & (edges - early < 2 + edges / 10)
    closed = sharp.reshape(-1, RAYS).all(1) & (floor < (1 - 2 * MIN_VOID_DEPTH) * wall)
    return np.where(closed, np.sqrt((edges**2).reshape(-1, RAYS).mean(1)) * reach_px / (RAY_SAMPLES - 1), np.nan)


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
