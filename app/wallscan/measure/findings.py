"""From one defect's evidence to its part of the answer."""

import hashlib
import math
from itertools import pairwise
from typing import Any, Literal

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.evidence import DefectEvidence
from wallscan.measure import masks, ratings
from wallscan.measure.cracks import measure_cracks
from wallscan.measure.patches import measure_patches, void_growth
from wallscan.measure.scale import Calibration
from wallscan.measure.shapes import Shape, trace_shapes
from wallscan.photo import Photo
from wallscan.schema.answer import DefectAnswer, Region, SizeClass
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect, Geometry, RatedBy

OUTLINE_TOLERANCE_PX = 0.9
SIZE_CLASSES = {"mm": (0, 2, 5, 10, 15, math.inf), "px": (0, 8, 16, 32, 64, math.inf)}


def describe_defect(
    photo: Photo, defect: Defect, evidence: DefectEvidence, calibration: Calibration, options: Options
) -> DefectAnswer:
    """The regions with their sizes and ratings, the totals, and the mask if it was asked for."""
    height, width = photo.rgb.shape[:2]
    answer = DefectAnswer(present=evidence.present, probability=evidence.probability, area_ratio=0, regions=[])
    mask = None
    if evidence.heat is not None:
        heat = masks.enlarge(evidence.heat, height, width)
        mask = masks.threshold(heat)
        shapes = trace_shapes(mask, heat)
        sizes = _measure(photo, defect, shapes, calibration)
        answer.regions = _regions(photo, defect, shapes, sizes)
        answer.count = len(shapes)
        answer.area_ratio = sum(shape.area_px for shape in shapes) / (height * width)
        answer = answer.model_copy(update=_totals(defect, sizes, calibration, height * width))
        _rate(defect, answer, sizes, calibration, options)
    if options.mask == "png":
        answer.mask_png = masks.empty_png(height, width) if mask is None else masks.encode_png(mask)
    elif options.mask == "rle":
        answer.mask_rle = masks.empty_rle(height, width) if mask is None else masks.encode_rle(mask)
    return answer


def _measure(photo: Photo, defect: Defect, shapes: list[Shape], calibration: Calibration) -> dict[str, Any]:
    if defect.traits.geometry is Geometry.PLACE:
        return {}
    if defect.traits.geometry is Geometry.LINE:
        return measure_cracks(photo.rgb, shapes, calibration.plane)
    growth_px = void_growth(photo.rgb, shapes) if defect.traits.geometry is Geometry.VOID else 0
    return measure_patches(shapes, calibration.plane, growth_px)


def _plain(values: Any) -> Any:
    """Arrays as Python numbers of five significant digits; NaN, which stands for "does not apply", as None."""
    if isinstance(values, list):
        return values
    shift = 10 ** (4 - np.floor(np.log10(np.abs(values, dtype=float) + 1e-30))).clip(0, 12)
    return np.where(np.isnan(values), np.array(None), np.rint(values * shift) / shift).tolist()


def _regions(photo: Photo, defect: Defect, shapes: list[Shape], sizes: dict[str, Any]) -> list[Region]:
    salt, rows = photo.sha256.encode(), zip(*map(_plain, sizes.values()), strict=True) if sizes else [()] * len(shapes)
    return [
        Region(
            id=f"{defect}-{hashlib.sha256(salt + shape.outline.tobytes()).hexdigest()[:16]}",
            box_xyxy=shape.box_xyxy,
            polygon=_ring(shape.outline),
            holes=[_ring(hole) for hole in shape.holes] or None,
            area_px=shape.area_px,
            probability=round(shape.probability, 3),
            **dict(zip(sizes, row, strict=True)),
        )
        for shape, row in zip(shapes, rows, strict=True)
    ]


def _ring(contour: Array) -> Any:
    """At least three corners, which every polygon format demands."""
    for ring in (cv2.approxPolyDP(contour, OUTLINE_TOLERANCE_PX, True), contour):
        if len(ring) >= 3:
            return ring.reshape(-1, 2).tolist()
    return contour.reshape(-1, 2)[[0, -1, -1]].tolist()


def _totals(defect: Defect, sizes: dict[str, Any], calibration: Calibration, photo_px: int) -> dict[str, Any]:
    if defect.traits.geometry is Geometry.PLACE:
        return {}
    scale = calibration.scale
    units: list[Literal["px", "mm"]] = ["px", "mm"] if scale else ["px"]
    totals = {}
    for unit in units:
        if defect is Defect.CRACK:
            totals[f"length_{unit}"] = sizes[f"length_{unit}"].sum()
            totals[f"max_width_{unit}"] = sizes[f"max_width_{unit}"].max()
        else:
            totals[f"largest_diameter_{unit}"] = sizes[f"diameter_{unit}"].max()
    if defect is not Defect.CRACK:
        area = np.pi / 4 * (sizes[f"diameter_{units[-1]}"] ** 2).sum()
        totals["surface_share"] = np.minimum(area / (scale.wall_area_mm2 if scale else photo_px), 1)
        totals |= {"area_mm2": area} if scale else {}
    totals = {name: _plain(total) for name, total in totals.items()}
    if defect is Defect.BUGHOLE:
        totals["size_distribution"] = _size_classes(sizes[f"diameter_{units[-1]}"], units[-1])
    return totals


def _size_classes(diameters: Array, unit: Literal["px", "mm"]) -> list[SizeClass]:
    counts = np.histogram(diameters, SIZE_CLASSES[unit])[0].tolist()
    return [
        SizeClass(at_least=low, under=high if high < math.inf else None, unit=unit, count=count)
        for (low, high), count in zip(pairwise(SIZE_CLASSES[unit]), counts, strict=True)
    ]


def _rate(
    defect: Defect, answer: DefectAnswer, sizes: dict[str, Any], calibration: Calibration, options: Options
) -> None:
    plane, scale = calibration.plane, calibration.scale
    if plane is None or scale is None:
        return
    if defect.traits.rated_by is RatedBy.VOID_SHARE:
        centres_mm = plane.to_mm(np.array([region.box_xyxy for region in answer.regions]).reshape(-1, 2, 2).mean(1))
        answer.rating = ratings.rate_voids(
            sizes["diameter_mm"], centres_mm, scale.wall_area_mm2, scale.mm_per_px, options.bughole_rating
        )
        return
    for region in answer.regions:
        region.rating = ratings.rate_finding(region, defect.traits.rated_by, options.crack_rating)
    answer.rating = ratings.worst_rating(answer.regions)
