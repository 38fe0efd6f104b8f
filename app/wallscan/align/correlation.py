"""Correlate square tiles of two views that already lie nearly on each other."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from wallscan.arrays import Array, ByteImage, FloatImage

TILE_PX = 64
MOST_TILES = 100
MIN_COVER = 0.7  # of a tile, in both views
PEAK_WIDTH_PX = 1.3  # finer detail does not survive blur and JPEG
WHITENING = 0.5  # 0 is plain correlation; 1 is phase correlation, which gives noise as much weight as the wall
MIN_LIKENESS = 0.2  # two tiles of noise seldom reach this at any shift
FULL_DETAIL = 0.5  # the mean square of `even_detail` on a textured wall; noise has a third of it
LEAST_TEXTURED = 0.4  # of the tiles, so that on two plain walls a date stamp or a ruler is not enough
SAME_PEAK_PX = 8
MIN_LEAD = 1.3  # of a tile's best place over its second best
MIN_HALVED_LEAD = 1.6  # at half size, where a repeat that falls between two pixels matches less well


@dataclass(frozen=True)
class Tiles:
    centres: Array  # (n, 2) in the first view
    shifts: Array  # (n, 2) to where each matches the second view best
    likeness: Array  # (n,) its correlation coefficient there
    textured: float  # how many tiles have detail in either view, whether they matched or not


def match_tiles(first: FloatImage, second: FloatImage, overlap: ByteImage) -> Tiles:
    """Match square tiles from all over the ``overlap``, each without regard to the others."""
    step_px = max(TILE_PX // 3, round(np.sqrt(cv2.countNonZero(overlap) / MOST_TILES)))
    left, top, width, height = cv2.boundingRect(overlap)
    columns, rows = np.meshgrid(
        _starts(left, width, first.shape[1], step_px), _starts(top, height, len(first), step_px)
    )

    def tiles(image: Array) -> Array:
        return np.asarray(sliding_window_view(image, (TILE_PX, TILE_PX))[rows, columns])

    covered = tiles(overlap).mean((2, 3)) >= MIN_COVER
    columns, rows = columns[covered], rows[covered]
    window = tiles(overlap) * np.sqrt(cv2.createHanningWindow((TILE_PX, TILE_PX), cv2.CV_32F))
    ours, theirs = tiles(first) * window, tiles(second) * window
    cross = fft.rfft2(theirs) * fft.rfft2(ours).conj()
    shifts = _peaks(fft.irfft2(_whitened(cross)))
    x, y = shifts.round().astype(int).T
    energies = np.sum(ours**2, (1, 2)), np.sum(theirs**2, (1, 2))
    likeness = fft.irfft2(cross)[np.arange(len(x)), y, x] / np.sqrt(energies[0] * energies[1] + 1e-6)
    clear = likeness >= MIN_LIKENESS
    # A shift holds where the tile's detail is, which for a crack on a plain wall may be at its edge.
    middles = [np.sum(ours[clear] ** 2, axis) @ np.arange(TILE_PX) / energies[0][clear] for axis in (1, 2)]
    textured = np.minimum(np.maximum(*energies) / np.sum(window**2, (1, 2)) / FULL_DETAIL, 1) ** 2
    places = np.column_stack([columns, rows])[clear] + np.column_stack(middles)
    return Tiles(places, shifts[clear], likeness[clear], max(float(textured.sum()), LEAST_TEXTURED * len(textured)))


def locate_tile(first: FloatImage, second: FloatImage, centre: Array, halved: bool = False) -> Array | None:
    """The shift to one tile of ``second`` from its place in all of ``first``; None unless one place is clearly best.

    If both images are ``halved``, ``centre`` and the shift are still in whole pixels.
    """
    step, lead = (2, MIN_HALVED_LEAD) if halved else (1, MIN_LEAD)
    side = TILE_PX // step
    left, top = corner = (centre / step - side // 2).astype(int).clip(0, np.subtract(first.shape[::-1], side))
    scores = cv2.matchTemplate(first, second[top : top + side, left : left + side], cv2.TM_CCORR)
    _, best, _, place = cv2.minMaxLoc(scores)
    cv2.circle(scores, place, SAME_PEAK_PX // step, 0, cv2.FILLED)
    return step * (corner - place) if best > lead * scores.max() else None


def _starts(start: int, length: int, limit: int, step_px: int) -> Array:
    """Where tiles begin, so that they span ``length`` evenly."""
    span = max(length - TILE_PX, 0)
    return np.linspace(start, start + span, span // step_px + 1).astype(int).clip(0, limit - TILE_PX)


def _whitened(cross: Array) -> Array:
    """Keep the few frequencies of a joint from outweighing the many of the wall's grain."""
    frequencies = np.hypot(fft.fftfreq(TILE_PX)[:, None], fft.rfftfreq(TILE_PX))
    weights = np.exp(-2 * (np.pi * PEAK_WIDTH_PX * frequencies) ** 2).astype(np.float32)
    return np.asarray(cross * (weights / (np.abs(cross) + 1e-6) ** WHITENING))


def _peaks(surfaces: FloatImage) -> Array:
    """The shift (x, y) at each surface's highest point, placed below a pixel by a parabola."""
    each = np.arange(len(surfaces))
    y, x = np.divmod(surfaces.reshape(-1, TILE_PX**2).argmax(1), TILE_PX)
    before = np.column_stack([surfaces[each, y, x - 1], surfaces[each, y - 1, x]])
    after = np.column_stack([surfaces[each, y, (x + 1) % TILE_PX], surfaces[each, (y + 1) % TILE_PX, x]])
    offsets = (after - before) / (4 * surfaces[each, y, x, None] - 2 * (before + after) + 1e-12)
    return np.asarray((np.column_stack([x, y]) + offsets + TILE_PX / 2) % TILE_PX - TILE_PX / 2)
