"""From one defect's evidence to its part of the answer."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import cv2

from wallscan.arrays import Array, ByteImage
from wallscan.evidence import Evidence
from wallscan.measure import masks
from wallscan.measure.cracks import measure_cracks
from wallscan.measure.millimetres import set_millimetres
from wallscan.measure.patches import measure_patches, void_growth
from wallscan.measure.pieces import Piece, trace_pieces
from wallscan.measure.plane import WallPlane
from wallscan.measure.totals import add_up
from wallscan.photo import Photo
from wallscan.schema.answer import DefectAnswer, Region, Scale
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect, Geometry

OUTLINE_TOLERANCE_PX = 0.9  # a polygon stays within a pixel of its mask


def describe_defect(
    photo: Photo, defect: Defect, evidence: Evidence, scale: Scale | None, options: Options
) -> DefectAnswer:
    """The regions with their sizes and ratings, the totals, and the mask if it was asked for."""
    height, width = photo.rgb.shape[:2]
    seen, mask, regions = evidence.defects[defect], None, []
    if seen.heat is not None:
        heat = masks.enlarge(seen.heat, height, width)
        mask = masks.threshold(heat)
        plane, voids = WallPlane.of(scale) if scale else None, evidence.defects.get(Defect.BUGHOLE)
        regions = measure_pieces(photo, defect, trace_pieces(mask, heat), plane, voids.heat if voids else None)
    found = add_up(defect, seen.probability, regions, height * width, scale, options)
    masks.attach(found, mask, height, width, options.mask)
    return found


def measure_pieces(
    photo: Photo, defect: Defect, pieces: Sequence[Piece], plane: WallPlane | None, voids: ByteImage | None = None
) -> list[Region]:
    """A region for each piece, measured as the defect's geometry asks."""
    salt = photo.sha256.encode()
    regions = [
        Region(
            id=f"{defect}-{hashlib.sha256(salt + piece.outline.tobytes()).hexdigest()[:16]}",
            box_xyxy=piece.box_xyxy,
            polygon=_ring(piece.outline),
            holes=[_ring(hole) for hole in piece.holes] or None,
            area_px=piece.area_px,
            probability=round(piece.probability, 3),
            **sizes,
        )
        for piece, sizes in zip(pieces, _sizes(photo, defect.traits.geometry, pieces, plane, voids), strict=True)
    ]
    set_millimetres(regions, defect.traits.geometry, plane)
    return regions


def _sizes(
    photo: Photo, geometry: Geometry, pieces: Sequence[Piece], plane: WallPlane | None, voids: ByteImage | None
) -> Iterable[dict[str, Any]]:
    match geometry:
        case Geometry.LINE:
            return measure_cracks(photo.rgb, pieces, plane, voids).rows()
        case Geometry.AREA:
            return measure_patches(pieces).rows()
        case Geometry.VOID:
            return measure_patches(pieces, void_growth(photo.rgb, pieces)).rows()
        case Geometry.PLACE:
            return [{}] * len(pieces)


def _ring(contour: Array) -> Any:
    """At least three corners, which every polygon format demands."""
    for ring in (cv2.approxPolyDP(contour, OUTLINE_TOLERANCE_PX, True), contour):
        if len(ring) >= 3:
            return ring.reshape(-1, 2).tolist()
    return contour.reshape(-1, 2)[[0, -1, -1]].tolist()
