"""Claim a folder for one survey, so that nothing else is written over."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from wallscan.errors import SurveyError
from wallscan.limits.sizes import Limits
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole
from wallscan.survey.folder import ALIGNMENT, MARK, OVERLAYS, OWN_FILES, RESULTS, Mark, as_json, read_record
from wallscan.survey.store import USUAL_LIMITS, Survey

LOCK = ".lock"


@contextmanager
def claim(out: Path, folder: Path, limits: Limits = USUAL_LIMITS) -> Iterator[Survey]:
    """The survey of ``folder`` in ``out``, begun if there is none. No other run can claim it meanwhile."""
    out.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(out / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise SurveyError(f"Another survey is writing to {out}. Wait for it, or choose another --out.") from None
    try:
        _mark(out, printable(str(folder.resolve())))
        survey = Survey(out, limits, folder)
        survey.remove_drafts()
        yield survey
    finally:
        lock.release()


def _mark(out: Path, folder: str) -> None:
    earlier = read_record(Mark, out / MARK)
    if earlier is None:
        if taken := [name for name in (RESULTS, OVERLAYS, ALIGNMENT, *OWN_FILES.values()) if (out / name).exists()]:
            raise SurveyError(f"{out / taken[0]} is not from a survey. Choose another --out.")
        write_whole(out / MARK, as_json(Mark(folder=folder, finished=False)))
    elif printable(str((out / earlier.folder).resolve())) != folder:
        raise SurveyError(
            f"{out} holds the survey of {earlier.folder}. Choose another --out, "
            f"or if the photos have moved, put their new folder in {out / MARK}."
        )
    (out / RESULTS).mkdir(exist_ok=True)
