"""Align two photos: keypoints or a card give guesses, and the wall's texture must confirm one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from wallscan.align.correlation import TILE_PX
from wallscan.align.features import Features
from wallscan.align.homography import fit_homography, shared_outline, shift_matrix, zoom_at
from wallscan.align.keypoints import agreeing_matches
from wallscan.align.texture import ROUGH_PX, Fit, Texture
from wallscan.align.views import is_plain
from wallscan.arrays import Array
from wallscan.measure.plane import project

GUESSES, MIN_MATCHES = 3, 4
GUESS_REACH_PX, GUESS_STIFFNESS = 12, 0.3  # keypoints are placed roughly, and say little of the tilt
MAX_ZOOM = 5
MIN_SUPPORT = 0.25  # one wall usually gives over 0.5; a date stamp, or two cracks of like shape, under 0.2


@dataclass(frozen=True)
class Alignment:
    homography: Array  # takes pixels of the first photo to pixels of the second
    overlap: tuple[float, float]  # the share of each photo that the other shows
    error_px: float  # the root mean square misfit, in the first photo
    points: Array  # (n, 2) places in the first photo at which the wall confirmed it

    def reversed(self) -> "Alignment":
        back = np.linalg.inv(self.homography)
        error_px = self.error_px * zoom_at(self.homography, self.points.mean(0))
        return Alignment(back / back[2, 2], self.overlap[::-1], error_px, project(self.homography, self.points))


@dataclass(frozen=True)
class Mismatch:
    reason: str


TOO_PLAIN = Mismatch("A photo shows too little texture to align. Include a joint, a stain or more of the crack.")
NOTHING_SHARED = Mismatch("The photos show different walls, or overlap too little. Let them share at least a third.")
REPEATING = Mismatch("The photos share only lines or a repeating pattern, which fit in several ways. Move closer.")


def align(first: Features, second: Features, guess: Array | None = None) -> Alignment | Mismatch:
    """``guess``, if given, is a homography that is right to about 2% of the photo's side."""
    if any(min(each.view.shape) < TILE_PX for each in (first, second)):
        return TOO_PLAIN
    mismatch = None
    for between_views in _guesses(first, second, guess):
        outcome = _confirm(first, second, between_views)
        if isinstance(outcome, Alignment):
            return outcome
        mismatch = outcome or mismatch
    return TOO_PLAIN if is_plain(first.view) or is_plain(second.view) else mismatch or NOTHING_SHARED


def _guesses(first: Features, second: Features, given: Array | None) -> Iterator[Array]:
    """Homographies between the views, likeliest first."""
    if given is not None:
        yield second.to_view @ given @ np.linalg.inv(first.to_view)
    for here, there in islice(agreeing_matches(first.keypoints, second.keypoints, MIN_MATCHES), GUESSES):
        agree = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=GUESS_REACH_PX)[1].ravel() > 0
        if agree.sum() >= MIN_MATCHES:
            yield fit_homography(here[agree], there[agree], GUESS_STIFFNESS)
    if len(first.cards) and len(second.cards):
        yield cv2.findHomography(first.cards[0], second.cards[0])[0]


def _confirm(first: Features, second: Features, guess: Array) -> Alignment | Mismatch | None:
    shared = shared_outline(first.view.shape[::-1], second.view.shape[::-1], guess)
    if not len(shared) or not 1 / MAX_ZOOM < (zoom := zoom_at(guess, shared.mean(0))) < MAX_ZOOM:
        return None
    if zoom >= 1:
        return _confirm_from_wide(first, second, guess, zoom)
    outcome = _confirm_from_wide(second, first, np.linalg.inv(guess), 1 / zoom)
    return outcome.reversed() if isinstance(outcome, Alignment) else outcome


def _confirm_from_wide(wide: Features, close: Features, guess: Array, zoom: float) -> Alignment | Mismatch | None:
    texture = Texture(wide, close, zoom)
    for _ in range(2):  # a guess that is some bricks out gets a second try where the grain says
        fit = texture.refine(guess)
        if fit is None or fit.support < MIN_SUPPORT:
            return None
        shift = texture.unique_shift(fit)
        if shift is None:
            break
        if np.hypot(*shift) < ROUGH_PX:
            return _between_photos(wide, close, fit)
        guess = fit.homography @ shift_matrix(shift)
    return REPEATING


def _between_photos(wide: Features, close: Features, fit: Fit) -> Alignment | None:
    homography = np.linalg.inv(close.to_view) @ fit.homography @ wide.to_view
    shared = shared_outline(wide.size, close.size, homography)
    if not len(shared):
        return None
    overlap = _share(shared, wide.size), _share(project(homography, shared), close.size)
    points = project(np.linalg.inv(wide.to_view), fit.centres)
    return Alignment(homography / homography[2, 2], overlap, fit.error_px / wide.zoom, points)


def _share(outline: Array, size: tuple[int, int]) -> float:
    return min(cv2.contourArea(outline.astype(np.float32)) / (size[0] * size[1]), 1)
