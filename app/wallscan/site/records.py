"""What a site is resolved from, wherever that is kept."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace

from pydantic import BaseModel

from wallscan.align import Features
from wallscan.errors import DamagedPhotoError
from wallscan.overlap.links import Link, Pair
from wallscan.photo import Photo
from wallscan.review.apply import open_answered_photo
from wallscan.schema.stored import PhotoSummary, StoredPhoto
from wallscan.storage.names import UniqueNames


class Aligned(BaseModel):
    """How the photos of one element align. The lists name them by their positions in ``photos``."""

    method: int = 1  # raised when a pair would align otherwise, so that kept links are found again
    photos: list[str]  # their checksums, sorted
    links: list[Link] = []
    refused: list[Pair] = []
    missing: list[int] = []  # have neither a thumbnail nor pixels


class Records(ABC):
    """The photos of a site by their names. The methods may be called from several threads at once."""

    @property
    @abstractmethod
    def photos(self) -> Mapping[str, PhotoSummary]:
        """In the order of the reports."""

    @property
    def largest_px(self) -> int:
        """The pixels of the largest photo, which bound the memory that resolving takes."""
        return max((each.pixels for each in self.photos.values()), default=0)

    @abstractmethod
    def stored(self, name: str) -> StoredPhoto:
        """With its review."""

    @abstractmethod
    def photo(self, name: str) -> Photo:
        """Raises a ``WallscanError`` if its pixels are not at hand."""

    def thumbnail(self, name: str) -> str | None:
        return self.stored(name).thumbnail_jpeg

    def features(self, name: str) -> Features:
        summary, thumbnail = self.photos[name], self.thumbnail(name)
        if thumbnail is None:
            return Features.of_photo(self.photo(name).rgb, summary.cards or ())
        try:
            jpeg = base64.b64decode(thumbnail)
        except ValueError as error:
            raise DamagedPhotoError(f"The thumbnail is not base64 ({error}).") from error
        return Features.of_thumbnail(jpeg, (summary.seen.width, summary.seen.height), summary.cards or ())

    def aligned(self) -> Mapping[str, Aligned]:
        """What ``keep_aligned`` was given for each element. It only saves time."""
        return {}

    def keep_aligned(self, element: str, aligned: Aligned) -> None:  # noqa: B027
        """Records that last may keep it."""


class HeldRecords(Records):
    """Records in memory, in the order that they were added. Namesakes are numbered."""

    def __init__(self) -> None:
        self._names = UniqueNames()
        self._summaries: dict[str, PhotoSummary] = {}
        self._held: dict[str, tuple[StoredPhoto, Callable[[], Photo] | None]] = {}
        self._features: dict[str, Features] = {}

    def add(self, stored: StoredPhoto, photo: Callable[[], Photo] | None = None) -> None:
        stored = stored.model_copy(update={"file": self._names.claim(stored.file)})
        self._summaries[stored.file], self._held[stored.file] = PhotoSummary.of_stored(stored), (stored, photo)

    @property
    def photos(self) -> Mapping[str, PhotoSummary]:
        return self._summaries

    def stored(self, name: str) -> StoredPhoto:
        return self._held[name][0]

    def photo(self, name: str) -> Photo:
        return open_answered_photo(self._held[name][1], self._summaries[name].seen)

    def features(self, name: str) -> Features:
        if name not in self._features:
            self._features[name] = super().features(name)
        return replace(self._features[name])  # a copy, so that its decoded pixels do not stay
