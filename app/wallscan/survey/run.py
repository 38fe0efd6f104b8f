"""Bring a survey's results up to date with its photos."""

import base64
import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wallscan.errors import SurveyError, WallscanError
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.schema.stored import TitlePage
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole
from wallscan.survey.alignment import align_survey
from wallscan.survey.claim import claim
from wallscan.survey.files import list_photos
from wallscan.survey.photo_table import PlannedPhoto, plan_photos
from wallscan.survey.store import RESULTS, WRITTEN_UP, Result, Survey, read_record, write_record
from wallscan.survey.workers import Workers
from wallscan.survey.write_up import REPORT_PHOTOS, Tally, write_up

Track = Callable[[Sequence[PlannedPhoto]], Iterable[PlannedPhoto]]
NO_CHANGES = TitlePage()


def run_survey(
    folder: Path,
    out: Path,
    workers: Workers,
    options: Options,
    report_photos: int = REPORT_PHOTOS,
    track: Track = iter,
    title_page: TitlePage = NO_CHANGES,
) -> Tally:
    """Inspect each photo that has no result for its present bytes, models and options; then write them up."""
    if folder.resolve().is_relative_to(out.resolve()):
        raise SurveyError("The photos are inside --out. Choose a folder beside or below theirs.")
    workers.fingerprint(options.model)  # refuses an unknown model before anything is touched
    listing = list_photos(folder)
    if not listing.names:
        raise SurveyError(f"{folder} holds no photos.")
    photos = plan_photos(folder, listing.names, options.model_copy(update={"overlay": False}))
    with claim(out, folder) as survey:
        reused = update_results(survey, photos, workers, track, options.overlay)
        survey.amend_title_page(title_page)
        tally = write_up(survey, workers.limits, report_photos, options.overlay)
    tally.reused, tally.other_files = reused, listing.other_files
    return tally


def update_results(
    survey: Survey, photos: Sequence[PlannedPhoto], workers: Workers, track: Track = iter, overlays: bool = False
) -> int:
    """Leave the survey with an aligned result for each of ``photos`` and no other. Returns how many it had already."""
    run, reused = _Run(survey, workers, overlays), 0
    run.keep_only(photo.name for photo in photos)
    with ThreadPoolExecutor(workers.parallelism) as threads:
        pending: set[Future[bool]] = set()
        for photo in track(photos):
            pending.add(threads.submit(run.update, photo))
            if len(pending) > workers.parallelism:  # a short queue keeps memory flat and Ctrl-C quick
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                reused += sum(future.result() for future in done)
        reused += sum(future.result() for future in pending)
    align_survey(survey, workers.limits, workers.parallelism, workers.run)
    survey.save_mark(finished=True)
    return reused


@dataclass
class _Run:
    survey: Survey
    workers: Workers
    overlays: bool

    def __post_init__(self) -> None:
        self._changing = threading.Lock()

    def keep_only(self, names: Iterable[str]) -> None:
        """Remove the results and overlays of photos that are gone. Their reviews stay."""
        for path in set(self.survey.stored(RESULTS)) - set(map(self.survey.result_path, names)):
            if _readable(path):
                self._begin_change()
                self.survey.overlay_path(self.survey.listed(path).name).unlink(missing_ok=True)
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()  # if it is empty: a photo's result may need its name

    def update(self, photo: PlannedPhoto) -> bool:
        """Whether an earlier run had the answer already. Failures are always tried again."""
        path, overlay_path = self.survey.result_path(photo.name), self.survey.overlay_path(photo.name)
        earlier, overlay = _readable(path), None
        result = Result(
            file=printable(photo.name),
            element=photo.element,
            note=photo.note,
            options=photo.options,
            fingerprint=self.workers.fingerprint(photo.options.model),
        )
        try:
            content = self._read(photo.name)
            answer = _still_valid(earlier, result, content)
            if answer is None:
                # The worker has the pixels at hand. A reviewed photo's overlay is drawn when it is written up.
                draw = (self.overlays or overlay_path.exists()) and not self.survey.review_path(photo.name).exists()
                answer, features = self.workers.inspect(content, photo.options.model_copy(update={"overlay": draw}))
                write_whole(self.survey.features_path(answer.photo.sha256), features)
                overlay, answer.overlay_jpeg = answer.overlay_jpeg, None
            result.answer, result.error = answer, None
        except SurveyError:
            raise
        except Exception as error:  # one photo, even one that kills its worker, must not end a day's survey
            result.error = printable(str(error) if isinstance(error, WallscanError | OSError) else repr(error))
        if result != earlier:
            self._begin_change()
            write_record(path, result)
        if overlay:
            write_whole(overlay_path, base64.b64decode(overlay))
        elif result.error:
            overlay_path.unlink(missing_ok=True)
        return bool(earlier and earlier.answer and earlier.answer is result.answer)

    def _read(self, name: str) -> bytes:
        path = self.survey.folder / name
        if not path.is_file():
            raise WallscanError("There is no such file, or it is a broken link or a folder that cannot be listed.")
        return self.workers.limits.read(path)

    def _begin_change(self) -> None:
        """From here on, the summary and the reports would describe other results."""
        with self._changing:
            if self.survey.finished:
                self.survey.save_mark(finished=False)
                self.survey.remove_maps()
                for name in WRITTEN_UP:
                    (self.survey.out / name).unlink(missing_ok=True)


def _readable(path: Path) -> Result | None:
    with suppress(SurveyError):
        return read_record(Result, path)
    return None


def _still_valid(earlier: Result | None, wanted: Result, content: bytes) -> Inspection | None:
    if earlier is None or (earlier.fingerprint, earlier.options) != (wanted.fingerprint, wanted.options):
        return None
    same_photo = earlier.answer and earlier.answer.photo.sha256 == hashlib.sha256(content).hexdigest()
    return earlier.answer if same_photo else None
