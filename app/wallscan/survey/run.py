"""Bring a survey's output up to date with its photos."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from wallscan.errors import SurveyError, WallscanError
from wallscan.schema.options import Options
from wallscan.storage.names import printable
from wallscan.survey import summary
from wallscan.survey.files import list_photos
from wallscan.survey.report import survey_report
from wallscan.survey.store import REPORT, SUMMARY, Result, Store, open_store
from wallscan.survey.workers import Workers


@dataclass
class Tally:
    other_files: int
    statuses: Counter[str] = field(default_factory=Counter)
    reused: int = 0
    failures: list[str] = field(default_factory=list)

    def describe(self) -> str:
        counts = ", ".join(f"{status} {self.statuses[status]}" for status in summary.RANK if self.statuses[status])
        reused = f" Kept from an earlier run: {self.reused}." if self.reused else ""
        others = f" Other files passed over: {self.other_files}." if self.other_files else ""
        return f"Photos: {self.statuses.total()} ({counts}).{reused}{others}"


def run_survey(
    folder: Path,
    out: Path,
    workers: Workers,
    options: Options,
    report_photos: int = 20,
    track: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> Tally:
    """Inspect each photo that has no result for its present bytes, models and options; then write them up."""
    if folder.resolve().is_relative_to(out.resolve()):
        raise SurveyError("The photos are inside --out. Choose a folder beside or below theirs.")
    fingerprint = workers.fingerprint(options)
    listing = list_photos(folder)
    if not listing.names:
        raise SurveyError(f"{folder} holds no photos.")
    tally, rows = Tally(listing.other_files), []

    def collect(done: Iterable[Future[tuple[summary.Row, str | None, bool]]]) -> None:
        for future in done:
            row, error, reused = future.result()
            rows.append(row)
            tally.statuses[row.status] += 1
            tally.reused += reused
            if error:
                tally.failures.append(f"{printable(row.name)}: not judged. {error}")

    with open_store(out, printable(str(folder.resolve()))) as store:

        def update(name: str) -> tuple[summary.Row, str | None, bool]:
            result, reused = _update(folder / name, name, store, workers, options, fingerprint)
            return summary.summarise(name, result.file, result.answer, result.error), result.error, reused

        store.keep_only(listing.names)
        with ThreadPoolExecutor(workers.parallelism) as threads:
            pending = set()
            for name in track(listing.names):
                pending.add(threads.submit(update, name))
                if len(pending) > workers.parallelism:  # a short queue keeps memory flat and Ctrl-C quick
                    done, pending = wait(pending, return_when=FIRST_COMPLETED)
                    collect(done)
            collect(pending)
        rows.sort()
        with store.draft(out / SUMMARY) as path:
            summary.write_summary(path, rows)
        with store.draft(out / REPORT) as path:
            path.write_bytes(survey_report(folder, (row.name for row in rows), store, workers.limits, report_photos))
    tally.failures.sort()
    return tally


def _update(
    path: Path, name: str, store: Store, workers: Workers, options: Options, fingerprint: str
) -> tuple[Result, bool]:
    """The photo's result, and whether an earlier run had it already. Failures are always tried again."""
    result, overlay = Result(file=printable(name), fingerprint=fingerprint), None
    try:
        if not path.is_file():
            raise WallscanError("It is a broken link, a folder that cannot be listed, or no ordinary file.")
        content = workers.limits.read(path)
        earlier = store.read(name)
        if (
            earlier
            and earlier.answer
            and (earlier.fingerprint, earlier.answer.photo.sha256) == (fingerprint, hashlib.sha256(content).hexdigest())
            and (not options.overlay or store.overlay_path(name).exists())
        ):
            return earlier, True
        result.answer = workers.inspect(content, options)
        overlay, result.answer.overlay_jpeg = base64.b64decode(result.answer.overlay_jpeg or ""), None
    except SurveyError:
        raise
    except Exception as error:  # one photo, even one that kills its worker, must not end a day's survey
        result.error = printable(str(error) if isinstance(error, WallscanError | OSError) else repr(error))
    store.write(name, result, overlay)
    return result, False
