"""Search a large photo at full resolution for hairlines and bugholes that its overview cannot show."""

import itertools

import numpy as np

from wallscan.arrays import FloatImage, RgbImage
from wallscan.detectors.network.networks import Logits, Networks
from wallscan.detectors.network.views import CONTEXT_STRIDE_PX, HEAT_STRIDE_PX, resized
from wallscan.vocabulary import Defect

SCANNED = (Defect.CRACK, Defect.BUGHOLE)
NOTHING = -8.0  # the log-odds of a cell that was passed over
SCREEN_TILE_PX, TILE_PX = 1024, 384
MARGIN_PX = 32  # of surroundings that a tile is traced with and that are then dropped, so that tiles join
HINT_LOGIT, HINT_CELLS = -1.5, {Defect.CRACK: 12, Defect.BUGHOLE: 2}


def scan(networks: Networks, rgb: RgbImage, defects: list[Defect]) -> Logits:
    """Screen all of the photo at half size, then trace each tile with a hint of a defect at full size."""
    half = resized(rgb, 0.5)
    hints = _blank(half, defects)
    for top, left in _corners(half, SCREEN_TILE_PX):
        _trace_tile(networks, half, top, left, SCREEN_TILE_PX, hints)
    found = _blank(rgb, defects)
    for top, left in _corners(rgb, TILE_PX):
        cells = tuple(
            slice(start // 2 // HEAT_STRIDE_PX, (start + TILE_PX) // 2 // HEAT_STRIDE_PX) for start in (top, left)
        )
        if any(np.count_nonzero(hints[defect][cells] > HINT_LOGIT) >= HINT_CELLS[defect] for defect in defects):
            _trace_tile(networks, rgb, top, left, TILE_PX, found)
    return found


def _blank(rgb: RgbImage, defects: list[Defect]) -> dict[Defect, FloatImage]:
    return {
        defect: np.full([side // HEAT_STRIDE_PX for side in rgb.shape[:2]], NOTHING, np.float32) for defect in defects
    }


def _corners(rgb: RgbImage, tile_px: int) -> list[tuple[int, int]]:
    return list(itertools.product(range(0, rgb.shape[0], tile_px), range(0, rgb.shape[1], tile_px)))


def _trace_tile(networks: Networks, rgb: RgbImage, top: int, left: int, tile_px: int, into: Logits) -> None:
    y, x = max(top - MARGIN_PX, 0), max(left - MARGIN_PX, 0)
    tile = rgb[y : top + tile_px + MARGIN_PX, x : left + tile_px + MARGIN_PX]
    rows, columns = (-side % CONTEXT_STRIDE_PX for side in tile.shape[:2])
    traced = networks.trace(np.pad(tile, ((0, rows), (0, columns), (0, 0)), "edge"))
    top, left, y, x, size = (px // HEAT_STRIDE_PX for px in (top, left, y, x, tile_px))
    for defect, cells in into.items():
        core = cells[top : top + size, left : left + size]
        core[:] = traced[defect][top - y :, left - x :][: core.shape[0], : core.shape[1]]
