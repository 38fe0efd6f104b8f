"""Find the crack that a hand-drawn line means. A finger follows a crack only roughly."""

import math
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.measure.profiles import sample_profiles
from wallscan.measure.runs import Runs, travelled_along
from wallscan.measure.stations import normals
from wallscan.schema.answer import Point

REACH_OF_DIAGONAL, LEAST_REACH_PX = 0.02, 12  # about 8 px of a phone's screen that shows the whole photo
REACH_OF_LENGTH = 0.1  # a short line was drawn zoomed in, and so more exactly
MOST_STATIONS = 2000
# In grey levels, chosen on roughly redrawn cracks of the corpus. On a plain wall they keep the path on the drawn line.
SIDESTEP_COST, STRAY_COST = 4.0, 10.0  # for one step across; for each station at the end of the reach
PLAINLY_DARK = 15.0  # darker counts no more, or a joint beside a hairline would draw the path to itself
MARGIN_PX = 4  # a model's mask, too, is wider than its crack


def follow_crack(rgb: RgbImage, drawn: Sequence[Point]) -> tuple[Array, float]:
    """The darkest path along the line, as ``(n, 2)`` points, and the width of a stroke that covers the crack."""
    corners = np.array(drawn, float)
    travelled = travelled_along(corners)
    step_px = max(1.0, travelled[-1] / MOST_STATIONS)
    runs = Runs(np.array([math.ceil(travelled[-1] / step_px) + 2]))
    stations = Runs(np.array([len(corners)])).resample(corners, travelled, runs)
    reach_px = min(REACH_OF_DIAGONAL * math.hypot(*rgb.shape[:2]), REACH_OF_LENGTH * len(stations) * step_px)
    reach_px = max(reach_px, LEAST_REACH_PX)
    reach = math.ceil(reach_px / step_px)
    across = normals(runs.tangents(stations, reach))
    offsets_px = np.arange(-reach, reach + 1) * step_px
    strip = sample_profiles(rgb, stations, across, np.tile(offsets_px, (len(stations), 1)))
    strip = cv2.blur(strip - np.median(strip, axis=1, keepdims=True), (3, 3))
    path = _cheapest_path(np.maximum(strip, -PLAINLY_DARK) + STRAY_COST * np.abs(offsets_px) / reach_px)
    dark = strip < strip[np.arange(len(path)), path][:, None] / 2
    middles, spans = _runs_through(dark, path)
    line = runs.smooth(stations + across * ((middles - reach) * step_px)[:, None], 2)
    return line, float(np.median(spans)) * step_px + MARGIN_PX


def _cheapest_path(costs: Array) -> Array:
    """One column for each row, at most one apart from row to row (Viterbi)."""
    totals = np.pad(costs, ((0, 0), (1, 1)), constant_values=np.inf)
    for before, row in pairwise(totals):
        row[1:-1] += np.minimum(before[1:-1], np.minimum(before[:-2], before[2:]) + SIDESTEP_COST)
    columns, moves = [int(totals[-1].argmin())], np.array([-1, 0, 1])
    for row in totals[-2::-1]:
        columns.append(columns[-1] + moves[(row[columns[-1] + moves] + SIDESTEP_COST * np.abs(moves)).argmin()])
    return np.array([column - 1 for column in reversed(columns)])


def _runs_through(dark: Array, path: Array) -> tuple[Array, Array]:
    """The middle and the length of each row's run of dark samples around the path."""
    columns = np.arange(dark.shape[1])
    left = np.where(~dark & (columns < path[:, None]), columns, -1).max(1)
    right = np.where(~dark & (columns > path[:, None]), columns, len(columns)).min(1)
    return (left + right) / 2, right - left - 1
