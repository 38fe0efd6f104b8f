"""Tell from a folder's files which tool exported it, or else read it as a folder per class."""

import json
from collections.abc import Mapping

from wallscan.errors import BadDatasetError
from wallscan.training.datasets.labels import meaning_of
from wallscan.training.datasets.readers.coco import add_coco
from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import Folder, PhotoFinder, side_of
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


def read_class_folders(folder: Folder, aliases: Mapping[str, str]) -> Export | None:
    export = Export("a folder per class", outlined=False)
    for photo in folder.pictures:
        if names := [name for name in reversed(folder.folders_of(photo)) if not side_of(name)]:
            name = next((name for name in names if meaning_of(name, aliases)), names[0])
            export.add(photo, photo.name, [Mark(name)])
            export.declared.add(name)
    has_classes = len(export.declared) > 1 or any(meaning_of(name, aliases) for name in export.declared)
    return export if has_classes else None
