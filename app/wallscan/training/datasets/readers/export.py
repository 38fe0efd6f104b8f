"""What a reader makes of a tool's export, still in the user's own class names."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wallscan.training.datasets.readers.shapes import Shape
from wallscan.vocabulary import Defect


@dataclass(frozen=True)
class Mark:
    name: str
    shape: Shape | None = None  # None: said of the whole photo


@dataclass(frozen=True)
class Labelled:
    """A photo's marks, drawn on a picture of ``size`` (width, height); by default the upright photo."""

    photo: Path
    marks: list[Mark]
    size: tuple[int, int] | None = None
    stretched: bool = False  # the picture spans the upright photo, whatever their proportions
    sought: frozenset[Defect] | None = None  # what was looked for, if the export says so photo by photo


@dataclass
class Export:
    form: str
    outlined: bool = True  # every defect of a class was marked, so that none marked means none there
    photos: list[Labelled] = field(default_factory=list)
    declared: set[str] = field(default_factory=set)  # class names on offer, used or not
    cleared: set[str] = field(default_factory=set)  # those that were looked for, even if no photo has one
    missing: list[str] = field(default_factory=list)  # photos that are labelled but not there
    not_photos: set[Path] = field(default_factory=set)  # masks and previews
    notes: list[str] = field(default_factory=list)

    def add(self, photo: Path | None, stated: str, marks: list[Mark], **more: Any) -> None:
        """``more`` holds further fields of ``Labelled``."""
        if photo is None:
            self.missing.append(stated)
        else:
            self.photos.append(Labelled(photo, marks, **more))
