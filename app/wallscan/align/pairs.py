"""Align two photos: keypoints or a card give guesses, and the wall's texture must confirm one."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.align.correlation import TILE_PX
from wallscan.align.detail import is_plain
from wallscan.align.features import Features
from wallscan.align.homography import shared_outline, shift_matrix, zoom_at
from wallscan.align.keypoints import guess_homographies
from wallscan.align.texture import ROUGH_PX, Fit, Texture
from wallscan.arrays import Array
from wallscan.measure.plane import frame_of, project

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
ONE_OBJECT = Mismatch("The photos share a gauge or another object, but not the wall around it.")
REPEATING = Mismatch("The photos share only lines or a repeating pattern, which fit in several ways. Move closer.")


def align(first: Features, second: Features) -> Alignment | Mismatch:
    if any(min(each.grey.shape) < TILE_PX for each in (first, second)):
        return TOO_PLAIN
    mismatch, tried = None, list[Array]()
    for guess in _guesses(first, second):
        corners = project(guess, frame_of(first.grey.shape[::-1]))
        if any(np.abs(corners - earlier).max() < TILE_PX for earlier in tried):
            continue
        tried.append(corners)
        outcome = _confirm(first, second, guess)
        if isinstance(outcome, Alignment):
            return outcome
        mismatch = outcome or mismatch
    return TOO_PLAIN if is_plain(first.grey) or is_plain(second.grey) else mismatch or NOTHING_SHARED


def _guesses(first: Features, second: Features) -> Iterator[Array]:
    """Homographies between the thumbnails, likeliest first."""
    yield from guess_homographies(first.keypoints, second.keypoints)
    if len(first.cards) and len(second.cards):
        yield cv2.findHomography(first.cards[0], second.cards[0])[0]


def _confirm(first: Features, second: Features, guess: Array) -> Alignment | Mismatch | None:
    shared = shared_outline(first.grey.shape[::-1], second.grey.shape[::-1], guess)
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
        if texture.matches_only_an_island(fit):
            return ONE_OBJECT
        shift = texture.unique_shift(fit)
        if shift is None:
            break
        if np.hypot(*shift) < ROUGH_PX:
            return _between_photos(wide, close, fit)
        guess = fit.homography @ shift_matrix(shift)
    return REPEATING


def _between_photos(wide: Features, close: Features, fit: Fit) -> Alignment | None:
    homography = np.linalg.inv(close.to_thumbnail) @ fit.homography @ wide.to_thumbnail
    shared = shared_outline(wide.size, close.size, homography)
    if not len(shared):
        return None
    overlap = _share(shared, wide.size), _share(project(homography, shared), close.size)
    points = project(np.linalg.inv(wide.to_thumbnail), fit.centres)
    return Alignment(homography / homography[2, 2], overlap, fit.error_px / wide.zoom, points)


def _share(outline: Array, size: tuple[int, int]) -> float:
    return min(cv2.contourArea(outline.astype(np.float32)) / (size[0] * size[1]), 1)
