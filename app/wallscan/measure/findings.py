"""From one defect's evidence to its part of the answer."""

import hashlib

import cv2

from wallscan.answer import DefectAnswer, Region
from wallscan.arrays import Array
from wallscan.evidence import DefectEvidence
from wallscan.measure import masks
from wallscan.measure.shapes import Shape, trace_shapes
from wallscan.options import Options
from wallscan.photo import Photo
from wallscan.vocabulary import Defect

OUTLINE_TOLERANCE_PX = 0.9


def describe_defect(photo: Photo, defect: Defect, evidence: DefectEvidence, options: Options) -> DefectAnswer:
    height, width = photo.rgb.shape[:2]
    mask, shapes = None, []
    if evidence.heat is not None:
        heat = masks.enlarge(evidence.heat, height, width)
        mask = masks.threshold(heat)
        shapes = trace_shapes(mask, heat)
    answer = DefectAnswer(
        present=bool(shapes),
        probability=evidence.probability,
        area_ratio=sum(shape.area_px for shape in shapes) / (height * width),
        regions=[_region(photo, defect, shape) for shape in shapes],
    )
    if options.mask == "png":
        answer.mask_png = masks.empty_png(height, width) if mask is None else masks.encode_png(mask)
    elif options.mask == "rle":
        answer.mask_rle = masks.empty_rle(height, width) if mask is None else masks.encode_rle(mask)
    return answer


def _region(photo: Photo, defect: Defect, shape: Shape) -> Region:
    digest = hashlib.sha256(photo.sha256.encode() + shape.outline.tobytes()).hexdigest()
    return Region(
        id=f"{defect}-{digest[:16]}",
        box_xyxy=shape.box_xyxy,
        polygon=_ring(shape.outline),
        holes=[_ring(hole) for hole in shape.holes] or None,
        area_px=shape.area_px,
        probability=round(shape.probability, 3),
    )


def _ring(contour: Array) -> list[tuple[int, int]]:
    """At least three corners, which every polygon format demands."""
    for ring in (cv2.approxPolyDP(contour, OUTLINE_TOLERANCE_PX, True), contour):
        if len(ring) >= 3:
            return ring.reshape(-1, 2).tolist()  # type: ignore[no-any-return]
    return contour.reshape(-1, 2)[[0, -1, -1]].tolist()  # type: ignore[no-any-return]
