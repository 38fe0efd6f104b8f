"""Decide whether each crack is new, wider, longer, gone or as it was."""

from typing import Any

import numpy as np

from wallscan.arrays import Array
from wallscan.compare.groups import Groups
from wallscan.compare.outcome import HIDDEN, OUTSIDE, Outcome
from wallscan.compare.pair import Pair
from wallscan.compare.readings import AVERAGED, WIDE_PX, Readings, read_cracks

# Sizes are in pixels of the coarser photo. The limits were chosen with `python -m benchmarks.visits --split train`.
MIN_SIGNAL, MAX_ECHO = (
    5,
    0.3,
)  # a line is missing from the other photo if it is this plain in its own, and so faint there
SEEN_SHARE = 0.25  # of a crack, to call it unchanged
MOST_SHARE = 0.5  # of a crack, to call it new or gone
LEAST_LENGTH_PX, LENGTH_SHARE = 16, 0.04
# The uncertainty of a change of width that no length of crack averages out.
FLOOR_PX, WIDTH_SHARE = 0.12, 0.06
MEDIAN_DOUBT = 1.65 * 1.25 * 1.48  # 9 times in 10, of a median, from the median absolute deviation
# Growth is a change of this many uncertainties: all along a crack, or over a stretch of it.
CERTAIN_DOUBTS, STRETCH_DOUBTS = 2.3, 4.0
STRETCH_PX, STRETCH_WIDTHS, STRETCH_SAMPLES = 100, 12, 10

FILLED = Outcome("cannot_tell", "The crack is filled, so it has no width to compare.")


def compare_cracks(pair: Pair, groups: Groups) -> list[Outcome]:
    read = read_cracks(pair, groups)
    runs = read.runs
    missing = runs.median(read.clear & (read.signal > MIN_SIGNAL) & (read.echo < MAX_ECHO), 2 * AVERAGED)
    known = pair.at(groups.before.mask, read.points)
    added, lost = missing & read.later & ~known, missing & ~read.later
    judged = read.clear | (read.shared & (read.echo > MAX_ECHO) & (read.signal > MIN_SIGNAL))
    # Beside new line, averaged profiles hold some of it, which is no change of width.
    paired = judged & ~(added | lost)[runs.neighbours(AVERAGED)].any(0)
    changes_px = read.change_px
    floors_px = FLOOR_PX * pair.pixel_px + WIDTH_SHARE * read.width_px.clip(max=WIDE_PX[0] * pair.pixel_px)

    stretch = np.maximum(STRETCH_PX * pair.pixel_px, STRETCH_WIDTHS * read.width_px) / read.spacing_px.clip(0.1)
    window = runs.window(stretch / 2, STRETCH_SAMPLES)
    beyond = paired & (changes_px > STRETCH_DOUBTS * floors_px)
    widened = (beyond[window].mean(0) > 0.7) & (runs.sizes.repeat(runs.sizes) > stretch) & paired

    is_open = np.zeros(groups.count, bool)
    for findings in (groups.before, groups.after):
        is_open[findings.groups[[not crack.filled for crack in findings.regions]]] = True

    def outcome(group: int, mine: Array) -> Outcome:
        def length_px(stations: Array) -> float:
            return float(read.spacing_px[mine] @ stations[mine])

        before_px, after_px, added_px = length_px(~read.later), length_px(read.later), length_px(added)
        least_px = max(LEAST_LENGTH_PX * pair.pixel_px, LENGTH_SHARE * before_px)
        longer = added_px > least_px
        if longer and not before_px and added_px > MOST_SHARE * length_px(read.shared):
            return Outcome("new", length_px=added_px, **_middle(read, mine[added[mine]]))
        if length_px(lost) > max(MOST_SHARE * length_px(read.shared & ~read.later), least_px) and not after_px:
            return Outcome("gone", length_px=-length_px(lost), **_middle(read, mine))
        change_px = doubt_px = None
        chosen, wider = mine[paired[mine]], False
        if length_px(paired) > 0:
            change_px, doubt_px = _median_change(changes_px[chosen], floors_px[chosen])
            if (part := mine[widened[mine]]).size and np.median(
                changes_px[part]
            ) > change_px + CERTAIN_DOUBTS * doubt_px:
                chosen, (change_px, doubt_px) = part, _median_change(changes_px[part], floors_px[part])
            wider = (
                change_px > CERTAIN_DOUBTS * doubt_px
                and len(chosen) * read.spacing_px[chosen].mean() > 2 * LEAST_LENGTH_PX
            )
        if not (wider or longer):
            if length_px(read.shared) <= SEEN_SHARE * (before_px + after_px):
                return OUTSIDE
            if length_px(judged) <= MOST_SHARE * length_px(read.shared):
                return HIDDEN
            if not is_open[group]:
                return FILLED
        return Outcome(
            "grown" if wider or longer else "unchanged",
            width_px=change_px,
            width_doubt_px=doubt_px,
            length_px=added_px if longer else 0,
            **_middle(read, mine[added[mine]] if longer and not wider else chosen if chosen.size else mine),
        )

    order = np.argsort(read.groups, kind="stable")
    members = np.split(order, np.bincount(read.groups).cumsum()[:-1])
    return [outcome(group, mine) for group, mine in enumerate(members)]


def _median_change(changes_px: Array, floors_px: Array) -> tuple[float, float]:
    """And its uncertainty. Stations whose profiles were averaged together count as one, as do both visits' lines."""
    change_px = np.median(changes_px)
    independent = max(1, len(changes_px) / (2 * (2 * AVERAGED + 1)))
    scatter_px = MEDIAN_DOUBT * np.median(np.abs(changes_px - change_px)) / np.sqrt(independent)
    return float(change_px), float(np.hypot(np.median(floors_px), scatter_px))


def _middle(read: Readings, stations: Array) -> dict[str, Any]:
    points = read.points[stations]
    middle = stations[np.hypot(*(points - points.mean(0)).T).argmin()]
    return {"place": read.points[middle], "along": tuple(read.tangents[middle])}
