"""``photos.csv``: each photo's element, note and scale, as an inspector keeps them in a spreadsheet."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from wallscan.errors import SurveyError
from wallscan.schema.csv_rows import Number, read_rows
from wallscan.schema.options import Options
from wallscan.schema.problem import first_fault
from wallscan.schema.stored import Element, Note, PhotoOptions, with_own
from wallscan.storage.names import folded, printable

PHOTO_TABLE = "photos.csv"
MISSPELT = 0.8  # difflib's likeness; "notes" and "elements" reach it, "date" and "photographer" do not
SCALE_WORDS = {"px": "mm_per_px", "pixel": "mm_per_px", "distance": "distance_mm", "scale": "mm_per_px"}

Lower = Annotated[str, BeforeValidator(str.lower)]


@dataclass(frozen=True)
class PlannedPhoto:
    name: str
    options: PhotoOptions
    own: dict[str, Any] | None = None  # those of the options that came with the photo

    @classmethod
    def of(cls, name: str, shared: Options, own: dict[str, Any] | None = None) -> Self:
        return cls(name, with_own(PhotoOptions(**dict(shared)), own or {}), own)


class _Row(BaseModel):
    file: str
    element: Element | None = None
    note: Note | None = None
    reference: str | None = None
    mm_per_px: Number | None = None
    scale_points: str | None = None
    scale_distance_mm: Number | None = None
    distance_mm: Number | None = None
    marker: bool | None = None
    crack_rating: Lower | None = None
    bughole_rating: Lower | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_columns(cls, cells: dict[str, Any]) -> dict[str, Any]:
        """A sheet may have columns of its own, but a misspelt one would drop a scale unnoticed."""
        for column in sorted(cells.keys() - cls.model_fields.keys()):
            meant = [name for word, name in SCALE_WORDS.items() if word in column]
            meant += difflib.get_close_matches(column, cls.model_fields, 1, MISSPELT)
            if meant:
                raise ValueError(f"the column {column!r} is unknown; rename it, to {meant[0]} if that is meant")
        return cells


def plan_photos(folder: Path, photos: Iterable[PlannedPhoto], also_in: Path | None = None) -> list[PlannedPhoto]:
    """Each photo with its row of a ``photos.csv`` in its own folder, one above or ``also_in``, if it has one.

    A row that names no photo is planned too, so that it is listed as failed and not forgotten.
    """
    given = {photo.name: photo for photo in photos}
    planned, names, places = dict(given), list(given), dict[str, str]()
    for prefix, table in (*_tables(folder, names), *(_tables(also_in, [PHOTO_TABLE]) if also_in else ())):
        finder = _Finder(name.removeprefix(prefix) for name in names if name.startswith(prefix))
        for line, row in read_rows(table, _Row, SurveyError).items():
            where = f"{printable(prefix)}{table.name}, line {line}"
            name, *others = (prefix + found for found in finder.find(row.file))
            if others:
                raise SurveyError(
                    f"{where}: {row.file!r} may be {printable(name)} or {printable(others[0])}. Say which."
                )
            photo = _with_row(given.get(name) or PlannedPhoto(name, PhotoOptions()), row, where)
            if places.setdefault(name, where) != where and planned[name] != photo:
                raise SurveyError(f"{where}: {row.file!r} is also in {places[name]}. Keep one of the two.")
            planned[name] = photo
    return list(planned.values())


def _tables(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, Path]]:
    """Each with what the names of the photos below it start with."""
    for parent in sorted({parent for name in names for parent in PurePosixPath(name).parents}):
        for table in sorted((folder / parent).glob("*.[cC][sS][vV]")):
            if table.name.lower() == PHOTO_TABLE:
                yield "".join(f"{part}/" for part in parent.parts), table


def _with_row(photo: PlannedPhoto, row: _Row, where: str) -> PlannedPhoto:
    try:
        return replace(photo, options=with_own(photo.options, row.model_dump(exclude={"file"}, exclude_none=True)))
    except ValidationError as error:
        raise SurveyError(f"{where}: {first_fault(error)}.") from error


def _tails(path: str) -> Iterable[str]:
    """``a/b/c``, ``b/c``, ``c``."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


class _Finder:
    """Finds the photo that a cell means: with backslashes, in any letter case, or without its folder or ending."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_path: defaultdict[str, list[str]] = defaultdict(list)
        self._by_part: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(self._names):
            path = folded(name)
            self._by_path[path].append(name)
            for part in {*_tails(path), *_tails(path.removesuffix(PurePosixPath(path).suffix))}:
                self._by_part[part].append(name)

    def find(self, cell: str) -> list[str]:
        """The photos that fit; if none does, the cell as a name inside the folder."""
        written = cell.strip('"').replace("\\", "/")
        name = "/".join(part for part in written.split("/") if part not in ("", ".", "..")) or "unnamed"
        if name in self._names:
            return [name]
        is_full_path = written.startswith("/") or written[1:3] == ":/"
        paths = _tails(folded(name)) if is_full_path else [folded(name)]
        whole = next(filter(None, map(self._by_path.get, paths)), None)
        return whole or self._by_part.get(folded(name)) or [name]
