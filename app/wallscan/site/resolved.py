"""What every table, document, page and comparison is made from."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from wallscan.arrays import Array, RgbImage
from wallscan.errors import WallscanError
from wallscan.photo import Photo
from wallscan.schema.answer import Answer, Inspection
from wallscan.schema.stored import FAILED

MAP_NAME = "Wall map {}"


@dataclass(frozen=True)
class ResolvedPhoto:
    """``answer`` follows the review, and may have an overlapping photo's scale. Without one, ``error`` says why."""

    name: str  # in its records
    file: str  # the same as printable text
    element: str
    note: str | None
    answer: Inspection | None
    error: str | None
    photo: Callable[[], Photo]
    wall_map: str | None = None  # the name of the map that counts its findings

    def pixels(self) -> RgbImage | None:
        """Decoded anew, if they are at hand."""
        with suppress(WallscanError):
            return self.photo().rgb if self.answer else None
        return None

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
class ResolvedMap:
    """Overlapping photos as one wall. ``answer`` holds each of their findings once, in pixels of the map."""

    number: int  # from 1, in the order of the maps' first photos
    element: str
    answer: Answer
    frames: Mapping[str, Array]  # each photo's corners on the map
    sources: Mapping[str, Sequence[tuple[str, str]]]  # by a finding's number: its photos and its numbers there
    mosaic: Callable[[int], RgbImage]  # the wall's picture, with at most this long a side

    @property
    def name(self) -> str:
        return MAP_NAME.format(self.number)

    def seen_as(self, number: str, most: int = 20) -> str:
        """Which findings of the photos are this one of the map."""
        sources = [f"{own} in {photo.removeprefix(f'{self.element}/')}" for photo, own in self.sources[number]]
        return f"Seen as {', '.join(sources[:most])}{f' and {len(sources) - most} more' if sources[most:] else ''}."
