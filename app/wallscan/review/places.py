"""Which findings a step means by a place, also when another model has outlined them differently."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from wallscan.measure.matching import same_findings, tolerance_px
from wallscan.review.windows import Window
from wallscan.schema.answer import PhotoInfo, Point, Region

TAP_OF_DIAGONAL, LEAST_TAP_PX = 0.01, 4  # how far a finger may miss
MOSTLY = 0.75  # of a finding must lie at a place to share its fate; a longer crack that only passes through does not


def findings_within(place: Sequence[Point], regions: Sequence[Region], photo: PhotoInfo) -> list[Region]:
    """Every finding that lies mostly there: one may since have been found in several pieces."""
    return [region for region, _, share in _candidates(place, regions, photo) if share >= MOSTLY]


def finding_at(place: Sequence[Point], regions: Sequence[Region], photo: PhotoInfo) -> Region | None:
    """The finding that covers most of the place."""
    best = max(_candidates(place, regions, photo), key=lambda candidate: candidate[1], default=None)
    return best[0] if best else None


def _candidates(
    place: Sequence[Point], regions: Sequence[Region], photo: PhotoInfo
) -> list[tuple[Region, float, float]]:
    """Each finding that is the same as the place, the area that they share, and the share of it that lies there."""
    if named := next((region for region in regions if region.polygon == place), None):
        return [(named, 1, 1)]
    reach_px = max(LEAST_TAP_PX, TAP_OF_DIAGONAL * math.hypot(photo.width, photo.height))
    window = Window.around([place], photo, reach_px)
    near = [region for region in regions if window.meets(region)]
    if len(place) == 1:
        return [(tapped, 1, 1)] if (tapped := _nearest(place[0], near, reach_px)) else []
    matches = same_findings([*(region.rings for region in near), [place]], tolerance_px(photo))
    return [(near[at], cells, share) for at, other, share, cells in zip(*matches, strict=True) if other == len(near)]


def _nearest(point: Point, regions: Sequence[Region], reach_px: float) -> Region | None:
    """Of two outlines around the point, the inner one."""

    def gap_px(region: Region) -> float:
        return max(0, -cv2.pointPolygonTest(np.array(region.polygon, np.int32), point, True))

    close = [region for region in regions if gap_px(region) <= reach_px]
    return min(close, key=lambda region: (gap_px(region), region.area_px), default=None)
