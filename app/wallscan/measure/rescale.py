"""Carry the scale of one photo over to another of the same wall."""

import math

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.measure.millimetres import set_millimetres
from wallscan.measure.plane import WallPlane, project
from wallscan.measure.quality import set_scale
from wallscan.measure.ratings import scales_of
from wallscan.measure.scale import describe_plane
from wallscan.measure.totals import add_up
from wallscan.schema.answer import Answer, Inspection, PhotoInfo, Scale, ScaleSource

# Added to the uncertainty of a scale that is carried: once, and for each photo's side that it is carried.
CARRY_ERROR, CARRY_ERROR_PER_SIDE = 0.02, 0.01
SHARE_GRID = 256  # cells along each side, to find the share of a photo that is excluded
LEAST_INSPECTED_SHARE = 0.05  # with less left, finding nothing says nothing of the photo


def carry_scale(answer: Inspection, to_mm: Array, source: str, scale: Scale, source_mm: Array) -> Inspection:
    """A copy with its millimetres and ratings from the homography ``to_mm``. A review that it follows still holds.

    ``scale`` is that of the photo called ``source``, whose centre lies at ``source_mm`` on the same plane.
    """
    photo, centre = answer.photo, centre_of(answer.photo)
    side_mm = math.sqrt(WallPlane(to_mm).mm2_per_px(centre)[0] * photo.width * photo.height)
    sides = float(np.linalg.norm(project(to_mm, centre) - source_mm)) / side_mm
    plane = WallPlane(to_mm, round(scale.uncertainty + CARRY_ERROR + CARRY_ERROR_PER_SIDE * sides, 3), tuple(centre[0]))
    carried = answer.model_copy(update={"defects": {}})
    described = less_excluded(describe_plane(plane, ScaleSource.OVERLAP, photo, answer.cards or ()), answer)
    set_scale(carried, described, f"The scale was carried over from {source}.")
    for defect, found in answer.defects.items():
        regions = [region.model_copy() for region in found.regions]
        set_millimetres(regions, defect.traits.geometry, plane)
        totals = add_up(defect, found.probability, regions, photo.width * photo.height, described, scales_of(answer))
        carried.defects[defect] = totals.model_copy(update={"mask_png": found.mask_png, "mask_rle": found.mask_rle})
    return carried


def centre_of(photo: PhotoInfo) -> Array:
    """As points ``(1, 2)``."""
    return np.array([(photo.width / 2, photo.height / 2)])


def inspected_share(answer: Answer) -> float:
    """Of the photo, less the areas that a review excluded."""
    cell_px = np.array([answer.photo.width, answer.photo.height]) / SHARE_GRID
    cells = np.ones((SHARE_GRID, SHARE_GRID), np.uint8)
    for polygon in answer.review.excluded if answer.review else ():
        cv2.fillPoly(cells, [np.rint(np.array(polygon) / cell_px - 0.5).astype(np.int32)], 0)
    return float(cells.mean())


def less_excluded(scale: Scale, answer: Answer) -> Scale:
    """An excluded area is no wall."""
    share = max(inspected_share(answer), LEAST_INSPECTED_SHARE)
    return scale.model_copy(update={"wall_area_mm2": scale.wall_area_mm2 * share})
