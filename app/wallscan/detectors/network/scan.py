"""Search a large photo at full resolution for hairlines and bugholes that its overview cannot show."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import cv2
import numpy as np

from wallscan.arrays import ByteImage, FloatImage, RgbImage
from wallscan.detectors.network.networks import Logits, Networks
from wallscan.detectors.network.views import CONTEXT_STRIDE_PX, HEAT_STRIDE_PX, resized
from wallscan.vocabulary import Defect

SCANNED = (Defect.CRACK, Defect.BUGHOLE)
NOTHING = -8.0  # the log-odds of a cell that was passed over
BLOCK_PX = CONTEXT_STRIDE_PX  # windows lie on this grid, so that the network sees a pixel alike in any of them
BLOCK_CELLS = BLOCK_PX // HEAT_STRIDE_PX
SCREEN_TILE, TILE = 48, 24  # in blocks
MARGIN = 2  # blocks of surroundings that a window is traced with and that are then dropped, so that windows join
HINT_LOGIT = {Defect.CRACK: -0.5, Defect.BUGHOLE: -3.5}
SHORTEST_HINT_CELLS = {Defect.CRACK: 20, Defect.BUGHOLE: 1}  # the diagonal of its box
REACH_CELLS = {Defect.CRACK: 8, Defect.BUGHOLE: 1}  # a hairline may go on where the screen loses it


class Window(NamedTuple):
    """In blocks."""

    left: int
    top: int
    width: int
    height: int

    @property
    def cost(self) -> int:
        return (self.width + 2 * MARGIN) * (self.height + 2 * MARGIN)

    def grown(self) -> "Window":
        left, top = max(self.left - MARGIN, 0), max(self.top - MARGIN, 0)
        return Window(left, top, self.left + self.width + MARGIN - left, self.top + self.height + MARGIN - top)

    def slices(self, unit: int) -> tuple[slice, slice]:
        left, top, width, height = (unit * blocks for blocks in self)
        return slice(top, top + height), slice(left, left + width)


def scan(networks: Networks, rgb: RgbImage, defects: list[Defect]) -> Logits:
    """Screen all of the photo at half size, then trace around each hint of a defect at full size."""
    half = resized(rgb, 0.5)
    hints = _traced(networks, half, dict.fromkeys(defects, np.ones(_blocks(half), np.uint8)), SCREEN_TILE)
    wanted = {defect: _in_blocks(_hinted(hints[defect], defect), _blocks(rgb)) for defect in defects}
    return _traced(networks, rgb, wanted, TILE)


def _blocks(rgb: RgbImage) -> tuple[int, int]:
    return -(-rgb.shape[0] // BLOCK_PX), -(-rgb.shape[1] // BLOCK_PX)


def _hinted(cells: FloatImage, defect: Defect) -> ByteImage:
    above = (cells > HINT_LOGIT[defect]).view(np.uint8)
    outlines = cv2.findContours(above, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    long = [each for each in outlines if math.hypot(*cv2.boundingRect(each)[2:]) >= SHORTEST_HINT_CELLS[defect]]
    hinted = cv2.bitwise_and(cv2.fillPoly(np.zeros_like(above), long, 1), above)
    return cv2.dilate(hinted, np.ones((2 * REACH_CELLS[defect] + 1,) * 2, np.uint8))


def _in_blocks(hinted: ByteImage, blocks: tuple[int, int]) -> ByteImage:
    """Which blocks of the whole photo hold a hinted cell of the half-size one."""
    cells = BLOCK_CELLS // 2
    padded = np.pad(hinted, [(0, count * cells - has) for count, has in zip(blocks, hinted.shape, strict=True)])
    return cv2.dilate(padded, np.ones((cells, cells), np.uint8), anchor=(0, 0))[::cells, ::cells]


def _windows(wanted: ByteImage, tile: int) -> Iterator[Window]:
    """In each tile, a window on each wanted patch, or one on them all if that is less work."""
    for top, left in itertools.product(*(range(0, side, tile) for side in wanted.shape)):
        inside = np.ascontiguousarray(wanted[top : top + tile, left : left + tile])
        if outlines := cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))[0]:
            ways = ([Window(*cv2.boundingRect(each)) for each in way] for way in (outlines, [np.vstack(outlines)]))
            yield from min(ways, key=lambda windows: sum(window.cost for window in windows))


def _traced(networks: Networks, rgb: RgbImage, wanted: Mapping[Defect, ByteImage], tile: int) -> Logits:
    """Each defect's log-odds in the windows that it wants, whatever other defects are asked for."""

    def trace(window: Window) -> Logits:
        around = window.grown()
        view = rgb[around.slices(BLOCK_PX)]
        below, right = (-side % BLOCK_PX for side in view.shape[:2])
        traced = networks.trace(cv2.copyMakeBorder(view, 0, below, 0, right, cv2.BORDER_REPLICATE))
        core = window._replace(left=window.left - around.left, top=window.top - around.top).slices(BLOCK_CELLS)
        return {defect: traced[defect][core] for defect in takers[window]}

    takers = defaultdict(list)
    for defect, blocks in wanted.items():
        for window in _windows(blocks, tile):
            takers[window].append(defect)
    found = {defect: np.full([BLOCK_CELLS * count for count in _blocks(rgb)], NOTHING, np.float32) for defect in wanted}
    for window, logits in zip(takers, networks.workers.map(trace, takers), strict=True):
        for defect, cells in logits.items():
            found[defect][window.slices(BLOCK_CELLS)] = cells
    rows, columns = (side // HEAT_STRIDE_PX for side in rgb.shape[:2])
    return {defect: cells[:rows, :columns] for defect, cells in found.items()}
