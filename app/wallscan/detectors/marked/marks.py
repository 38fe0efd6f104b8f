"""Lay the marked areas on a reduced copy of the photo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, ByteImage, Mask, RgbImage
from wallscan.errors import BadOptionError
from wallscan.schema.areas import AREAS_FIELD, TrainingArea
from wallscan.vocabulary import Label

SUBPIXEL_BITS = 4
MIN_AREA_PX = 2  # more than a polygon in shares of the photo can enclose


@dataclass(frozen=True)
class Marks:
    """The areas that kept a cell of the grid. Both labels are among them."""

    cells: list[Array]  # of each area, as positions in the flattened grid
    deposit: Mask  # (areas,)

    def quotas(self, per_label: int) -> list[int]:
        """Each area's equal share of its label's examples, so that a large one does not drown the rest."""
        return [max(per_label // int(np.sum(self.deposit == is_deposit)), 1) for is_deposit in self.deposit]

    def thinned(self, per_label: int) -> "Marks":
        """At most ``per_label`` areas of each label, taken evenly."""
        of_label = (np.flatnonzero(self.deposit == is_deposit) for is_deposit in (True, False))
        kept = np.sort(np.concatenate([areas[:: math.ceil(len(areas) / per_label)] for areas in of_label]))
        return Marks([self.cells[at] for at in kept], self.deposit[kept])

    def impose(self, heat: ByteImage) -> ByteImage:
        """What the inspector marked stands, whatever the classifier makes of it."""
        for cells, is_deposit in zip(self.cells, self.deposit, strict=True):
            heat.put(cells, 255 * int(is_deposit))
        return heat


def check_areas(areas: Sequence[TrainingArea], rgb: RgbImage) -> None:
    size = rgb.shape[1::-1]
    for number, area in enumerate(areas):
        if cv2.contourArea(cv2.convexHull(np.clip(area.polygon, 0, size).astype(np.float32))) < MIN_AREA_PX:
            raise BadOptionError(
                f"{AREAS_FIELD}.{number} encloses no part of the photo. "
                f"Give its corners in pixels of the upright photo, which is {size[0]} x {size[1]}."
            )


def lay_marks(areas: Sequence[TrainingArea], rgb: RgbImage, grid: Array) -> Marks:
    """Where areas overlap, the smaller one holds: it is the exception to the larger."""
    scale = np.divide(grid.shape[1::-1], rgb.shape[1::-1])
    polygons = [np.array(area.polygon) * scale for area in areas]
    owners = np.zeros(grid.shape[:2], np.uint16)
    for number in sorted(range(len(areas)), key=lambda at: -cv2.contourArea(polygons[at].astype(np.float32))):
        corners = np.round((polygons[number] - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(owners, [corners], number + 1, shift=SUBPIXEL_BITS)
    marked = np.flatnonzero(owners)
    owner_of = owners.take(marked)
    kept = np.flatnonzero(np.bincount(owner_of)).tolist()
    deposit = np.array([areas[owner - 1].label == Label.EFFLORESCENCE.value for owner in kept], np.bool_)
    if deposit.all() or not deposit.any():
        raise BadOptionError(f"In {AREAS_FIELD}, one label's areas hide the other's. Mark them apart, in the photo.")
    return Marks([marked[owner_of == owner] for owner in kept], deposit)
