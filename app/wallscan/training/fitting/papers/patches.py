"""The crack paper's labelled 200 x 200 patches, cut from photos with labels or masks."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from wallscan.arrays import Array, Mask
from wallscan.detectors.steerable import LABELS, grey_pyramid, window_features
from wallscan.features.projection import COLUMNS, FALLING, POINTS, RISING, ROWS, SIDE
from wallscan.features.scales import resize, window_grid
from wallscan.features.steerable import steerable_response
from wallscan.training.datasets.dataset import Sample
from wallscan.vocabulary import TASK_DEFECTS, Defect, Label

WINDOWS_PER_LEVEL = 4  # of one photo; more would only repeat it
MIN_CRACK_LENGTH = 0.55  # of the side; a window that a crack only clips teaches nothing
MIN_ELONGATION = 2.0
MIN_PEAK = 1.0  # natural logarithm of a band's energy over the typical band's
MIN_SPALL_SHARE = 0.15
_LABEL_OF_PROJECTION = {
    ROWS: Label.TRANSVERSE_CRACK,
    COLUMNS: Label.LONGITUDINAL_CRACK,
    RISING: Label.DIAGONAL_CRACK,
    FALLING: Label.DIAGONAL_CRACK,
}


class Patch(NamedTuple):
    features: Array
    label: int  # index into LABELS


def labelled_patches(sample: Sample, seed: int, r: float) -> list[Patch]:
    """A few windows of each level whose class is clear."""
    random = np.random.default_rng(seed)
    truths = {defect: truth for defect, truth in sample.outlines().items() if defect in TASK_DEFECTS}
    patches = []
    for level, grey in enumerate(grey_pyramid(sample.rgb())):
        response = steerable_response(grey, r)
        features = window_features(response).reshape(-1, 4 * POINTS)
        masks = {defect: _windows(truth.mask, response) for defect, truth in truths.items()}
        unknown = sum(
            _windows(~truth.known, response).mean(axis=(1, 2)) for truth in truths.values() if not truth.known.all()
        )
        unclear = np.broadcast_to(unknown, len(features)) > 0.25
        found: list[Patch] = []
        for index in random.permutation(len(features))[: 4 * WINDOWS_PER_LEVEL]:
            label = _label(sample, level, features[index], {defect: mask[index] for defect, mask in masks.items()})
            if label and not unclear[index] and (label.defect is not Defect.CRACK or label is _seen(features[index])):
                found.append(Patch(features[index], LABELS.index(label)))
        patches += found[:WINDOWS_PER_LEVEL]
    return patches


def turned(patch: Patch) -> list[Patch]:
    """The patch in its eight turns and mirror images, which only reorder its features."""
    rows, columns, rising, falling = patch.features.reshape(4, POINTS)
    swap = {Label.LONGITUDINAL_CRACK: Label.TRANSVERSE_CRACK, Label.TRANSVERSE_CRACK: Label.LONGITUDINAL_CRACK}
    label, patches = LABELS[patch.label], []
    for step in range(8):
        patches.append(Patch(np.concatenate([rows, columns, rising, falling]), LABELS.index(label)))
        if step % 2:  # mirror left to right
            columns, rising, falling = columns[::-1], falling, rising
        else:  # transpose
            rows, columns, falling, label = columns, rows, falling[::-1], swap.get(label, label)
    return patches


def _windows(mask: Mask, response: Array) -> Array:
    scaled = resize(mask.view(np.uint8) * np.uint8(255), response.shape[1], response.shape[0])
    return window_grid(scaled > 16, SIDE).reshape(-1, SIDE, SIDE)


def _label(sample: Sample, level: int, features: Array, masks: dict[Defect, Mask]) -> Label | None:
    defects = (Defect.CRACK, Defect.SPALL)
    unplaced = [defect for defect in defects if sample.present.get(defect) and defect not in masks]
    if unplaced:
        # Only the whole photo is sure to show the defect.
        if level > 0 or len(unplaced) > 1:
            return None
        return sample.label or (Label.SPALL if unplaced == [Defect.SPALL] else _seen(features))
    crack, spall = (masks.get(defect, np.zeros((1, 1), bool)) for defect in defects)
    if spall.mean() >= MIN_SPALL_SHARE:
        return Label.SPALL
    if crack.any():
        return _direction(crack) if spall.mean() < MIN_SPALL_SHARE / 5 else None
    return None if spall.any() else Label.INTACT


def _direction(crack: Mask) -> Label | None:
    """By the mask's long axis, to the nearest 45 degrees."""
    moments = cv2.moments(crack.view(np.uint8), binaryImage=True)
    xx, yy, xy = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    across, along = np.sqrt(12 * np.linalg.eigvalsh([[xx, xy], [xy, yy]]).clip(0))
    if along < max(MIN_CRACK_LENGTH * SIDE, MIN_ELONGATION * across):
        return None
    eighths = round(abs(math.degrees(math.atan2(2 * xy, xx - yy) / 2)) / 45)
    return (Label.TRANSVERSE_CRACK, Label.DIAGONAL_CRACK, Label.LONGITUDINAL_CRACK)[eighths]


def _seen(features: Array) -> Label | None:
    """The direction of the projection with the highest peak, if it stands out. Corner bands are too small to count.

    A crack that the features do not show would teach the machines that smooth walls are cracked.
    """
    projections = features.reshape(4, POINTS).copy()
    projections[[RISING, FALLING], :: POINTS - 1] = -np.inf
    if projections.max() - np.median(features) < MIN_PEAK:
        return None
    return _LABEL_OF_PROJECTION[int(projections.max(axis=1).argmax())]
