"""Lay the later photo's small view on the earlier one's, and see where the wall looks different."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt, median_filter
from scipy.spatial import KDTree

from wallscan.align import Features
from wallscan.align.correlation import TILE_PX, match_tiles
from wallscan.align.detail import even_detail
from wallscan.align.homography import zoom_at
from wallscan.arrays import Array, ByteImage, FloatImage, Mask

# Sizes are in pixels of the view. The limits were chosen with `python -m benchmarks.visits --split train`.
NEIGHBOURS, AGREEMENT_PX = 7, 1.5  # a tile's shift counts if it is this near the median of its neighbours'
CELL_PX = 16  # shifts and light change slowly, so they are worked out on a coarser grid
EDGE_PX = 7  # detail this near the edge of the shared part is not the wall's
DETAIL_PX, SURROUND_PX, WINDOW_PX = 1.0, 4.0, 9  # detail lies between two blurs, and is compared in a window
DARK_LEVEL, BLOWN_LEVEL = 20, 252  # beyond these, a fine crack's dip is lost in noise or clipped
BLACK_LEVEL = 8  # added before the logarithm, which would make much of noise in the dark
CRACK_REACH_PX = 41  # a crack bends the smoothed view over this width
MOST_CONTRAST, EVEN_VOTES = 1.5, 20  # so many votes for no change decide on a plain wall
# Detail is unlike if it correlates less than this, though it is this many times the usual difference in power.
UNLIKE_CORRELATION, UNLIKE_NOISE = 0.35, 1.5
UNLIKE_LEVEL = 0.17  # in the logarithm of the brightness, beyond the change of light
LIGHT_CELLS = 15  # the change of light is the median over this many cells squared


@dataclass(frozen=True)
class Views:
    shifts: FloatImage  # (height, width, 2): how far a wall that is not flat, or a lens, departs from the homography
    shared: Mask  # both photos show the wall
    exposed: Mask  # and neither is black or white there
    unlike: Mask  # the wall looks different, beyond light and noise
    contrast: float  # the exponent that takes the earlier photo's grey levels to the later one's
    strength: FloatImage  # of the detail that both show

    def busiest(self, count: int) -> Array:
        """The places ``(x, y)`` with the strongest detail, a few pixels apart."""
        step = WINDOW_PX // 2
        strength = self.strength[::step, ::step]
        places = np.unravel_index(np.argsort(strength, axis=None)[-count:], strength.shape)
        return step * np.column_stack(places[::-1])


def register(before: Features, after: Features, homography: Array, cracks: ByteImage) -> Views:
    """``homography`` takes the earlier view to the later one. ``cracks`` marks those in the later view."""
    height, width = before.grey.shape
    zoom = zoom_at(homography, np.array([width, height]) / 2)
    source = cv2.GaussianBlur(after.grey, (0, 0), 0.5 * np.sqrt(max(zoom**2 - 1, 0)) + 0.01)  # against aliasing
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    later = cv2.warpPerspective(source, homography, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    overlap = cv2.warpPerspective(after.wall, homography, (width, height), flags=cv2.WARP_INVERSE_MAP) & before.wall
    shifts = _shifts(before.grey, later, overlap)
    later = cv2.remap(later, shifts, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REPLICATE)
    shared = cv2.erode(overlap, np.ones((EDGE_PX, EDGE_PX)), borderValue=0) > 0
    exposed = shared & _is_exposed(before.grey) & _is_exposed(later)

    cracks = cv2.warpPerspective(cracks, homography, (width, height), flags=flags)
    uncracked = cv2.dilate(cracks, np.ones((CRACK_REACH_PX, CRACK_REACH_PX))) == 0
    first, second = (_blur(cv2.log(view.astype(np.float32) + BLACK_LEVEL), DETAIL_PX) for view in (before.grey, later))
    first_wide, second_wide = _blur(first, SURROUND_PX), _blur(second, SURROUND_PX)
    contrast = _contrast(first_wide, second_wide, exposed & uncracked)
    first, second = first - first_wide, (second - second_wide) / contrast
    power, common = _local(first * first + second * second), _local(first * second)
    noise = np.median((power - 2 * common)[shared][::WINDOW_PX])
    unlike = (2 * common < UNLIKE_CORRELATION * power) & (power > UNLIKE_NOISE * noise)
    unlike |= _beyond_light(second_wide / contrast - first_wide, shared) > UNLIKE_LEVEL
    return Views(shifts, shared, exposed, unlike & shared, contrast, common * exposed)


def _blur(image: FloatImage, sigma_px: float) -> FloatImage:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)


def _local(image: FloatImage) -> FloatImage:
    return cv2.blur(image, (WINDOW_PX, WINDOW_PX))


def _is_exposed(view: ByteImage) -> Mask:
    """By the surroundings, so that the inside of a wide crack or a hole does not count as too dark to see."""
    return cv2.inRange(cv2.blur(view, (3 * WINDOW_PX, 3 * WINDOW_PX)), np.array(DARK_LEVEL), np.array(BLOWN_LEVEL)) > 0


def _shifts(first: ByteImage, second: ByteImage, overlap: ByteImage) -> FloatImage:
    """A smooth field through the shifts of the tiles that agree with their neighbours; zero far from any."""
    height, width = first.shape
    tiles = match_tiles(even_detail(first) * overlap, even_detail(second) * overlap, overlap)
    near = KDTree(tiles.centres).query(tiles.centres, min(NEIGHBOURS, len(tiles.centres)))[1]
    agree = np.hypot(*(tiles.shifts - np.median(tiles.shifts[near], axis=1)).T) < AGREEMENT_PX
    x, y = (np.arange(CELL_PX / 2, side, CELL_PX) for side in (width, height))
    across, down = x[:, None] - tiles.centres[agree, 0], y[:, None, None] - tiles.centres[agree, 1]
    weights = np.exp(-(across**2 + down**2) / (2 * (TILE_PX / 2) ** 2))
    field = weights @ tiles.shifts[agree] / (weights.sum(2, keepdims=True) + 1e-3)
    return np.asarray(cv2.resize(field.astype(np.float32), (width, height)))


def _contrast(first: FloatImage, second: FloatImage, exposed: Mask) -> float:
    """The median ratio of the curvatures that both views show. With few of them, it stays near 1."""
    step = round(2 * SURROUND_PX)
    bends = [cv2.Laplacian(view[::step, ::step], -1) for view in (first, second)]
    here, there = (bend[exposed[::step, ::step]] for bend in bends)
    strong = np.minimum(np.abs(here), np.abs(there)) > 2 * np.median(np.abs(here - there)) if here.size else here > 0
    ratios = (there[strong] / here[strong]).clip(1 / MOST_CONTRAST, MOST_CONTRAST)
    return float(np.median(np.append(ratios, np.ones(EVEN_VOTES))))


def _beyond_light(change: FloatImage, shared: Mask) -> FloatImage:
    """How far the change of brightness departs from that of its wide surroundings."""
    cells, known = change[::CELL_PX, ::CELL_PX], shared[::CELL_PX, ::CELL_PX]
    nearest = distance_transform_edt(~known, return_distances=False, return_indices=True)
    light = median_filter(cells[tuple(nearest)], LIGHT_CELLS, mode="nearest")
    return cv2.absdiff(change, cv2.resize(light, change.shape[::-1]))
