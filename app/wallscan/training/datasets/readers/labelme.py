"""Read LabelMe JSON: one file per photo."""

from pathlib import Path, PureWindowsPath
from typing import Any, Literal

import numpy as np
from pydantic import Base64Bytes, BaseModel, Field, FiniteFloat, PositiveInt

from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import PhotoFinder, validated
from wallscan.training.datasets.readers.shapes import Box, PastedMask, Polygon, Shape, Stroke

CIRCLE_CORNERS = 48


class _Shape(BaseModel, coerce_numbers_to_str=True):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    shape_type: (
        Literal["polygon", "rectangle", "oriented_rectangle", "circle", "line", "linestrip", "point", "points", "mask"]
        | None
    ) = None
    mask: Base64Bytes | None = None


class _LabelMe(BaseModel):
    shapes: list[_Shape]
    flags: dict[str, bool] | None = None
    imagePath: str
    imageData: Base64Bytes | None = None
    imageWidth: PositiveInt | None = None
    imageHeight: PositiveInt | None = None


def add_labelme(export: Export, content: dict[str, Any], path: Path, where: str, finder: PhotoFinder) -> None:
    file = validated(_LabelMe, content, where)
    flags = file.flags or {}
    marks = [Mark(shape.label, _shape(shape)) for shape in file.shapes]
    marks += [Mark(name) for name, is_set in flags.items() if is_set]
    export.cleared |= flags.keys()
    size = (file.imageWidth, file.imageHeight) if file.imageWidth and file.imageHeight else None
    # People rename a photo and its JSON together, which leaves imagePath behind.
    stated = PureWindowsPath(file.imagePath)
    photo = finder.find(str(stated.parent / f"{path.stem}{stated.suffix}"), path) or finder.find(file.imagePath, path)
    export.add(photo or (path if file.imageData else None), f"{file.imagePath} (of {where})", marks, size=size)


def _shape(shape: _Shape) -> Shape | None:
    points = np.array(shape.points)
    match shape.shape_type:
        case "polygon" | None:
            return Polygon(points)
        case "rectangle":
            return Box.between(*points.min(0), *points.max(0))
        case "oriented_rectangle":
            return Box(points)
        case "line" | "linestrip":
            return Stroke(points)
        case "circle":  # the centre, and a point on the rim
            angles = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
            radius = np.linalg.norm(points[-1] - points[0])
            return Polygon(points[0] + radius * np.column_stack([np.cos(angles), np.sin(angles)]))
        case "mask" if shape.mask:
            return PastedMask(shape.mask, shape.points[0])
    return None
