"""The files of an export, and the way from a label file to its photo."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import unquote

import yaml
from pydantic import BaseModel, ValidationError

from wallscan.errors import BadDatasetError
from wallscan.training.datasets.labels import words_of

Record = TypeVar("Record", bound=BaseModel)

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".heic", ".heif", ".avif"}
SIDES = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
CONTENTS = {"images", "img", "masks", "labels", "lab", "set", "obj", "data"}


def side_of(name: str) -> str | None:
    """``train``, ``val`` or ``test``, for a folder called like train, Valid, val2017 or test_masks."""
    words = [word for word in words_of(name) if not word.isdigit() and word not in CONTENTS]
    return SIDES.get(words[0]) if len(words) == 1 else None


class Folder:
    """Every visible file below ``root``, in a fixed order."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[Path] = []
        visited = set()
        for parent, folders, names in os.walk(root, followlinks=True):
            if (real := Path(parent).resolve()) in visited:  # a link may lead in a circle
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir")))
            self.files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        self.pictures = self.ending(*PHOTO_SUFFIXES)

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def called(self, *names: str) -> list[Path]:
        return [path for path in self.files if path.name.lower() in names]

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def folders_of(self, path: Path) -> tuple[str, ...]:
        return path.relative_to(self.root).parts[:-1]

    def side(self, path: Path) -> str | None:
        return next(filter(None, map(side_of, self.folders_of(path))), None)


class PhotoFinder:
    """Tools write their own machine's paths, and converted photos change suffix, so the stem leads."""

    def __init__(self, folder: Folder, photos: Iterable[Path]) -> None:
        self._folder = folder
        self._by_stem = defaultdict(list)
        for photo in photos:
            self._by_stem[unquote(photo.stem).casefold()].append(photo)

    def find(self, stated: str, label_file: Path) -> Path | None:
        """The one photo that best fits the stated path and lies nearest to the file that states it."""
        wanted = PureWindowsPath(unquote(stated).casefold())  # splits at either kind of slash
        photos = self._by_stem.get(wanted.stem, [])
        if side := self._folder.side(label_file):
            photos = [photo for photo in photos if self._folder.side(photo) in (side, None)]
        if len(photos) <= 1:
            return photos[0] if photos else None
        near = set(words_of(self._folder.name(label_file)))

        def fit(photo: Path) -> tuple[int, ...]:
            parts = PureWindowsPath(self._folder.name(photo).casefold()).parts
            same_tail = _shared_start(parts[::-1], wanted.parts[::-1])
            same_head = _shared_start(photo.parts, label_file.parts)
            words = set(words_of("/".join(parts[:-1])))
            return same_tail, same_head, len(words & near), -len(parts)

        best, second, *_ = sorted(photos, key=fit, reverse=True)
        if fit(best) == fit(second):
            both = " or ".join(map(self._folder.name, (best, second)))
            raise BadDatasetError(f"{self._folder.name(label_file)} could belong to {both}. Remove or rename one.")
        return best


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadDatasetError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_yaml_files(folder: Folder) -> Iterator[dict[str, Any]]:
    for path in folder.ending(".yaml", ".yml"):
        try:
            content = yaml.load(path.read_bytes(), yaml.BaseLoader)  # builds only text, lists and mappings
        except yaml.YAMLError as error:
            raise BadDatasetError(f"{folder.name(path)} is not valid YAML: {error}") from error
        if isinstance(content, dict):
            yield content


def validated(kind: type[Record], content: Any, where: str) -> Record:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        value = "" if first["type"] == "missing" else f" ({str(first['input'])[:40]!r})"
        raise BadDatasetError(f"{where}, {'.'.join(map(str, first['loc']))}{value}: {first['msg']}.") from error
