"""Refine a guessed homography on the wall's texture, or find that the texture does not bear it out."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.align.correlation import locate_tile, match_tiles
from wallscan.align.detail import even_detail, grain
from wallscan.align.features import Features
from wallscan.align.homography import fit_homography, misfits
from wallscan.arrays import Array, ByteImage, FloatImage
from wallscan.measure.plane import project

ROUNDS = 6
ROUGH_PX, AGREEMENT_PX, SETTLED_PX = 3, 1.5, 1.0
MIN_TILES = 6
PROBES, MIN_UNIQUE = 12, 3  # tiles that are sought in the whole thumbnail, and how many must have one clear place
# The rim of the overlap, and the windows that are correlated in it. On real pairs, years apart too, over 0.4 of a rim
# matches; on two walls with one gauge, under 0.3.
RIM_PX, RIM_WINDOW_PX, RIM_STEP_PX, LEAST_RIM_MATCHED = 24, 32, 4, 1 / 3
DETAILED, CORRELATED = 0.4, 0.35  # a window's mean square, and its correlation coefficient
LEAST_RIM_DETAILED = 0.15  # a plainer rim, as of paint, speaks neither for nor against


@dataclass(frozen=True)
class Fit:
    homography: Array  # from the wide thumbnail to the close one
    centres: Array  # (n, 2) of the tiles that agree, in the wide thumbnail
    support: float  # their share of the textured tiles, times their mean likeness
    error_px: float
    grey: ByteImage  # the close thumbnail, laid on the wide one
    overlap: ByteImage  # where both show the wall
    detail: FloatImage  # of `grey`, there


class Texture:
    """Two thumbnails, compared at the resolution of the ``wide`` one; ``close`` is ``zoom`` times as large."""

    def __init__(self, wide: Features, close: Features, zoom: float) -> None:
        self._zoom, self._wide_wall, self._close_wall = zoom, wide.wall, close.wall
        self._wide = wide.grey
        self._detail = even_detail(wide.grey) * self._wide_wall
        self._close = cv2.GaussianBlur(close.grey, (0, 0), 0.5 * np.sqrt(zoom**2 - 1) + 0.01)

    def refine(self, homography: Array) -> Fit | None:
        """Each round fits the tiles that agree, which brings tiles further off within reach of the next."""
        grey, overlap, detail = self._warp(homography)
        for _ in range(ROUNDS):
            tiles = match_tiles(self._detail, detail, overlap)
            here, moved = tiles.centres, tiles.centres + tiles.shifts
            if len(here) < MIN_TILES:
                return None
            agree = cv2.estimateAffine2D(here, moved, ransacReprojThreshold=ROUGH_PX, maxIters=300)[1].ravel() > 0
            agree = max(agree, np.hypot(*tiles.shifts.T) < ROUGH_PX, key=np.sum)
            before, there = project(homography, here), project(homography, moved)
            for reach_px in (ROUGH_PX, AGREEMENT_PX, AGREEMENT_PX):
                if agree.sum() < MIN_TILES:
                    return None
                homography = fit_homography(here[agree], there[agree])
                errors = misfits(homography, here, there) / self._zoom
                agree = errors < reach_px
            if agree.sum() < MIN_TILES:
                return None
            grey, overlap, detail = self._warp(homography)
            if misfits(homography, here, before).max() < SETTLED_PX * self._zoom:
                break
        support = tiles.likeness[agree].sum() / max(tiles.textured, MIN_TILES)
        return Fit(homography, here[agree], support, float(np.sqrt(np.mean(errors[agree] ** 2))), grey, overlap, detail)

    def matches_only_an_island(self, fit: Fit) -> bool:
        """A wall runs on to the edge of the overlap. A gauge that was held against two walls does not."""
        rim = fit.overlap - cv2.erode(fit.overlap, np.ones((2 * RIM_PX + 1,) * 2), borderValue=0)
        first, second = self._detail * rim, fit.detail * rim
        products = rim.astype(np.float32), first * first, second * second, first * second
        small = [
            cv2.resize(each, None, fx=1 / RIM_STEP_PX, fy=1 / RIM_STEP_PX, interpolation=cv2.INTER_AREA)
            for each in products
        ]
        window, on_rim = (RIM_WINDOW_PX // RIM_STEP_PX,) * 2, small[0] > 0.5
        cover, first_power, second_power, common = (cv2.blur(each, window)[on_rim] for each in small)
        detailed = np.maximum(first_power, second_power) > DETAILED * cover
        matched = common[detailed] > CORRELATED * np.sqrt(np.abs(first_power * second_power))[detailed]
        return bool(detailed.mean() > LEAST_RIM_DETAILED and matched.mean() < LEAST_RIM_MATCHED)

    def unique_shift(self, fit: Fit) -> Array | None:
        """The shift from the fit at which several tiles match far better than anywhere else; zero if it is right.

        Brick, tiles and formwork also fit when they are a course out, and so does another wall of the same bond.
        """
        probes = np.random.default_rng(0).permutation(fit.centres)[:PROBES]
        for first, second, halved in self._details(fit):
            shifts = []
            for centre in probes[: PROBES // 2 if halved else PROBES]:
                if (shift := locate_tile(first, second, centre, halved)) is not None:
                    shifts.append(shift)
                    reach_px = ROUGH_PX + 0.1 * np.hypot(*shift)
                    if (np.hypot(*(shifts - shift).T) <= reach_px).sum() >= MIN_UNIQUE:
                        return shift
        return None

    def _details(self, fit: Fit) -> Iterator[tuple[FloatImage, FloatImage, bool]]:
        """Of both thumbnails: halved, which is quickest and mostly enough; whole; and with the joints blanked."""
        yield cv2.pyrDown(self._detail), cv2.pyrDown(fit.detail), True
        yield self._detail, fit.detail, False
        yield grain(self._wide, self._wide_wall), grain(fit.grey, fit.overlap), False

    def _warp(self, homography: Array) -> tuple[ByteImage, ByteImage, FloatImage]:
        """The close thumbnail as the wide one would see it, where both show the wall, and its detail there."""
        size, back = self._detail.shape[::-1], cv2.WARP_INVERSE_MAP
        overlap = cv2.warpPerspective(self._close_wall, homography, size, flags=back) & self._wide_wall
        grey = cv2.warpPerspective(
            self._close, homography, size, flags=back | cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return grey, overlap, even_detail(grey) * overlap
