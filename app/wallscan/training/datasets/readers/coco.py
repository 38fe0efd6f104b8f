"""Read COCO JSON, as CVAT, Label Studio, Roboflow and wallscan itself export it."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, PositiveInt

from wallscan.errors import BadDatasetError
from wallscan.limits.sizes import Limits
from wallscan.schema.masks import unpack_runs
from wallscan.training.datasets.labels import UNSURE_NAME
from wallscan.training.datasets.photo_files import read_header
from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import PhotoFinder, validated
from wallscan.training.datasets.readers.shapes import Box, Polygon, Runs, Shape
from wallscan.vocabulary import Defect

SAME_BOX_PX = 1


class _Image(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    width: PositiveInt | None = None
    height: PositiveInt | None = None
    # wallscan's own export says how far an image without annotations is sound.
    quality_usable: bool = True
    defects_sought: list[str] | None = None
    excluded: list[list[tuple[FiniteFloat, FiniteFloat]]] = []

    @property
    def sought(self) -> frozenset[Defect] | None:
        if not self.quality_usable:
            return frozenset()
        return None if self.defects_sought is None else frozenset(Defect) & frozenset(self.defects_sought)


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: str


class _Rle(BaseModel):
    size: tuple[PositiveInt, PositiveInt]
    counts: list[NonNegativeInt] | str


class _Attributes(BaseModel):
    rotation: FiniteFloat = 0  # CVAT's, of a box


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: str
    segmentation: list[list[FiniteFloat]] | _Rle | None = None
    bbox: list[FiniteFloat] | None = None
    attributes: _Attributes | list[Any] | None = None


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def add_coco(export: Export, content: dict[str, Any], path: Path, where: str, finder: PhotoFinder) -> None:
    coco = validated(_Coco, content, where)
    names = {category.id: category.name for category in coco.categories}
    image_ids = {image.id for image in coco.images}
    if len(image_ids) < len(coco.images):
        raise BadDatasetError(f"{where} gives two images the same id.")
    marks: defaultdict[int | str, list[Mark]] = defaultdict(list)
    for number, annotation in enumerate(coco.annotations):
        try:
            if annotation.category_id not in names or annotation.image_id not in image_ids:
                raise ValueError("its image_id or category_id is not listed")
            marks[annotation.image_id] += [Mark(names[annotation.category_id], each) for each in _shapes(annotation)]
        except (ValueError, OverflowError) as error:
            raise BadDatasetError(f"{where}, annotations.{number}: {error}.") from error
    export.declared |= set(names.values())
    # Label Studio shows a photo upright, but scales its polygons to the size before EXIF rotation.
    stretched = "Label Studio" in str(content.get("info"))
    for image in coco.images:
        size = (image.width, image.height) if image.width and image.height else None
        photo, drawn = finder.find(image.file_name, path), _without_bounding_boxes(marks[image.id])
        if stretched and photo and size:
            drawn = _with_boxes_stretched(drawn, size, read_header(photo).size)
        drawn += [Mark(UNSURE_NAME, Polygon(np.add(outline, 0.5))) for outline in image.excluded if outline]
        export.add(photo, image.file_name, drawn, size=size, stretched=stretched, sought=image.sought)


def _without_bounding_boxes(marks: list[Mark]) -> list[Mark]:
    """Label Studio imports a polygon and its ``bbox`` as two shapes, and then exports both."""
    outlined = defaultdict(list)
    for mark in marks:
        if type(mark.shape) is Polygon:
            outlined[mark.name].append(mark.shape.bounds())
    bounds = {name: np.array(each) for name, each in outlined.items()}

    def repeats(mark: Mark) -> bool:
        if not isinstance(mark.shape, Box) or mark.name not in bounds:
            return False
        return bool(np.abs(bounds[mark.name] - mark.shape.bounds()).max(axis=1).min() <= SAME_BOX_PX)

    return [mark for mark in marks if not repeats(mark)]


def _with_boxes_stretched(marks: list[Mark], size: tuple[int, int], upright: tuple[int, int]) -> list[Mark]:
    """Label Studio's boxes, unlike its polygons, are in the pixels of the upright photo."""
    if (size[0] > size[1]) == (upright[0] > upright[1]):
        return marks
    stretch = np.divide(size, size[::-1])
    return [
        Mark(mark.name, Box(mark.shape.points * stretch)) if isinstance(mark.shape, Box) else mark for mark in marks
    ]


def _shapes(annotation: _Annotation) -> list[Shape | None]:
    outline = annotation.segmentation
    if isinstance(outline, _Rle):
        lengths = np.array(unpack_runs(outline.counts) if isinstance(outline.counts, str) else outline.counts, np.int64)
        if lengths.sum() != outline.size[0] * outline.size[1] or lengths.min() < 0:
            raise ValueError("its run lengths do not add up to its size")
        if lengths.sum() > Limits.max_pixels:
            raise ValueError("its mask is larger than any photo")
        return [Runs(*outline.size, lengths)]
    if rings := [ring for ring in outline or [] if ring]:
        if any(len(ring) % 2 for ring in rings):
            raise ValueError("a polygon has an x without a y")
        return [Polygon(np.reshape(ring, (-1, 2))) for ring in rings]
    if annotation.bbox:
        x, y, width, height = annotation.bbox
        rotation = annotation.attributes.rotation if isinstance(annotation.attributes, _Attributes) else 0
        return [Box.between(x, y, x + width, y + height, rotation)]
    return [None]
