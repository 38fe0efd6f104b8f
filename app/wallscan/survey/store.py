"""A survey on disk as the records of a site."""

import codecs
import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

from pydantic import BaseModel
from pydantic_core import from_json

from wallscan.align import Features
from wallscan.errors import SurveyError
from wallscan.inspector import VERSION
from wallscan.limits.sizes import Limits
from wallscan.photo import Photo, decode_photo
from wallscan.schema.stored import PhotoSummary, StoredPhoto, picture_of
from wallscan.site import Records
from wallscan.site.records import Aligned
from wallscan.storage.names import printable
from wallscan.survey.folder import (
    ALIGNMENT,
    OVERLAYS,
    RESULTS,
    REVIEWS,
    SKIMS_KEPT,
    Stamp,
    SurveyFolder,
    as_json,
    read_record,
    remove_file,
    stamp_of,
    stamps,
)
from wallscan.survey.reviews import FORMER_PICTURE, Reviews

LINKS, FEATURES = "links.json", ".npz"
USUAL_LIMITS = Limits()


class _Links(BaseModel):
    format_version: Literal[1] = 1
    elements: dict[str, Aligned] = {}


class _Thumbnail(BaseModel):
    """Read many times faster than the whole result."""

    thumbnail_jpeg: str | None = None


class Survey(SurveyFolder, Records):
    """Its lists of photos and of reviews are read once, when they are first needed. ``reopened`` reads them anew."""

    def __init__(self, out: Path, limits: Limits = USUAL_LIMITS, folder: Path | None = None) -> None:
        super().__init__(out, folder)
        self.limits = limits

    def reopened(self) -> "Survey":
        return Survey(self.out, self.limits, self.folder)

    def check_finished(self) -> None:
        if not self.finished:
            raise SurveyError(f"The survey in {self.out} is not finished. Run `wallscan survey` again to resume it.")

    @cached_property
    def result_stamps(self) -> list[Stamp]:
        return sorted(stamps(self.out / RESULTS, ".json"))

    @property
    def photos(self) -> Mapping[str, PhotoSummary]:
        return self._listing[0]

    @cached_property
    def _listing(self) -> tuple[dict[str, PhotoSummary], dict[str, str]]:
        """The photos by element and name, and the paths of their results."""
        start = len(str(self.out / RESULTS)) + 1
        skimmed = [(*_skim(stamp, start), stamp.path) for stamp in self.result_stamps]
        skimmed.sort(key=lambda each: (each[1].element, each[0]))
        return {name: summary for name, summary, _ in skimmed}, {name: path for name, _, path in skimmed}

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self, self.photos)

    @cached_property
    def revision(self) -> str:
        """It changes with anything that the reports are made from."""
        start = len(str(self.out / RESULTS)) - len(RESULTS)
        files = [(each.path[start:], *each[1:3]) for each in (*self.result_stamps, *self.reviews.stamps)]
        facts = (VERSION, self.mark.report_photos, as_json(self.mark.options), as_json(self.title_page), files)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]

    def stored(self, name: str) -> StoredPhoto:
        """If its review cannot be read the photo has failed, since its answer may be wrong."""
        summary = self.photos[name]
        try:
            stored = read_record(StoredPhoto, Path(self._listing[1][name]))
            if stored is None or (stored.answer and stored.answer.photo != summary.photo):
                raise SurveyError("Its result has changed meanwhile.")
        except SurveyError as error:
            return StoredPhoto(file=summary.file, error=f"{error} Run the survey again.")
        try:
            return stored.model_copy(update={"review": self.reviews.get(name) if stored.answer else None})
        except SurveyError as error:
            return StoredPhoto(file=summary.file, note=stored.note, error=str(error))

    def result(self, name: str) -> StoredPhoto | None:
        """What is stored under this name now, if that can be read."""
        with suppress(SurveyError):
            return read_record(StoredPhoto, self.result_path(name))
        return None

    def content(self, name: str) -> bytes:
        """The photo's file, if it is still the one that was inspected."""
        try:
            content = self.limits.read(self.folder / name)
        except OSError as error:
            raise SurveyError(f"The photo is no longer in {printable(str(self.folder))}.") from error
        if hashlib.sha256(content).hexdigest() != self.photos[name].sha256:
            raise SurveyError("The photo has changed since it was inspected. Run the survey again.")
        return content

    def photo(self, name: str) -> Photo:
        return decode_photo(self.content(name), self.limits)

    def features(self, name: str) -> Features:
        path = self.alignment_path(self.photos[name].seen.sha256, FEATURES)
        with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile):
            return Features.from_bytes(path.read_bytes())
        features = super().features(name)
        with suppress(OSError):  # a survey that cannot be written to still gives its reports
            self.write({path: features.to_bytes()})
        return features

    def thumbnail(self, name: str) -> str | None:
        found = read_record(_Thumbnail, Path(self._listing[1][name]))
        if found is None or picture_of(found.thumbnail_jpeg) != self.photos[name].picture:
            raise SurveyError("Its result has changed meanwhile.")
        return found.thumbnail_jpeg

    def aligned(self) -> Mapping[str, Aligned]:
        return self._links.elements

    def keep_aligned(self, element: str, aligned: Aligned) -> None:
        self._links.elements[element] = aligned
        with suppress(OSError):
            self.write({self.out / ALIGNMENT / LINKS: self._links})

    @cached_property
    def _links(self) -> _Links:
        with suppress(SurveyError):  # a damaged record is made again
            return read_record(_Links, self.out / ALIGNMENT / LINKS) or _Links()
        return _Links()

    def save_result(self, name: str, stored: StoredPhoto, content: bytes | None = None) -> None:
        """With ``content``, the photo's file is stored too."""
        with self.changing():
            self._retire(name)
            photo = {} if content is None else {self.folder / name: content}
            self.write({**photo, self.result_path(name): stored.model_copy(update={"review": None})})
            self.remove_reports()

    def remove_result(self, name: str) -> None:
        """Its review stays."""
        with self.changing():
            self._retire(name)
            remove_file(self.result_path(name), self.out / RESULTS)
            remove_file(self.overlay_path(name), self.out / OVERLAYS)
            self.remove_reports()

    def _retire(self, name: str) -> None:
        """Before a result goes: drop its thumbnail's other copy, and note what a review of its photo is about."""
        stamp = stamp_of(self.result_path(name))
        summary = stamp and _skim(stamp, len(str(self.out / RESULTS)) + 1)[1]
        if summary and summary.sha256:
            self.alignment_path(summary.sha256, FEATURES).unlink(missing_ok=True)
            if summary.picture and (self.out / REVIEWS).exists():
                self.write({self.alignment_path(summary.sha256, FORMER_PICTURE): summary.picture.encode()})


@lru_cache(maxsize=SKIMS_KEPT)
def _skim(stamp: Stamp, start: int) -> tuple[str, PhotoSummary]:
    """The name and the summary of the photo whose result this is. Its path in ``RESULTS`` begins at ``start``."""
    stored = stamp.path[start:].replace(os.sep, "/").removesuffix(".json")
    try:
        fields = from_json(Path(stamp.path).read_bytes().removeprefix(codecs.BOM_UTF8))
        summary = PhotoSummary.of(fields)
        if summary.photo and "status" not in fields["answer"]:  # wallscan 0.1.0 did not store it
            summary = PhotoSummary.of_stored(StoredPhoto.model_validate(fields))
    except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
        summary = PhotoSummary.of({"file": printable(stored), "error": "Its result is damaged. Run the survey again."})
    # `file` spells out odd bytes, and the stored name may be altered. One of them is the name on disk.
    leaves_the_folder = not {"", ".."}.isdisjoint(re.split(r"[/\\]", summary.file)) or Path(summary.file).drive
    return stored if printable(stored) == summary.file or leaves_the_folder else summary.file, summary
