"""Claim a folder for one survey, so that nothing else is written over."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from wallscan.errors import SurveyError
from wallscan.storage.names import printable
from wallscan.storage.whole import DRAFT_SUFFIX
from wallscan.survey.store import (
    ALIGNMENT,
    MARK,
    OVERLAYS,
    RESULTS,
    WRITTEN_UP,
    Mark,
    Survey,
    read_record,
    write_record,
)

LOCK = ".lock"


@contextmanager
def claim(out: Path, folder: Path) -> Iterator[Survey]:
    """The survey of ``folder`` in ``out``, begun if there is none. No other run can claim it meanwhile."""
    out.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(out / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise SurveyError(f"Another survey is writing to {out}. Wait for it, or choose another --out.") from None
    try:
        _mark(out, printable(str(folder.resolve())))
        for kind in (RESULTS, OVERLAYS, ALIGNMENT):
            for draft in (out / kind).rglob(f".*{DRAFT_SUFFIX}"):  # of a killed run
                draft.unlink()
        yield Survey(out, folder)
    finally:
        lock.release()


def _mark(out: Path, folder: str) -> None:
    earlier = read_record(Mark, out / MARK)
    if earlier is None:
        if taken := [name for name in (RESULTS, OVERLAYS, ALIGNMENT, *WRITTEN_UP) if (out / name).exists()]:
            raise SurveyError(f"{out / taken[0]} is not from a survey. Choose another --out.")
        write_record(out / MARK, Mark(folder=folder, finished=False))
    elif printable(str((out / earlier.folder).resolve())) != folder:
        raise SurveyError(
            f"{out} holds the survey of {earlier.folder}. Choose another --out, "
            f"or if the photos have moved, put their new folder in {out / MARK}."
        )
    (out / RESULTS).mkdir(exist_ok=True)
