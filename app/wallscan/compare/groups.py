"""Tie the findings of two visits together. Findings that touch, at either visit, show one defect."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.compare.pair import Pair
from wallscan.measure.plane import project
from wallscan.measure.polygons import stack
from wallscan.schema.answer import Region
from wallscan.vocabulary import Defect

TOUCH_PX = 3  # in the view: about what a model's outline moves from one photo to the next


@dataclass(frozen=True)
class Findings:
    """One visit's findings of a defect."""

    regions: list[Region]
    groups: Array  # of each region
    mask: Mask  # in the view


@dataclass(frozen=True)
class Groups:
    count: int
    before: Findings
    after: Findings
    labels: Array  # in the view: each group's number, and ``count`` between them


def group_findings(pair: Pair, defect: Defect) -> Groups:
    before, after = (visit.answer.defects[defect].regions for visit in (pair.before, pair.after))
    corners, runs = stack([region.polygon for region in (*before, *after)])
    earlier = runs.sizes[: len(before)].sum()
    corners[earlier:] = pair.from_after(corners[earlier:])
    size = np.array(pair.views.shared.shape[::-1])
    corners = np.rint(project(pair.to_view, corners)).clip(-size, 2 * size).astype(np.int32)
    origin = np.minimum(corners.min(0), 0)  # the later photo may show findings beyond the earlier one
    corners -= origin
    masks = np.zeros((2, *np.maximum(corners.max(0) + 1, size - origin)[::-1]), np.uint8)
    for index, ring in enumerate(np.split(corners, runs.firsts[1:])):
        cv2.fillPoly(masks[int(index >= len(before))], [ring], 1)
    labels = cv2.connectedComponents(cv2.dilate(masks[0] | masks[1], np.ones((TOUCH_PX, TOUCH_PX))))[1]
    count = labels.max()
    labels = np.where(labels, labels - 1, count)
    groups = labels[tuple(corners[runs.firsts].T[::-1])]
    view = np.s_[-origin[1] : size[1] - origin[1], -origin[0] : size[0] - origin[0]]
    return Groups(
        count,
        Findings(before, groups[: len(before)], masks[0][view] > 0),
        Findings(after, groups[len(before) :], masks[1][view] > 0),
        labels[view],
    )
