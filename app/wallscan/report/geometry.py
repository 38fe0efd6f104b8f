"""Findings as shapes for other programs: COCO, GeoJSON and DXF."""

import io
import json
from typing import Any

import numpy as np

from wallscan.arrays import Array, RgbImage
from wallscan.errors import BadOptionError
from wallscan.measure.plane import project
from wallscan.report import wording
from wallscan.schema.answer import Answer, Region
from wallscan.vocabulary import Defect

CATEGORY_IDS = {defect: number for number, defect in enumerate(Defect, 1)}
GEOMETRY_FIELDS = {"polygon", "holes", "centre_lines", "rating"}


def edge_rings(region: Region) -> list[Array]:
    """The outline and the holes, moved from the centres of the outermost pixels to their edges."""
    outline = np.array(region.polygon, float)
    if _signed_area(outline) == 0:
        x0, y0, x1, y1 = np.subtract(region.box_xyxy, 0.5)
        return [np.array([(x0, y0), (x0, y1), (x1, y1), (x1, y0)])]
    rings = []
    for ring in (outline, *(np.array(hole, float) for hole in region.holes or [])):
        sides = np.roll(ring, -1, axis=0) - ring
        outward = sides[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*sides.T), 1)[:, None]
        before = np.roll(outward, 1, axis=0)
        mitre = np.maximum(1 + (outward * before).sum(1, keepdims=True), 0.5)
        rings.append(ring + 0.5 * (outward + before) / mitre)
    return rings


def _signed_area(ring: Array) -> float:
    return float(ring[:, 0] @ np.roll(ring[:, 1], -1) - ring[:, 1] @ np.roll(ring[:, 0], -1)) / 2


def _closed(ring: Array) -> Array:
    return np.vstack([ring, ring[:1]])


def _facts(region: Region) -> dict[str, Any]:
    rating = {"rating": region.rating.text, "rating_scale": region.rating.scale} if region.rating else {}
    return {**region.model_dump(exclude=GEOMETRY_FIELDS, exclude_none=True), **rating}


class CocoReport:
    """Instance labels in the upright photo's pixels."""

    def __init__(self) -> None:
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        image_id = len(self._images) + 1
        self._images.append({"id": image_id, "file_name": name, **answer.photo.model_dump()})
        for defect, region in answer.findings():
            outline, *holes = edge_rings(region)
            # COCO's polygons have no holes, so each is reached through a slit of no width.
            path = np.vstack([outline, *(np.vstack([outline[:1], _closed(hole), outline[:1]]) for hole in holes)])
            x0, y0, x1, y1 = region.box_xyxy
            self._annotations.append(
                {
                    "id": len(self._annotations) + 1,
                    "image_id": image_id,
                    "category_id": CATEGORY_IDS[defect],
                    "segmentation": [
                        (path + 0.5).clip(0, (answer.photo.width, answer.photo.height)).round(2).ravel().tolist()
                    ],
                    "bbox": [x0, y0, x1 - x0, y1 - y0],
                    "area": region.area_px,
                    "iscrowd": 0,
                    "score": region.probability,
                    "finding": _facts(region),
                }
            )

    def finish(self) -> bytes:
        categories = [
            {"id": number, "name": defect, "supercategory": "defect"} for defect, number in CATEGORY_IDS.items()
        ]
        info = {"description": "Model-labelled by wallscan", "format_version": 1}
        parts = {"images": self._images, "annotations": self._annotations, "categories": categories}
        return json.dumps({"info": info, "licenses": [], **parts}).encode()


class GeoJsonReport:
    """Cracks as their centre lines and the rest as polygons, in each photo's pixels."""

    def __init__(self) -> None:
        self._features: list[dict[str, Any]] = []

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        for defect, region in answer.findings():
            geometry: dict[str, Any] = {"type": "MultiLineString", "coordinates": region.centre_lines}
            if not region.centre_lines:
                # Traced outlines wind the other way from RFC 7946's.
                rings = [_closed(ring)[::-1].round(2).tolist() for ring in edge_rings(region)]
                geometry = {"type": "Polygon", "coordinates": rings}
            facts = {"file": name, "reference": answer.reference, "defect": defect, **_facts(region)}
            self._features.append({"type": "Feature", "id": region.id, "geometry": geometry, "properties": facts})

    def finish(self) -> bytes:
        about = {"format_version": 1, "coordinate_units": "pixels of the upright photo, x right, y down"}
        return json.dumps({"type": "FeatureCollection", **about, "features": self._features}).encode()


class DxfReport:
    """A drawing in millimetres on the wall, y up, with the photos side by side."""

    def __init__(self) -> None:
        import ezdxf.filemanagement  # a fifth of a second that a service's start need not pay

        self._drawing = ezdxf.filemanagement.new("R2010", units=4)  # millimetres
        for defect in Defect:
            self._drawing.layers.add(defect.upper()).rgb = defect.traits.colour
        for layer in ("PHOTO", "NUMBERS"):
            self._drawing.layers.add(layer)
        self._left_mm = 0.0

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        if answer.scale is None:
            raise BadOptionError(f"A DXF drawing is in millimetres, but {name!r} has no scale. {answer.scale_note}")
        upward = np.diag([1, -1, 1]) @ answer.scale.homography
        frame_px = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (answer.photo.width, answer.photo.height) - 0.5
        frame = project(upward, frame_px)
        shift, (width_mm, height_mm) = (self._left_mm, 0) - frame.min(0), np.ptp(frame, axis=0)
        space, text_mm = self._drawing.modelspace(), width_mm / 90

        def draw(points: Any, layer: str, close: bool) -> None:
            placed = project(upward, np.array(points)) + shift
            space.add_lwpolyline(placed.round(3).tolist(), close=close, dxfattribs={"layer": layer})

        def write(text: str, place: Any, layer: str) -> None:
            plain = "".join(letter if letter.isprintable() else " " for letter in text).replace("%%", "%%%%%%")
            space.add_text(plain, height=text_mm, dxfattribs={"layer": layer, "insert": tuple(place)})

        draw(frame_px, "PHOTO", True)
        write(f"{name[:150]}: {wording.summary(answer)}", (self._left_mm, height_mm + text_mm), "PHOTO")
        for defect, region in answer.findings():
            for line in region.centre_lines or edge_rings(region):
                draw(line, defect.upper(), not region.centre_lines)
            place = project(upward, np.array([region.max_width_xy or max(region.polygon)]))[0] + shift
            write(
                f" {region.number} {wording.width(region)}" if region.centre_lines else f" {region.number}",
                place,
                "NUMBERS",
            )
        self._left_mm += 1.1 * width_mm

    def finish(self) -> bytes:
        text = io.StringIO()
        self._drawing.write(text)
        return self._drawing.encode(text.getvalue())
