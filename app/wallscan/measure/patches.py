"""Diameter and extent of the defects that cover an area."""

from collections.abc import Sequence

import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.measure.pieces import Piece
from wallscan.measure.polygons import extents
from wallscan.measure.profiles import first_rise, sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.sizes import PatchSizes

OUTLINE_INSET_PX = 0.3  # an outline's corners are pixel centres, which lie inside the edge

# These find a void's edge in the photo. `python -m benchmarks.measurement` checks them on voids of known size.
SPOKES, SPOKE_SAMPLES = 8, 14  # across the mask's outline
SPOKE_INSIDE_PX, SPOKE_OUTSIDE_PX = 5, 4  # a mask errs by up to 2 px, more often too wide, and blur adds 2
SPOKE_RADIUS_SHARE = 0.2  # and a large void's mask errs by more
WALL_SAMPLES = 2  # at a spoke's outer end
MIN_VOID_DEPTH = 0.12  # darker than the wall by this share; less is the wall's grain
MOST_GROWTH = 0.5  # of the mask's radius, either way
OBLONG_RADII = 2.5  # a circle is 2 radii long, and half of one 2.8
RAYS, RAY_SAMPLES = 12, 32  # from the centre, for a void that its mask holds only in part
RAY_RADII, RAY_MARGIN_PX = 3, 6  # reaches the far wall from a mask that holds a third of the void's width
SHARP_SAMPLES, SHARP_SHARE = 2, 0.1  # an edge climbs from a quarter to half within these, plus this share of its way


def measure_patches(pieces: Sequence[Piece], growth_px: Array | float = 0) -> PatchSizes:
    """For edges that lie ``growth_px`` outside the mask's."""
    runs, corners = _outlines(pieces)
    diameters_px = 2 * (np.sqrt(np.array([piece.area_px for piece in pieces]) / np.pi) + growth_px)
    extents_px = extents(corners, runs) + 2 * (OUTLINE_INSET_PX + growth_px)
    return PatchSizes(diameter_px=diameters_px, extent_px=np.maximum(extents_px, diameters_px))


def void_growth(rgb: RgbImage, pieces: Sequence[Piece]) -> Array:
    """How far each void's edge in the photo lies outside its mask's. One pixel is a quarter of a small void."""
    runs, corners = _outlines(pieces)
    boxes = np.array([piece.box_xyxy for piece in pieces]).reshape(-1, 2, 2)
    centres = boxes.mean(1) - 0.5
    radii_px = np.sqrt(np.array([piece.area_px for piece in pieces]) / np.pi)
    rims = corners[runs.firsts[:, None] + runs.sizes[:, None] * np.arange(SPOKES) // SPOKES]
    spokes = rims - centres[:, None]
    spokes /= np.maximum(np.linalg.norm(spokes, axis=2, keepdims=True), 1e-6)
    inner_px = np.minimum(radii_px, SPOKE_INSIDE_PX + SPOKE_RADIUS_SHARE * radii_px)
    outer_px = SPOKE_OUTSIDE_PX + SPOKE_RADIUS_SHARE * radii_px
    offsets_px = np.linspace(-inner_px, outer_px, SPOKE_SAMPLES, axis=1)
    profiles = sample_profiles(rgb, rims.reshape(-1, 2), spokes.reshape(-1, 2), offsets_px.repeat(SPOKES, axis=0))
    profiles = profiles.reshape(-1, SPOKES, SPOKE_SAMPLES)
    mean = profiles.mean(1)
    floor, wall = mean.min(1), mean[:, -WALL_SAMPLES:].mean(1)
    edge, rise = first_rise(mean, mean.argmin(1), (floor + wall) / 2)
    growth_px = edge * (inner_px + outer_px) / (SPOKE_SAMPLES - 1) - inner_px - OUTLINE_INSET_PX
    clear = (rise > 0) & (floor < (1 - MIN_VOID_DEPTH) * wall)
    growth_px = np.where(clear, growth_px.clip(-MOST_GROWTH * radii_px, MOST_GROWTH * radii_px), 0)

    # A mask that is far from round, or has darkness well outside it, may hold only a part of its void.
    oblong = np.ptp(boxes, axis=1).max(1) > OBLONG_RADII * radii_px
    partial = oblong | ~clear | (profiles[:, :, -WALL_SAMPLES - 1].min(1) < (floor + wall) / 2)
    if partial.any():
        whole_px = _dark_radii(rgb, centres[partial], RAY_RADII * radii_px[partial] + RAY_MARGIN_PX)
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
    sharp = (rises > 0) & (edges - early < SHARP_SAMPLES + SHARP_SHARE * edges)
    closed = sharp.reshape(-1, RAYS).all(1) & (floor < (1 - 2 * MIN_VOID_DEPTH) * wall)
    return np.where(closed, np.sqrt((edges**2).reshape(-1, RAYS).mean(1)) * reach_px / (RAY_SAMPLES - 1), np.nan)


def _outlines(pieces: Sequence[Piece]) -> tuple[Runs, Array]:
    corners = np.concatenate([piece.outline for piece in pieces]).reshape(-1, 2).astype(float)
    return Runs(np.array([len(piece.outline) for piece in pieces])), corners
