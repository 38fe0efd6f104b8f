"""Two photos of one wall, read at the same places with the same blur and contrast.

Places are pixels of the earlier photo. Maps have the size of its small view.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from wallscan.align import Features
from wallscan.align.homography import zoom_at
from wallscan.arrays import Array, ByteImage, RgbImage
from wallscan.compare import views
from wallscan.measure.plane import project
from wallscan.measure.profiles import blur_profiles, sample_profiles
from wallscan.measure.widths import ACROSS
from wallscan.schema.answer import Inspection

# Blur is read from how much detail of 8 to 16 px is left, against that of 20 to 60 px. Finer detail is mostly noise.
BLUR_PLACES, BLUR_REACH_PX = 200, 32
COARSE_BAND, FINE_BAND = (0.1, 0.3), (0.4, 0.8)  # radians per pixel
BLURS_PX = np.linspace(0, 8, 33)
OBLIQUITY = 0.75  # the profiles cross most edges at a slant, which stretches their blur


@dataclass(frozen=True)
class Visit:
    rgb: RgbImage
    answer: Inspection
    features: Features

    @classmethod
    def of(cls, rgb: RgbImage, answer: Inspection) -> Self:
        return cls(rgb, answer, Features.of_photo(rgb, answer.cards or ()))

    def cracks_in_view(self) -> ByteImage:
        mask = np.zeros_like(self.features.grey)
        for _, region in self.answer.findings():
            if region.centre_lines:
                cv2.fillPoly(
                    mask, [project(self.features.to_thumbnail, np.array(region.polygon)).astype(np.int32)], 255
                )
        return mask


class Pair:
    def __init__(self, before: Visit, after: Visit, homography: Array) -> None:
        self.before, self.after, self._homography = before, after, homography
        self.to_view, self.view_zoom = before.features.to_thumbnail, before.features.zoom
        between_views = after.features.to_thumbnail @ homography @ np.linalg.inv(self.to_view)
        self.views = views.register(before.features, after.features, between_views, after.cracks_in_view())
        middle = np.argwhere(self.views.shared).mean(0)[::-1] / self.view_zoom
        self.zoom = zoom_at(homography, middle)  # how much larger the later photo shows the wall
        self.pixel_px = max(1, 1 / self.zoom)  # the size of the coarser photo's pixels
        self.blur_px = self._extra_blur_px()  # of the later photo over the earlier; negative if it is the sharper

    def at(self, view_map: Array, points: Array) -> Array:
        """The map's values at places; beyond it, those at its edge."""
        x, y = np.rint(project(self.to_view, points)).clip(0, np.subtract(view_map.shape[1::-1], 1)).astype(int).T
        return view_map[y, x]

    def to_after(self, points: Array) -> Array:
        return project(self._homography, points + self.at(self.views.shifts, points) / self.view_zoom)

    def from_after(self, points: Array) -> Array:
        flat = project(np.linalg.inv(self._homography), points)
        return flat - self.at(self.views.shifts, flat) / self.view_zoom

    def profiles(self, later: bool, points: Array, directions: Array, reach_px: Array) -> Array:
        """Grey levels at ``ACROSS * reach_px``; the sharper photo's are blurred to match the other's."""
        levels = self._levels(later, points, directions, reach_px)
        blur_px = max(0, -self.blur_px if later else self.blur_px)
        return blur_profiles(levels, blur_px / (reach_px * (ACROSS[1] - ACROSS[0])))

    def _levels(self, later: bool, points: Array, directions: Array, reach_px: Array) -> Array:
        offsets_px = ACROSS * reach_px[:, None]
        if not later:
            return sample_profiles(self.before.rgb, points, directions, offsets_px)
        steps = project(self._homography, points + directions) - project(self._homography, points)
        levels = sample_profiles(self.after.rgb, self.to_after(points), steps, offsets_px)
        return 255 * cv2.pow(levels / 255, 1 / self.views.contrast)

    def _extra_blur_px(self) -> float:
        places = np.tile(self.views.busiest(BLUR_PLACES) / self.view_zoom, (2, 1))
        directions = np.eye(2).repeat(len(places) // 2, axis=0)
        reach_px = np.full(len(places), BLUR_REACH_PX * self.pixel_px)
        frequencies = np.arange(len(ACROSS)) * np.pi / (2 * BLUR_REACH_PX)
        coarse, fine = ((frequencies >= low) & (frequencies <= high) for low, high in (COARSE_BAND, FINE_BAND))
        sharpness = []  # of each photo, under each further blur
        for later in (False, True):
            levels = self._levels(later, places, directions, reach_px)
            spectra = cv2.dct(levels / (levels.mean(1, keepdims=True) + 1), flags=cv2.DCT_ROWS)
            powers = (spectra**2).mean(0) * np.exp(-((BLURS_PX[:, None] * frequencies) ** 2)) + 1e-12
            sharpness.append(np.log(powers[:, fine].sum(1) / powers[:, coarse].sum(1)))
        earlier, latest = sharpness
        lost, gained = np.interp(-latest[0], -earlier, BLURS_PX), np.interp(-earlier[0], -latest, BLURS_PX)
        return OBLIQUITY * float(lost - gained) * self.pixel_px
