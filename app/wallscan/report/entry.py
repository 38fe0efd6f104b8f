"""One photo as every report takes it, and the reports' common ways."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

from wallscan.arrays import Array, RgbImage
from wallscan.schema.answer import Answer, Status
from wallscan.storage.names import UniqueNames

FAILED = "failed"  # the status of a file that has no answer
STATUSES = (Status.DEFECTS, Status.UNDETERMINED, FAILED, Status.INTACT)  # worst first
NOT_INSPECTED = (Status.UNDETERMINED, FAILED)


@dataclass(frozen=True)
class Entry:
    """``answer`` already follows the review. Without one, ``error`` says why."""

    name: str
    answer: Answer | None = None
    error: str | None = None
    element: str = ""
    note: str | None = None
    rgb: RgbImage | None = None
    wall_map: str | None = None  # the name of the map that counts its findings

    @property
    def status(self) -> str:
        return self.answer.status if self.answer else FAILED

    @property
    def severity(self) -> float:
        return self.answer.severity if self.answer else 0

    @property
    def checked(self) -> bool:
        return bool(self.answer and self.answer.review and self.answer.review.checked)

    @property
    def problem(self) -> str | None:
        """What kept the wall from being seen, wholly or in part."""
        return self.answer.quality.advice if self.answer else self.error

    @property
    def notes(self) -> str:
        """All that people wrote of the whole photo."""
        review = self.answer.review if self.answer else None
        return "\n".join(dict.fromkeys(filter(None, (self.note, review.note if review else None))))


@dataclass(frozen=True)
class MapEntry:
    """Overlapping photos as one wall. ``answer`` holds each of their findings once, in pixels of the map."""

    name: str
    element: str
    answer: Answer
    frames: Mapping[str, Array]  # each photo's corners on the map
    sources: Mapping[str, Sequence[tuple[str, str]]]  # by a finding's number: its photos and its numbers there
    mosaic: Callable[[int], RgbImage]  # the wall's picture, with at most this long a side

    def seen_as(self, number: str, most: int = 20) -> str:
        """Which findings of the photos are this one of the map."""
        sources = [f"{own} in {photo.removeprefix(f'{self.element}/')}" for photo, own in self.sources[number]]
        return f"Seen as {', '.join(sources[:most])}{f' and {len(sources) - most} more' if sources[most:] else ''}."


class Ranked(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def severity(self) -> float: ...


def worst_first(photo: Ranked) -> tuple[int, float, str]:
    """The key to sort photos by."""
    return STATUSES.index(photo.status), -photo.severity, photo.name


class Report(ABC):
    """Takes photos one at a time, fresh or stored, and runs no model. Namesakes are numbered."""

    shows_pictures: ClassVar[bool] = False

    def __init__(self) -> None:
        self._names = UniqueNames()
        self.failed = 0
        self.omitted: list[str] = []  # a message for each inspected photo that the format cannot hold

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None:
        self.add_entry(Entry(name, answer, rgb=rgb))

    def add_failure(self, name: str, reason: str) -> None:
        self.add_entry(Entry(name, error=reason))

    def add_entry(self, entry: Entry) -> None:
        self.failed += entry.answer is None
        self._add(replace(entry, name=self._names.claim(entry.name)))

    def add_map(self, wall: MapEntry) -> None:  # noqa: B027
        """Comes with the entries of its photos. A report that totals or draws takes it in their place."""

    @abstractmethod
    def _add(self, entry: Entry) -> None: ...

    @abstractmethod
    def finish(self) -> bytes: ...
