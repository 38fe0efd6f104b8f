"""The files of a survey's folder: where each lies, and how it is read and written."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import filelock
from pydantic import BaseModel, ValidationError

from wallscan.errors import NotFoundError, SurveyError
from wallscan.schema.options import Options
from wallscan.schema.problem import first_fault
from wallscan.schema.stored import TitlePage
from wallscan.storage.names import printable
from wallscan.storage.whole import DRAFT_SUFFIX, write_together

Record = TypeVar("Record", bound=BaseModel)

MARK, TITLE_PAGE, WRITTEN_UP = "survey.json", "title-page.json", "written-up.json"
PHOTOS, RESULTS, REVIEWS, OVERLAYS, ALIGNMENT = "photos", "results", "reviews", "overlays", "alignment"
MAPS, EXPORTS = "maps", "exports"
OWN_FILES = {"quantities": "quantities.csv", "findings": "findings.csv", "summary": "summary.csv", "pdf": "report.pdf"}
REPORT_PHOTOS = 50
MAX_NAME_BYTES = 240  # file systems allow 255, and an ending is added
SKIMS_KEPT = 20_000  # what is known of so many files stays in memory, since each call on a survey lists them all
LOCK_POLL_S = 0.005


class Mark(BaseModel):
    format_version: Literal[1] = 1
    folder: str  # of the photos; absolute, or from the survey's folder
    finished: bool | None = None  # not set by wallscan 0.1.0, where only a finished survey has a summary
    report_photos: int = REPORT_PHOTOS
    options: Options = Options()  # of a survey that holds its photos
    previous: str | None = None
    source: str | None = None  # the checksum of the saved inspection that it was unpacked from


class Stamp(NamedTuple):
    """A file as it is now. Files are only ever replaced, so one with the same stamp need not be read again."""

    path: str
    size: int
    modified_ns: int
    inode: int


class SurveyFolder:
    """Photos are named by their paths in ``folder``, with forward slashes. Processes may share it."""

    def __init__(self, out: Path, folder: Path | None = None) -> None:
        mark = read_record(Mark, out / MARK)
        if mark is None:
            raise SurveyError(f"{out} holds no survey. Make one with `wallscan survey`.")
        self.out, self.mark, self.folder = out, mark, folder or out / mark.folder
        self._changes = filelock.FileLock(out / ".change.lock")

    @property
    def finished(self) -> bool:
        return (self.out / OWN_FILES["summary"]).exists() if self.mark.finished is None else self.mark.finished

    @property
    def holds_photos(self) -> bool:
        return self.mark.folder == PHOTOS

    @contextmanager
    def changing(self) -> Iterator[None]:
        """No other thread or process writes meanwhile, so keep it short. ``mark`` is read anew."""
        with self._changes.acquire(poll_interval=LOCK_POLL_S):
            if (mark := read_record(Mark, self.out / MARK)) is None:
                raise NotFoundError("The survey has been deleted.")
            self.mark = mark
            yield

    def working(self) -> filelock.BaseFileLock:
        """The lock that is held while many photos are inspected or written up."""
        return filelock.FileLock(self.out / ".work.lock")

    def write(self, files: Mapping[Path, bytes | BaseModel]) -> None:
        with self.changing():
            write_together({path: each if isinstance(each, bytes) else as_json(each) for path, each in files.items()})

    def update_mark(self, **changes: object) -> None:
        with self.changing():
            if (mark := self.mark.model_copy(update=changes)) != self.mark:
                self.write({self.out / MARK: mark})
                self.mark = mark

    @property
    def title_page(self) -> TitlePage:
        return read_record(TitlePage, self.out / TITLE_PAGE) or TitlePage()

    def amend_title_page(self, changes: TitlePage) -> None:
        if changes.model_fields_set:
            with self.changing():
                if (amended := self.title_page.amended(changes)) != self.title_page:
                    self.write({self.out / TITLE_PAGE: amended})

    def result_path(self, name: str) -> Path:
        return self.out / RESULTS / stored_name(name, ".json")

    def review_path(self, name: str) -> Path:
        return self.out / REVIEWS / stored_name(name, ".json")

    def overlay_path(self, name: str) -> Path:
        return self.out / OVERLAYS / stored_name(name, ".jpg")

    def alignment_path(self, sha256: str, suffix: str) -> Path:
        digits = re.sub("[^0-9a-f]", "", sha256)[:64]  # a saved answer may say anything
        return self.out / ALIGNMENT / f"{digits}{suffix}"

    def remove_reports(self) -> None:
        """They would describe other results."""
        for name in (WRITTEN_UP, *OWN_FILES.values()):
            (self.out / name).unlink(missing_ok=True)
        self.remove_extras()

    def remove_extras(self) -> None:
        for path in (*(self.out / MAPS).glob("*"), *(self.out / EXPORTS).glob("*")):
            if re.fullmatch(r"wall-map-\d+\.(dxf|csv)|wallscan-report\.\w+", path.name):
                path.unlink(missing_ok=True)

    def remove_drafts(self) -> None:
        """Those of a process that was killed."""
        with self.changing():
            for kind in (
                RESULTS,
                REVIEWS,
                OVERLAYS,
                ALIGNMENT,
                MAPS,
                EXPORTS,
                *([PHOTOS] if self.holds_photos else []),
            ):
                for draft in (self.out / kind).rglob(f".*{DRAFT_SUFFIX}"):
                    draft.unlink()


def stamps(folder: Path | str, suffix: str = "") -> Iterator[Stamp]:
    """Of the files below a folder, less the companions that macOS gives them. Any may be removed meanwhile."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from stamps(entry.path, suffix)
            elif entry.name.endswith(suffix) and not entry.name.startswith("._") and (stamp := stamp_of(entry.path)):
                yield stamp


def stamp_of(path: Path | str) -> Stamp | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = os.stat(path)  # noqa: PTH116 - a Path for each of thousands of files takes longer than the call
        return Stamp(str(path), status.st_size, status.st_mtime_ns, status.st_ino)
    return None


def remove_file(path: Path, within: Path) -> None:
    """With the folders that this leaves empty: a file may need the name of one."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for parent in path.relative_to(within).parents[:-1]:
            (within / parent).rmdir()


def is_survey(path: Path) -> bool:
    return (path / MARK).is_file() and (path / RESULTS).is_dir()


def read_record(kind: type[Record], path: Path) -> Record | None:
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValidationError as error:
        name, fault = printable(str(path)), first_fault(error)
        raise SurveyError(f"{name} is damaged or from a newer wallscan ({fault}).") from error


def as_json(record: BaseModel) -> bytes:
    return record.model_dump_json(exclude_none=True).encode()


@lru_cache(maxsize=SKIMS_KEPT)
def stored_name(name: str, suffix: str) -> str:
    """The photo's path with ``suffix``. A folder that ends so gets an underscore, or it could clash with a file."""
    folders, slash, last = name.rpartition("/")
    if len(os.fsencode(last)) > MAX_NAME_BYTES:
        last = f"{last[:40]}-{hashlib.sha256(os.fsencode(last)).hexdigest()[:32]}"
    return re.sub(rf"(?i)({re.escape(suffix)}_*)/", r"\1_/", folders + slash) + last + suffix
