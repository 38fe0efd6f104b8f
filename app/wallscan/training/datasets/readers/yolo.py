"""Read YOLO text labels, as Roboflow, CVAT and Label Studio export them."""

import numpy as np
import yaml

from wallscan.errors import BadDatasetError
from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import Folder, PhotoFinder, read_lines, read_text
from wallscan.training.datasets.readers.shapes import Box, Polygon

OVERHANG = 0.5  # of the photo; a corner farther outside than this is in pixels, not shares


def read_yolo(folder: Folder) -> Export | None:
    finder = PhotoFinder(folder, folder.pictures)
    names = _class_names(folder)
    export = Export("YOLO labels", declared=set(names.values()))
    for path in folder.ending(".txt"):
        photo = finder.find(path.name, path)
        if photo or ("labels" in folder.folders_of(path) and path.name != "classes.txt"):
            lines = enumerate(read_text(path).splitlines(), 1)
            marks = [_mark(line, names, f"{folder.name(path)}, line {at}") for at, line in lines if line.strip()]
            export.add(photo, f"the photo of {folder.name(path)}", marks, (1, 1), stretched=True)
    if not export.photos:
        return None
    labelled = {each.photo for each in export.photos}
    folders = {photo.parent for photo in labelled}
    if bare := [photo for photo in folder.pictures if photo not in labelled and photo.parent in folders]:
        export.notes.append(f"Photos without a label file count as sound, as YOLO has it: {len(bare)}.")
    for photo in bare:
        export.add(photo, photo.name, [], None)
    return export


def _class_names(folder: Folder) -> dict[str, str]:
    """By class number. Without a list of names, the numbers are the names."""
    for path in folder.ending(".yaml", ".yml"):
        try:
            content = yaml.load(path.read_bytes(), yaml.BaseLoader)  # builds only text, lists and mappings
        except yaml.YAMLError as error:
            raise BadDatasetError(f"{folder.name(path)} is not valid YAML: {error}") from error
        if isinstance(content, dict) and isinstance(names := content.get("names"), list | dict):
            numbered = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(number): str(name) for number, name in numbered}
    for path in folder.called("classes.txt", "obj.names"):
        return {str(number): name for number, name in enumerate(read_lines(path))}
    return {}


def _mark(line: str, names: dict[str, str], where: str) -> Mark:
    try:
        number, *values = map(float, line.split())
    except ValueError as error:
        raise BadDatasetError(f"{where}: expected numbers between spaces, but {error}.") from error
    if len(values) < 4 or len(values) % 2:
        raise BadDatasetError(f"{where}: expected a class and then x y pairs, but found {len(values)} coordinates.")
    if not all(-OVERHANG <= value <= 1 + OVERHANG for value in values):
        raise BadDatasetError(f"{where}: coordinates must be shares of the photo's size, from 0 to 1.")
    name = names.get(f"{number:g}", f"{number:g}")
    if len(values) > 4:
        return Mark(name, Polygon(np.reshape(values, (-1, 2))))
    x, y, width, height = values
    return Mark(name, Box.between(x - width / 2, y - height / 2, x + width / 2, y + height / 2))
