"""Compare the areas of spalls, deposits and the like.

A model's outline moves from one photo to the next, so area counts as gained or lost only where the wall itself looks
different, and the wall around it does not.
"""

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.compare.groups import HIDDEN, OUTSIDE, Groups, Outcome
from wallscan.compare.pair import Pair
from wallscan.compare.views import WINDOW_PX
from wallscan.schema.comparison import ChangeKind

# Sizes are in pixels of the view. The limits were chosen with `python -m benchmarks.visits --split train`.
SEEN_SHARE = 0.3  # of a defect, to say anything of it
UNLIKE_SHARE = 0.5  # of the area that was gained or lost
DISTURBED_SHARE = 0.35  # of the wall around that area; with more, something covered it or the light is too different
GROWTH_SHARE, LEAST_GROWTH_PX = 0.15, 60

UNCHANGED = Outcome("unchanged")


def compare_areas(pair: Pair, groups: Groups) -> list[Outcome]:
    views, before, after = pair.views, groups.before.mask, groups.after.mask

    def areas(mask: Mask, labels: Array = groups.labels) -> Array:
        return np.bincount(labels[mask], minlength=groups.count + 1)[:-1]

    changed = np.where((before != after) & views.unlike, groups.labels, groups.count).astype(np.float32)
    # The wall between groups has the highest label, so eroding spreads each group's changed area over it.
    near, wider = (cv2.erode(changed, np.ones((side, side))).astype(int) for side in (WINDOW_PX + 2, 3 * WINDOW_PX))
    around = (near == groups.count) & views.shared & ~before & ~after
    disturbed = areas(around & (views.unlike | ~views.exposed), wider) > DISTURBED_SHARE * areas(around, wider)
    whole, shared = areas(before | after), areas((before | after) & views.shared)
    earlier, later = areas(before & views.shared), areas(after & views.shared)
    gained, lost = (areas(part & views.unlike) for part in (after & ~before, before & ~after))
    drawn = areas(after & ~before & views.shared)

    def outcome(group: int) -> Outcome:
        if shared[group] <= SEEN_SHARE * whole[group]:
            return OUTSIDE
        change: ChangeKind
        least = max(GROWTH_SHARE * earlier[group], LEAST_GROWTH_PX)
        if not earlier[group] and gained[group] > UNLIKE_SHARE * later[group]:
            change, area = "new", later[group]
        elif not later[group] and lost[group] > UNLIKE_SHARE * earlier[group]:
            change, area = "gone", -earlier[group]
        elif gained[group] - lost[group] > least and gained[group] > UNLIKE_SHARE * drawn[group]:
            change, area = "grown", gained[group] - lost[group]
        else:
            return UNCHANGED
        if disturbed[group]:
            return HIDDEN
        middle = np.argwhere(changed == group).mean(0)[::-1]
        return Outcome(change, place=middle / pair.view_zoom, area_px=area / pair.view_zoom**2)

    return [outcome(group) for group in range(groups.count)]
