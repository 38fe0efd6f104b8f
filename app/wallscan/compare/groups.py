"""Tie the findings of two visits together. Each group shows one defect, and has one outcome."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from wallscan.arrays import Array, Mask
from wallscan.compare.pair import Pair
from wallscan.measure.matching import same_findings, tolerance_px
from wallscan.measure.plane import project
from wallscan.measure.polygons import stack
from wallscan.schema.answer import Region
from wallscan.schema.comparison import ChangeKind
from wallscan.vocabulary import Defect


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


@dataclass(frozen=True)
class Outcome:
    """What became of a group. Places and sizes are in pixels of the earlier photo."""

    change: ChangeKind
    reason: str | None = None
    place: Array | None = None
    along: tuple[float, float] = (1, 0)  # a crack's direction there
    width_px: float | None = None
    width_uncertainty_px: float | None = None
    length_px: float | None = None
    area_px: float | None = None


OUTSIDE = Outcome("cannot_tell", "Most of it lies outside the part of the wall that both photos show.")
HIDDEN = Outcome(
    "cannot_tell", "One photo does not show that place well enough: it is covered, or lit too differently."
)


def group_findings(pair: Pair, defect: Defect) -> Groups:
    before, after = (visit.answer.defects[defect].regions for visit in (pair.before, pair.after))
    corners, runs = stack([region.polygon for region in (*before, *after)])
    earlier = runs.sizes[: len(before)].sum()
    corners[earlier:] = pair.from_after(corners[earlier:])
    size = np.array([pair.before.answer.photo.width, pair.before.answer.photo.height])
    corners = corners.clip(-size, 2 * size)  # the later photo may show findings far beyond the earlier one
    outlines = [[ring] for ring in np.split(corners, runs.firsts[1:])]
    matches = same_findings(outlines, tolerance_px(pair.before.answer.photo))
    ties = sparse.csr_array((np.ones(len(matches.first)), matches[:2]), (len(outlines),) * 2)
    count, groups = connected_components(ties, directed=False)
    masks = np.zeros((2, *pair.views.shared.shape), np.uint8)
    labels = np.full(pair.views.shared.shape, count, np.int32)
    for index, ring in enumerate(np.split(np.rint(project(pair.to_view, corners)).astype(np.int32), runs.firsts[1:])):
        cv2.fillPoly(masks[int(index >= len(before))], [ring], 1)
        cv2.fillPoly(labels, [ring], int(groups[index]))
    return Groups(
        count,
        Findings(before, groups[: len(before)], masks[0] > 0),
        Findings(after, groups[len(before) :], masks[1] > 0),
        labels,
    )
