"""Decide whether each crack is new, wider, longer, gone or as it was."""

from typing import Any, NamedTuple

import numpy as np

from wallscan.arrays import Array
from wallscan.compare.groups import HIDDEN, OUTSIDE, Groups, Outcome
from wallscan.compare.pair import Pair
from wallscan.compare.readings import AVERAGED, WIDE_PX, read_cracks

# Sizes are in pixels of the coarser photo. The limits were chosen with `python -m benchmarks.visits --split train`.
# A line is missing from the other photo if it is this plain in its own, and so faint there.
MIN_SIGNAL, MAX_CORRELATION = 4, 0.45
COVER_STATIONS, COVER_SHARE = 20, 0.2
SEEN_SHARE = 0.25  # of a crack, to call it unchanged
MOST_SHARE = 0.5  # of a crack, to call it new or gone
LEAST_LENGTH_PX, LENGTH_SHARE = 16, 0.04  # of new line, to call a crack longer
FLOOR_PX, WIDTH_SHARE = 0.12, 0.06  # the part of a change's uncertainty that no length of crack averages out
DARKNESS_SHARE = 0.2  # of a change, because the inside of a fine crack may be darker or paler than is assumed
MEDIAN_DOUBT = 1.65 * 1.25 * 1.48  # 9 times in 10, of a median, from the median absolute deviation
# Growth is a change of this many floors: all along a crack, or over most of a stretch of it.
CRACK_FLOORS, STRETCH_FLOORS, STRETCH_SHARE = 2.3, 4.0, 0.7
STRETCH_PX, STRETCH_WIDTHS, STRETCH_SAMPLES = 50, 6, 10

FILLED = Outcome("cannot_tell", "The crack is filled, so it has no width to compare.")


class Widening(NamedTuple):
    stations: Array
    change_px: float
    uncertainty_px: float
    least_px: float  # the smallest change that would be growth


def compare_cracks(pair: Pair, groups: Groups) -> list[Outcome]:
    cracks = _Cracks(pair, groups)
    is_open = np.zeros(groups.count, bool)
    for findings in (groups.before, groups.after):
        is_open[findings.groups[[not crack.filled for crack in findings.regions]]] = True
    members = np.split(np.argsort(cracks.read.groups, kind="stable"), np.bincount(cracks.read.groups).cumsum()[:-1])
    return [cracks.outcome(stations) if is_open[group] else FILLED for group, stations in enumerate(members)]


class _Cracks:
    """What each station says. Methods take the indices of one crack's stations, from both visits."""

    def __init__(self, pair: Pair, groups: Groups) -> None:
        self.read = read = read_cracks(pair, groups)
        self._least_px, runs = LEAST_LENGTH_PX * pair.pixel_px, read.runs
        plain, correlated = read.signal > MIN_SIGNAL, read.correlation > MAX_CORRELATION
        # At a cover's edge the wall beside a station looks alike, so the stations near a covered one go with it.
        covered = read.shared & ~read.clear & plain & ~correlated
        clear = read.clear & (covered[runs.neighbours(COVER_STATIONS)].mean(0) < COVER_SHARE)
        missing = runs.median(clear & plain & ~correlated, 2 * AVERAGED)
        self._added, self._lost = missing & read.later, missing & ~read.later
        self._judged = clear | (read.shared & plain & correlated)
        # A hairline that opened wide has no correlation either, but it lies on an earlier finding.
        self._added &= ~(pair.at(groups.before.mask, read.points) & (read.width_px > FLOOR_PX * pair.pixel_px))
        # Beside new line, the averaged profiles hold some of it, which is no change of width.
        self._paired = self._judged & ~(self._added | self._lost)[runs.neighbours(AVERAGED)].any(0)

        self._floors_px = FLOOR_PX * pair.pixel_px + WIDTH_SHARE * read.width_px.clip(max=WIDE_PX[0] * pair.pixel_px)
        stretch = np.maximum(STRETCH_PX * pair.pixel_px, STRETCH_WIDTHS * read.width_px) / read.spacing_px.clip(0.1)
        wider = self._paired & (read.change_px > STRETCH_FLOORS * self._floors_px)
        lasts = wider[runs.window(stretch / 2, STRETCH_SAMPLES)].mean(0) > STRETCH_SHARE
        self._widened = self._paired & lasts & (runs.sizes.repeat(runs.sizes) > stretch)

    def outcome(self, stations: Array) -> Outcome:
        read = self.read
        earlier, shared = stations[~read.later[stations]], stations[read.shared[stations]]
        added, lost = stations[self._added[stations]], stations[self._lost[stations]]
        added_px, lost_px, shared_px = map(self._length_px, (added, lost, shared))
        longer = added_px > max(self._least_px, LENGTH_SHARE * self._length_px(earlier))
        if longer and not len(earlier) and added_px > MOST_SHARE * shared_px:
            return Outcome("new", length_px=added_px, **self._middle(added))
        if len(earlier) == len(stations) and lost_px > max(MOST_SHARE * shared_px, self._least_px):
            return Outcome("gone", length_px=-lost_px, **self._middle(lost))
        widening = self._widening(stations)
        wider = widening is not None and widening.change_px > widening.least_px
        if not (wider or longer):
            if shared_px <= SEEN_SHARE * self._length_px(stations):
                return OUTSIDE
            if self._length_px(stations[self._judged[stations]]) <= MOST_SHARE * shared_px:
                return HIDDEN
        return Outcome(
            "grown" if wider or longer else "unchanged",
            width_px=widening.change_px if widening else None,
            width_uncertainty_px=widening.uncertainty_px if widening else None,
            length_px=added_px if longer else 0,
            **self._middle(added if longer and not wider else widening.stations if widening else shared),
        )

    def _widening(self, stations: Array) -> Widening | None:
        """Of the stretches that opened further than the rest, or else of the whole crack."""
        paired, widened = stations[self._paired[stations]], stations[self._widened[stations]]
        if self._length_px(paired) < 2 * self._least_px:
            return None
        whole = self._median_change(paired)
        part = self._median_change(widened) if len(widened) else whole
        everywhere = whole.change_px > whole.least_px and part.change_px < 2 * whole.change_px
        return whole if everywhere else part

    def _median_change(self, stations: Array) -> Widening:
        """Stations whose profiles were averaged together count as one, as do the lines of both visits."""
        changes_px, floor_px = self.read.change_px[stations], float(np.median(self._floors_px[stations]))
        change_px = float(np.median(changes_px))
        independent = max(1, len(stations) / (2 * (2 * AVERAGED + 1)))
        scatter_px = MEDIAN_DOUBT * np.median(np.abs(changes_px - change_px)) / np.sqrt(independent)
        uncertainty_px = np.linalg.norm((floor_px, scatter_px, DARKNESS_SHARE * change_px))
        return Widening(stations, change_px, float(uncertainty_px), float(CRACK_FLOORS * floor_px + scatter_px))

    def _length_px(self, stations: Array) -> float:
        return float(self.read.spacing_px[stations].sum())

    def _middle(self, stations: Array) -> dict[str, Any]:
        points = self.read.points[stations]
        middle = stations[np.hypot(*(points - points.mean(0)).T).argmin()]
        return {"place": self.read.points[middle], "along": tuple(self.read.tangents[middle])}
