"""Read YOLO text labels, as Roboflow, CVAT and Label Studio export them."""

import json
from dataclasses import replace
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from wallscan.arrays import Array
from wallscan.errors import BadDatasetError
from wallscan.training.datasets.photo_files import read_header
from wallscan.training.datasets.readers.export import Export, Labelled, Mark
from wallscan.training.datasets.readers.folder import (
    Folder,
    PhotoFinder,
    read_lines,
    read_text,
    read_yaml_files,
    validated,
)
from wallscan.training.datasets.readers.shapes import Box, Polygon

OVERHANG = 0.5  # of the photo; a corner farther outside than this is in pixels, not shares
RIGHT_ANGLE_COSINE = 0.02  # about a degree off, which rounding explains


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: str


class _Notes(BaseModel):
    categories: list[_Category] = []


def read_yolo(folder: Folder) -> Export | None:
    finder = PhotoFinder(folder, folder.pictures)
    names = _class_names(folder)
    export = Export("YOLO labels", declared=set(names.values()))
    for path in folder.ending(".txt"):
        photo = finder.find(path.name, path)
        if photo or ("labels" in folder.folders_of(path) and path.name != "classes.txt"):
            lines = enumerate(read_text(path).splitlines(), 1)
            marks = [_mark(line, names, f"{folder.name(path)}, line {at}") for at, line in lines if line.strip()]
            export.add(photo, f"the photo of {folder.name(path)}", marks, size=(1, 1), stretched=True)
    if not export.photos:
        return None
    if _are_oriented_boxes(export.photos):
        export.form = "YOLO oriented boxes"
        export.photos = [replace(each, marks=list(map(_as_box, each.marks))) for each in export.photos]
    labelled = {each.photo for each in export.photos}
    folders = {photo.parent for photo in labelled}
    if bare := [photo for photo in folder.pictures if photo not in labelled and photo.parent in folders]:
        export.notes.append(f"Photos without a label file count as sound, as YOLO has it: {len(bare)}.")
    for photo in bare:
        export.add(photo, photo.name, [])
    return export


def _class_names(folder: Folder) -> dict[str, str]:
    """By class number. Without a list of names, the numbers are the names."""
    for content in read_yaml_files(folder):
        if isinstance(names := content.get("names"), list | dict):
            numbered = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): str(name) for number, name in numbered}
    for path in folder.called("notes.json"):  # Label Studio's numbers, which need not be the lines of classes.txt
        if categories := validated(_Notes, json.loads(path.read_bytes()), folder.name(path)).categories:
            return {category.id: category.name for category in categories}
    for path in folder.called("classes.txt", "obj.names"):
        return {str(number): name for number, name in enumerate(read_lines(path))}
    return {}


def _mark(line: str, names: dict[str, str], where: str) -> Mark:
    try:
        number, *values = map(float, line.split())
    except ValueError as error:
        raise BadDatasetError(f"{where}: expected numbers between spaces, but {error}.") from error
    if len(values) > 4 and len(values) % 2:
        values.pop()  # a confidence, or the number of a track
    if len(values) < 4:
        raise BadDatasetError(f"{where}: expected a class and then x y pairs, but found {len(values)} coordinates.")
    if not all(-OVERHANG <= value <= 1 + OVERHANG for value in values):
        raise BadDatasetError(f"{where}: coordinates must be shares of the photo's size, from 0 to 1.")
    name = names.get(f"{number:g}", f"{number:g}")
    if len(values) > 4:
        return Mark(name, Polygon(np.reshape(values, (-1, 2))))
    x, y, width, height = values
    return Mark(name, Box.between(x - width / 2, y - height / 2, x + width / 2, y + height / 2))


def _are_oriented_boxes(photos: list[Labelled]) -> bool:
    """They are written like polygons, but all have four corners, square unless the photo's edge cut them."""
    drawn = [(each.photo, mark.shape) for each in photos for mark in each.marks if type(mark.shape) is Polygon]
    if not drawn or any(len(polygon.points) != 4 for _, polygon in drawn):
        return False
    sizes = {photo: read_header(photo).size for photo in dict(drawn)}
    return fmean(_is_rectangle(polygon.points * sizes[photo]) for photo, polygon in drawn) > 0.5


def _is_rectangle(corners: Array) -> bool:
    sides = np.roll(corners, -1, axis=0) - corners
    directions = sides / np.linalg.norm(sides, axis=1, keepdims=True).clip(1e-9)
    return bool(np.abs((directions * np.roll(directions, 1, axis=0)).sum(axis=1)).max() <= RIGHT_ANGLE_COSINE)


def _as_box(mark: Mark) -> Mark:
    return Mark(mark.name, Box(mark.shape.points)) if isinstance(mark.shape, Polygon) else mark
