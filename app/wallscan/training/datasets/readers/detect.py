"""Tell from a folder's files which tool exported it."""

import json
from collections.abc import Mapping

from wallscan.errors import BadDatasetError
from wallscan.training.datasets.readers.classes import read_class_folders
from wallscan.training.datasets.readers.coco import add_coco
from wallscan.training.datasets.readers.export import Export
from wallscan.training.datasets.readers.folder import Folder, PhotoFinder
from wallscan.training.datasets.readers.labelme import add_labelme
from wallscan.training.datasets.readers.masks import read_masks
from wallscan.training.datasets.readers.yolo import read_yolo


def read_export(folder: Folder, aliases: Mapping[str, str]) -> Export:
    export = (
        _read_json(folder) or read_masks(folder, aliases) or read_yolo(folder) or read_class_folders(folder, aliases)
    )
    if not folder.pictures and not (export and export.photos):
        raise BadDatasetError(f"{folder.root} holds no photos. Export the labels with their images, and unzip them.")
    if export is None:
        raise BadDatasetError(
            f"{folder.root} holds no labels that wallscan reads: COCO JSON, LabelMe JSON, YOLO text files, "
            "masks named after their photos, or a folder per class."
        )
    return export


def _read_json(folder: Folder) -> Export | None:
    finder = PhotoFinder(folder, folder.pictures)
    export, forms = Export(""), set()
    for path in folder.ending(".json"):
        where = folder.name(path)
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise BadDatasetError(f"{where} is not valid JSON: {error}.") from error
        if isinstance(content, dict) and content.keys() & {"shapes", "imagePath"}:
            forms.add("LabelMe JSON")
            add_labelme(export, content, path, where, finder)
        elif isinstance(content, dict) and content.keys() >= {"images", "annotations"}:
            forms.add("COCO JSON")
            add_coco(export, content, path, where, finder)
    export.form = " and ".join(sorted(forms))
    return export if forms else None
