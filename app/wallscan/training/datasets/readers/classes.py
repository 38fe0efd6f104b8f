"""Read a folder per class."""

from collections.abc import Mapping

from wallscan.training.datasets.labels import meaning_of
from wallscan.training.datasets.readers.export import Export, Mark
from wallscan.training.datasets.readers.folder import Folder, side_of


def read_class_folders(folder: Folder, aliases: Mapping[str, str]) -> Export | None:
    export = Export("a folder per class", outlined=False)
    for photo in folder.pictures:
        if names := [name for name in reversed(folder.folders_of(photo)) if not side_of(name)]:
            name = next((name for name in names if meaning_of(name, aliases)), names[0])
            export.add(photo, photo.name, [Mark(name)])
            export.declared.add(name)
    has_classes = len(export.declared) > 1 or any(meaning_of(name, aliases) for name in export.declared)
    return export if has_classes else None
