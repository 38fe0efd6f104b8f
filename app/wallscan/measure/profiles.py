"""Read the photo's brightness along short straight lines, and find edges in it below a pixel."""

import cv2
import numpy as np

from wallscan.arrays import Array, RgbImage

TILE_PX = 8192  # cv2.remap takes no side of 32,767, so long photos and long lists go in pieces


def sample_profiles(rgb: RgbImage, origins: Array, directions: Array, offsets_px: Array) -> Array:
    """Grey levels at ``origin + offset * direction``: ``(n, 2)``, ``(n, 2)`` and ``(n, k)`` give ``(n, k)``."""
    starts, steps, offsets = (part.astype(np.float32) for part in (origins, directions, offsets_px))
    profiles = np.empty(offsets.shape, np.float32)
    columns, rows = (starts.clip(0, np.subtract(rgb.shape[1::-1], 1)) // TILE_PX).astype(int).T
    places = np.arange(len(starts)) // TILE_PX, rows, columns
    batches = np.ravel_multi_index(places, [place.max() + 1 for place in places])
    for batch in np.unique(batches):
        chosen = np.flatnonzero(batches == batch)
        x, y = (max(0, int(tiles[chosen[0]]) - 1) * TILE_PX for tiles in (columns, rows))
        xs = starts[chosen, :1] - x + steps[chosen, :1] * offsets[chosen]
        ys = starts[chosen, 1:] - y + steps[chosen, 1:] * offsets[chosen]
        tile = rgb[y : y + 3 * TILE_PX, x : x + 3 * TILE_PX]
        colours = cv2.remap(tile, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        profiles[chosen] = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    return profiles


def first_rise(profiles: Array, starts: Array, levels: Array) -> tuple[Array, Array]:
    """Where each profile first passes its level after sample ``starts``, and its rise per sample there.

    The place is a fractional index. A profile that never passes gives its last index and a rise of 0.
    """
    rows, last = np.arange(len(profiles)), profiles.shape[1] - 1
    above = (profiles > levels[:, None]) & (np.arange(last + 1) > starts[:, None])
    after = above.argmax(1)
    found = above[rows, after]
    rise = np.where(found, profiles[rows, after] - profiles[rows, after - 1], 0).clip(0)
    overshoot = (profiles[rows, after] - levels) / np.maximum(rise, 1e-6)
    return np.where(found, after - overshoot.clip(0, 1), last), rise


def blur_profiles(profiles: Array, sigmas: Array) -> Array:
    """Each profile under a Gaussian blur of its own, in samples."""
    frequencies = np.linspace(0, np.pi, profiles.shape[1], endpoint=False, dtype=np.float32)
    gains = np.exp(-((sigmas.astype(np.float32)[:, None] * frequencies) ** 2) / 2)
    return cv2.idct(cv2.dct(profiles.astype(np.float32), flags=cv2.DCT_ROWS) * gains, flags=cv2.DCT_ROWS)
