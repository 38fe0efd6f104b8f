"""From a present defect's logits to a heat map in which each connected piece is one finding."""

import math
from itertools import compress

import cv2
import numpy as np
from scipy.special import expit

from wallscan.arrays import Array, ByteImage, FloatImage
from wallscan.detectors.network.joining import ADDED_HEAT, join_lines, join_patches, rings_of
from wallscan.detectors.network.parameters import Outlining

LOGIT_STEP = 1 / 16
HEAT_OF_STEP = np.round(255 * expit((np.arange(256) - 127.5) * LOGIT_STEP)).astype(np.uint8)


def blended(scene: FloatImage, detail: FloatImage | None, rule: Outlining) -> FloatImage:
    """Both networks' logits on the finer grid."""
    if detail is None:
        return cv2.resize(scene, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)  # or outlines show the grid
    return cv2.addWeighted(detail, rule.detail_share, cv2.resize(scene, detail.shape[::-1]), 1 - rule.detail_share, 0)


def heat_of(logits: FloatImage, rule: Outlining, is_line: bool) -> ByteImage:
    """Join pieces across small gaps, drop crumbs and fill specks."""
    # Where the photo as a whole convinces but no cell does, the likeliest cells are shown.
    bias = max(rule.bias, rule.least_peak - float(logits.max()))
    steps = cv2.addWeighted(logits, 1 / LOGIT_STEP, logits, 0, 127.5 + bias / LOGIT_STEP, dtype=cv2.CV_8U)
    heat = cv2.LUT(steps, HEAT_OF_STEP)
    if rule.gap:
        heat = (join_lines if is_line else join_patches)(heat, rule.gap * math.hypot(*heat.shape))
    _drop_crumbs(heat, rule)
    if rule.hole_share:
        _fill_holes(heat, rule.hole_share)
    return heat


def _area(ring: Array) -> float:
    return cv2.contourArea(ring) + len(ring) / 2 + 1  # Pick's theorem


def _drop_crumbs(heat: ByteImage, rule: Outlining) -> None:
    rings = rings_of(heat, cv2.RETR_EXTERNAL)[0]
    areas = [_area(ring) for ring in rings]
    least_area = max(rule.crumb_cells, rule.crumb_share * (largest := max(areas)))
    least_extent, least_heat = rule.crumb_extent * math.hypot(*heat.shape), 255 * expit(rule.crumb_peak)

    def is_crumb(ring: Array, area: float) -> bool:
        x, y, width, height = cv2.boundingRect(ring)
        small = area < least_area or math.hypot(width, height) < least_extent
        return small or bool(heat[y : y + height, x : x + width].max() < least_heat)

    crumbs = [ring for ring, area in zip(rings, areas, strict=True) if area < largest and is_crumb(ring, area)]
    cv2.fillPoly(heat, crumbs, 0)


def _fill_holes(heat: ByteImage, share: float) -> None:
    rings, parents = rings_of(heat, cv2.RETR_CCOMP)
    areas = np.array([_area(ring) for ring in rings])
    specks = (parents >= 0) & (areas < share * areas[parents])
    cv2.fillPoly(heat, list(compress(rings, specks)), ADDED_HEAT)
