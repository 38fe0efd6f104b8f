"""Which findings a step means by a place, also when another model has outlined them differently."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from wallscan.review.windows import Window
from wallscan.schema.answer import PhotoInfo, Point, Region

SLACK_OF_DIAGONAL, LEAST_SLACK_PX = 0.01, 4  # how far a tap, or another model's outline, may stray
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
) -> Iterator[tuple[Region, int, float]]:
    """Each finding that touches the place, the pixels that they share, and the share of it that lies there."""
    slack_px = max(LEAST_SLACK_PX, SLACK_OF_DIAGONAL * math.hypot(photo.width, photo.height))
    named = next((region for region in regions if region.polygon == place), None)
    window = Window.around([place], photo, slack_px)
    near = [] if named else [region for region in regions if window.meets(region)]
    if len(place) == 1:
        named, near = _nearest(place[0], near, slack_px), []
    if named:
        yield named, named.area_px, 1.0
    for region in near:
        own = Window.around([region.polygon], photo)
        covered, there = own.cover([region]), own.fill([place])
        if shared_px := int(np.count_nonzero(covered & there)):
            there |= own.stroke(place, 2 * slack_px, closed=True)
            yield region, shared_px, float(np.count_nonzero(covered & there) / np.count_nonzero(covered))


def _nearest(point: Point, regions: Sequence[Region], slack_px: float) -> Region | None:
    """Of two outlines around the point, the inner one."""

    def gap_px(region: Region) -> float:
        return max(0, -cv2.pointPolygonTest(np.array(region.polygon, np.int32), point, True))

    close = [region for region in regions if gap_px(region) <= slack_px]
    return min(close, key=lambda region: (gap_px(region), region.area_px), default=None)
