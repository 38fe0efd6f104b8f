"""A survey's output folder. Each file appears whole or not at all, so a killed run can resume."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import filelock
from pydantic import BaseModel, ValidationError

from wallscan.errors import SurveyError
from wallscan.schema.answer import Inspection
from wallscan.survey.files import SURVEY_MARK

SUMMARY, REPORT = "summary.csv", "report.pdf"
RESULTS, OVERLAYS, DRAFTS, LOCK = "results", "overlays", ".drafts", ".lock"
MAX_NAME_BYTES = 240  # file systems allow 255, and an ending is added


class Result(BaseModel):
    """What is known of one file: an answer, or why there is none."""

    format_version: Literal[1] = 1
    file: str
    fingerprint: str
    answer: Inspection | None = None
    error: str | None = None


class Mark(BaseModel):
    format_version: Literal[1] = 1
    folder: str


class Store:
    def __init__(self, out: Path) -> None:
        self.out = out

    def result_path(self, name: str) -> Path:
        return self.out / RESULTS / f"{_shortened(name)}.json"

    def overlay_path(self, name: str) -> Path:
        return self.out / OVERLAYS / f"{_shortened(name)}.jpg"

    def read(self, name: str) -> Result | None:
        try:
            return Result.model_validate_json(self.result_path(name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, name: str, result: Result, overlay: bytes | None) -> None:
        """The result goes first and comes last, so it never stands beside another run's overlay."""
        self.result_path(name).unlink(missing_ok=True)
        if overlay:
            with self.draft(self.overlay_path(name)) as path:
                path.write_bytes(overlay)
        else:
            self.overlay_path(name).unlink(missing_ok=True)
        with self.draft(self.result_path(name)) as path:
            path.write_bytes(result.model_dump_json(exclude_none=True).encode())

    @contextmanager
    def draft(self, final: Path) -> Iterator[Path]:
        """A path to write to, which becomes ``final`` at the end of the block."""
        path = self.out / DRAFTS / uuid.uuid4().hex
        yield path
        final.parent.mkdir(parents=True, exist_ok=True)
        path.replace(final)

    def keep_only(self, names: Collection[str]) -> None:
        """Remove the results of photos that are gone, and the summary and report that spoke of them."""
        (self.out / SUMMARY).unlink(missing_ok=True)
        (self.out / REPORT).unlink(missing_ok=True)
        wanted = set(map(_shortened, names))
        for path in (self.out / RESULTS).rglob("*.json"):
            name = path.relative_to(self.out / RESULTS).as_posix().removesuffix(".json")
            if name not in wanted and path.is_file() and self.read(name):
                self.overlay_path(name).unlink(missing_ok=True)
                path.unlink()


def _shortened(name: str) -> str:
    folder, slash, last = name.rpartition("/")
    if len(os.fsencode(last)) <= MAX_NAME_BYTES:
        return name
    return f"{folder}{slash}{last[:40]}-{hashlib.sha256(os.fsencode(last)).hexdigest()[:32]}"


@contextmanager
def open_store(out: Path, folder: str) -> Iterator[Store]:
    """Claim ``out`` for the survey of ``folder``. Nothing that is not this survey's is written over."""
    out.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(out / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise SurveyError(f"Another survey is writing to {out}. Wait for it, or choose another --out.") from None
    try:
        _check_mark(out, folder)
        store = Store(out)
        (out / DRAFTS).mkdir(exist_ok=True)
        with store.draft(out / SURVEY_MARK) as path:
            path.write_bytes(Mark(folder=folder).model_dump_json().encode())
        (out / RESULTS).mkdir(exist_ok=True)
        yield store
    finally:
        with suppress(FileNotFoundError):
            shutil.rmtree(out / DRAFTS)
        lock.release()


def _check_mark(out: Path, folder: str) -> None:
    try:
        earlier = Mark.model_validate_json((out / SURVEY_MARK).read_bytes()).folder
    except FileNotFoundError:
        if taken := [name for name in (RESULTS, OVERLAYS, SUMMARY, REPORT) if (out / name).exists()]:
            raise SurveyError(f"{out / taken[0]} is not from a survey. Choose another --out.") from None
    except ValidationError:
        raise SurveyError(f"{out / SURVEY_MARK} is damaged or from a newer wallscan. Choose another --out.") from None
    else:
        if earlier != folder:
            raise SurveyError(
                f"{out} holds the survey of {earlier}. Choose another --out, "
                f"or if the photos have moved, put their new folder in {out / SURVEY_MARK}."
            )
