"""A survey's folder: the results of its photos, and what people added to them."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from wallscan.errors import SurveyError
from wallscan.limits.sizes import Limits
from wallscan.photo import Photo, decode_photo
from wallscan.report.entry import FAILED, worst_first
from wallscan.schema.answer import PhotoInfo, Status
from wallscan.schema.faults import first_fault
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoResult, TitlePage
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole

Record = TypeVar("Record", bound=BaseModel)

MARK, TITLE_PAGE = "survey.json", "title-page.json"
RESULTS, REVIEWS, OVERLAYS, ALIGNMENT, MAPS = "results", "reviews", "overlays", "alignment", "maps"
SUMMARY, FINDINGS, QUANTITIES, REPORT = WRITTEN_UP = "summary.csv", "findings.csv", "quantities.csv", "report.pdf"
MAX_NAME_BYTES = 240  # file systems allow 255, and an ending is added


class Mark(BaseModel):
    format_version: Literal[1] = 1
    folder: str  # of the photos; absolute, or from the survey's folder
    finished: bool | None = None  # not set by wallscan 0.1.0, where only a finished survey has a summary


class Result(PhotoResult):
    format_version: Literal[1] = 1
    fingerprint: str = ""  # of the models and wallscan's version


class Listed(NamedTuple):
    """A photo by its automatic answer. ``name`` is its path on disk, and ``file`` is that as printable text."""

    name: str
    file: str
    element: str
    status: str
    severity: float
    sha256: str | None
    result_path: Path


class _Headline(BaseModel):
    """The little of a result that a list needs. It is read many times faster than the whole."""

    class Answer(BaseModel):
        photo: PhotoInfo
        status: Status | None = None  # wallscan 0.1.0 did not store it
        severity: float

    file: str
    element: str | None = None
    answer: Answer | None = None


class Survey:
    """Photos are named by their paths in ``folder``, with forward slashes. Every file is written whole."""

    def __init__(self, out: Path, folder: Path | None = None) -> None:
        mark = read_record(Mark, out / MARK)
        if mark is None:
            raise SurveyError(f"{out} holds no survey. Make one with `wallscan survey`.")
        self.out, self.mark, self.folder = out, mark, folder or out / mark.folder

    @property
    def finished(self) -> bool:
        return (self.out / SUMMARY).exists() if self.mark.finished is None else self.mark.finished

    def save_mark(self, finished: bool) -> None:
        self.mark.finished = finished
        write_record(self.out / MARK, self.mark)

    @cached_property
    def photos(self) -> dict[str, Listed]:
        """Every photo by its name, worst first. It is read once, so open the survey anew after a run."""
        listed = sorted(map(self.listed, self.stored(RESULTS)), key=worst_first)
        return {photo.name: photo for photo in listed}

    def result(self, name: str) -> Result:
        listed = self.photos[name]
        try:
            result = read_record(Result, listed.result_path) or Result(file=listed.file)
        except SurveyError as error:
            result = Result(file=listed.file, error=f"{error} Run the survey again.")
        result.element = listed.element
        return result

    def photo(self, name: str, limits: Limits) -> Photo:
        """The photo, if it is still the one that was inspected."""
        try:
            photo = decode_photo(limits.read(self.folder / name), limits)
        except OSError as error:
            raise SurveyError(f"The photo is no longer in {printable(str(self.folder))}.") from error
        if photo.sha256 != self.photos[name].sha256:
            raise SurveyError("The photo has changed since it was inspected. Run the survey again.")
        return photo

    def review(self, name: str) -> Review | None:
        """A review follows its photo to a new name, and does not pass to a new photo of the old name."""
        review, sha256 = read_record(Review, self.review_path(name)), self.photos[name].sha256
        return review if review and review.photo_sha256 in (None, sha256) else self._moved_reviews.get(sha256)

    def save_review(self, name: str, review: Review) -> None:
        write_record(self.review_path(name), review.model_copy(update={"photo_sha256": self.photos[name].sha256}))

    def reviews(self) -> list[str]:
        """The names of the photos that may have a review."""
        paths, moved = set(self.stored(REVIEWS)), self._moved_reviews
        return [name for name, photo in self.photos.items() if self.review_path(name) in paths or photo.sha256 in moved]

    def count_unused_reviews(self) -> int:
        return len(self._moved_reviews.keys() - {photo.sha256 for photo in self.photos.values()})

    @cached_property
    def _moved_reviews(self) -> dict[str | None, Review]:
        """Those that are not stored under their photo's name, by its checksum. The newest for a photo wins."""
        in_place = {self.review_path(name): photo.sha256 for name, photo in self.photos.items()}
        moved: dict[str | None, Review] = {}
        for path in sorted(self.stored(REVIEWS), key=lambda path: path.stat().st_mtime_ns):
            with suppress(SurveyError):
                review = read_record(Review, path)
                if review and review.photo_sha256 not in (None, in_place.get(path)):
                    moved[review.photo_sha256] = review
        return moved

    @property
    def title_page(self) -> TitlePage:
        return read_record(TitlePage, self.out / TITLE_PAGE) or TitlePage()

    def save_title_page(self, page: TitlePage) -> None:
        write_record(self.out / TITLE_PAGE, page)

    def amend_title_page(self, changes: TitlePage) -> None:
        if changes.model_fields_set:
            self.save_title_page(self.title_page.amended(changes))

    def result_path(self, name: str) -> Path:
        return self.out / RESULTS / _stored_name(name, ".json")

    def review_path(self, name: str) -> Path:
        return self.out / REVIEWS / _stored_name(name, ".json")

    def overlay_path(self, name: str) -> Path:
        return self.out / OVERLAYS / _stored_name(name, ".jpg")

    def features_path(self, sha256: str) -> Path:
        return self.out / ALIGNMENT / f"{re.sub('[^0-9a-f]', '', sha256)[:64]}.npz"  # a saved answer may say anything

    def remove_maps(self) -> None:
        for path in (self.out / MAPS).glob("*"):
            if re.fullmatch(r"wall-map-\d+\.(dxf|csv)", path.name):
                path.unlink()

    def stored(self, kind: str) -> Iterator[Path]:
        """The files in ``RESULTS`` or ``REVIEWS``, less the companions that macOS gives them."""
        for parent, _, files in os.walk(self.out / kind):
            yield from (Path(parent, file) for file in files if file.endswith(".json") and not file.startswith("._"))

    def listed(self, path: Path) -> Listed:
        """The photo whose result is at ``path``."""
        stored = path.relative_to(self.out / RESULTS).as_posix().removesuffix(".json")
        headline: _Headline | Result
        try:
            headline = _Headline.model_validate_json(path.read_bytes())
            if headline.answer and headline.answer.status is None:
                headline = Result.model_validate_json(path.read_bytes())
        except ValidationError:
            headline = _Headline(file=printable(stored))
        name, file, answer = _photo_name(stored, headline.file), headline.file, headline.answer
        element = headline.element or file.rpartition("/")[0]
        if answer is None or answer.status is None:
            return Listed(name, file, element, FAILED, 0, None, path)
        return Listed(name, file, element, answer.status, answer.severity, answer.photo.sha256, path)


def is_survey(path: Path) -> bool:
    return (path / MARK).is_file() and (path / RESULTS).is_dir()


def read_record(kind: type[Record], path: Path) -> Record | None:
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        name, fault = printable(str(path)), first_fault(error)
        raise SurveyError(f"{name} is damaged or from a newer wallscan ({fault}).") from error


def write_record(path: Path, record: BaseModel) -> None:
    write_whole(path, record.model_dump_json(exclude_none=True).encode())


def _stored_name(name: str, suffix: str) -> str:
    """The photo's path with ``suffix``. A folder that ends so gets an underscore, or it could clash with a file."""
    folders, slash, last = name.rpartition("/")
    if len(os.fsencode(last)) > MAX_NAME_BYTES:
        last = f"{last[:40]}-{hashlib.sha256(os.fsencode(last)).hexdigest()[:32]}"
    return re.sub(rf"(?i)({re.escape(suffix)}_*)/", r"\1_/", folders + slash) + last + suffix


def _photo_name(stored: str, file: str) -> str:
    """``file`` spells out odd bytes, and the stored name may be altered. One of them is the name on disk."""
    leaves_the_folder = not {"", ".."}.isdisjoint(re.split(r"[/\\]", file)) or Path(file).drive
    return stored if printable(stored) == file or leaves_the_folder else file
