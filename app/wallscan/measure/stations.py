"""Read a crack's width at stations along its centre line, and find the width that lasts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.measure.centre_lines import CentreLines
from wallscan.measure.profiles import sample_profiles
from wallscan.measure.runs import Runs
from wallscan.measure.widths import ACROSS, WALL_MARGIN_PX, Dips, find_dips, true_widths

# A crack may lie anywhere in its mask, or be wider than it, and the outer third of a profile must still be wall.
SEARCH_REACH_RADII, SEARCH_MARGIN_PX = 2.2, 7
JUMP_PX = 1.5  # a dip further than this from its neighbours' line is something beside the crack
# A line of salt stands this far above its wall, and this many times further than anything in the mask lies below.
# Sharpening leaves a halo beside a dark line, but one that is smaller than the dip.
SALT_CONTRAST, SALT_OVER_SHADE = 0.06, 1.5
# In a crack's mean, a station at a tip or a junction counts only if there is no other, and a blank one after that.
END_WEIGHT, BLANK_WEIGHT = 1e-3, 1e-9

# A pit or a junction is up to five times as long as it is wide, so a width counts only if it holds over half of a
# stretch of twelve. The least stretch evens out rough edges. `python -m benchmarks.visits` checks that it repeats.
STRETCH_WIDTHS, LEAST_STRETCH_PX = 12, 48
STRETCH_SAMPLES = 10  # on each side of a station
MEDIAN_RANKS = 4  # the median of 21 samples lies within this many ranks of the true one, 9 times in 10


@dataclass(frozen=True)
class Stations:
    """One value per station."""

    runs: Runs
    points: Array
    tangents: Array
    spacing_px: Array
    radii_px: Array  # of the mask
    dips: Dips
    widths_px: Array
    uncertainties_px: Array  # plus or minus, 9 times in 10
    dark: Array  # there is a dark line to measure; not so in a gap that a model has bridged
    filled: Array  # the line is lighter than its wall
    weights: Array


class RunningMedians(NamedTuple):
    """Of the stretch around each station."""

    widths_px: Array
    uncertainties_px: Array
    middles: Array  # the station in its middle; near a line's end, that is another
    trust: Array  # under 1 on a line that is shorter than the stretch, such as a branch into a pit or a mark


def read_stations(rgb: RgbImage, lines: CentreLines, voids: ByteImage | None) -> Stations:
    """``voids`` is a heat map. An oblong void on a crack's path passes for a wide stretch, so none is read."""
    runs = lines.runs
    points, span_px, filled = _snap(rgb, lines)
    tangents = runs.tangents(points, 2)
    reach_px = span_px + WALL_MARGIN_PX
    profiles = sample_profiles(rgb, points, normals(tangents), ACROSS * reach_px[:, None])
    profiles = profiles[runs.neighbours(2)].mean(0)
    dips = find_dips(profiles, reach_px, span_px / 2 + 1)
    spacing_px = (runs.lengths(points).clip(1) / (runs.sizes - 1).clip(1)).repeat(runs.sizes)
    dark = dips.clear & ~filled & ~_marked(voids, points / rgb.shape[1::-1])
    weights = dark * np.where(runs.to_ends() * spacing_px > 2 * lines.radii_px, 1, END_WEIGHT) + BLANK_WEIGHT
    widths_px, uncertainties_px = true_widths(profiles, reach_px, dips)
    return Stations(
        runs, points, tangents, spacing_px, lines.radii_px, dips, widths_px, uncertainties_px, dark, filled, weights
    )


def _marked(heat: ByteImage | None, shares_xy: Array) -> Array:
    if heat is None:
        return np.zeros(len(shares_xy), bool)
    columns, rows = (shares_xy * heat.shape[::-1]).clip(0, np.subtract(heat.shape[::-1], 1)).astype(int).T
    return np.asarray(heat[rows, columns] >= HEAT_THRESHOLD)


def normals(tangents: Array) -> Array:
    return tangents[:, ::-1] * (1, -1)


def running_medians(stations: Stations) -> RunningMedians:
    """The median over each stretch. A station with no dark line counts as closed."""
    runs, widths_px = stations.runs, stations.widths_px * stations.dark
    nearby = runs.window(LEAST_STRETCH_PX / 2 / stations.spacing_px, STRETCH_SAMPLES)
    bulges_px = np.maximum(widths_px, stations.radii_px)[nearby].max(0)  # a wide pit shows only in the mask
    stretch = np.maximum(LEAST_STRETCH_PX, STRETCH_WIDTHS * bulges_px) / stations.spacing_px
    window = runs.window(stretch / 2, STRETCH_SAMPLES)
    ranked_px = np.sort(widths_px[window], axis=0)
    low_px, median_px, high_px = ranked_px[STRETCH_SAMPLES + MEDIAN_RANKS * np.arange(-1, 2)]
    uncertainties_px = np.hypot(
        np.sort(stations.uncertainties_px[window], axis=0)[STRETCH_SAMPLES], (high_px - low_px) / 2
    )
    trust = (runs.sizes.repeat(runs.sizes) / stretch).clip(max=1) ** 2
    return RunningMedians(median_px, uncertainties_px, window[STRETCH_SAMPLES], trust)


def _snap(rgb: RgbImage, lines: CentreLines) -> tuple[Array, Array, Array]:
    """The stations moved from the middle of the mask to that of the crack, its rough span, and where it is light."""
    runs = lines.runs
    across = normals(runs.tangents(lines.points, 3))
    radii_px = runs.median(lines.radii_px, 2)
    reach_px, search_px = SEARCH_REACH_RADII * radii_px + SEARCH_MARGIN_PX, radii_px + 1
    profiles = sample_profiles(rgb, lines.points, across, ACROSS * reach_px[:, None])
    dips = find_dips(profiles, reach_px, search_px)
    peaks = find_dips(2 * dips.wall[:, None] - profiles, reach_px, search_px)
    filled = runs.median(peaks.clear & (peaks.depth > np.maximum(SALT_CONTRAST, SALT_OVER_SHADE * dips.depth)), 3)
    shifts_px = np.where(filled, peaks.centre_px, dips.centre_px * dips.clear)
    usual_px = runs.median(shifts_px, 2)
    shifts_px = np.where(np.abs(shifts_px - usual_px) < JUMP_PX, shifts_px, usual_px)
    points = runs.smooth(lines.points + across * shifts_px[:, None], 1)
    return points, runs.median(np.where(dips.clear, dips.span_px, radii_px), 3), filled
