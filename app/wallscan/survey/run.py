"""Bring a survey's results up to date with its photos."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from wallscan.errors import SurveyError, WallscanError
from wallscan.report.filling import Tally
from wallscan.schema.options import Options
from wallscan.schema.stored import StoredPhoto, TitlePage, with_own
from wallscan.site.alignment import Aligner
from wallscan.storage.names import printable
from wallscan.survey.claim import claim
from wallscan.survey.files import list_photos
from wallscan.survey.folder import PHOTOS, is_survey, stamp_of
from wallscan.survey.photo_table import PlannedPhoto, plan_photos
from wallscan.survey.saved import own_options_of
from wallscan.survey.store import Survey
from wallscan.survey.workers import Workers
from wallscan.survey.write_up import write_up

Track = Callable[[Sequence[PlannedPhoto]], Iterable[PlannedPhoto]]
NO_CHANGES = TitlePage()


def run_survey(
    folder: Path,
    out: Path,
    workers: Workers,
    options: Options,
    report_photos: int | None = None,
    track: Track = iter,
    title_page: TitlePage = NO_CHANGES,
) -> Tally:
    """Inspect each photo that has no result for its present bytes, models and options; then write them up."""
    held = Survey(out) if is_survey(out) and folder.resolve() in (out.resolve(), (out / PHOTOS).resolve()) else None
    if folder.resolve().is_relative_to(out.resolve()) and not (held and held.holds_photos):
        raise SurveyError("The photos are inside --out. Choose a folder beside or below theirs.")
    overlays, options = options.overlay, options.model_copy(update={"overlay": False})
    if held:
        folder, options = held.folder, with_own(held.mark.options, options.model_dump(exclude_defaults=True))
    workers.fingerprint(options.model)  # refuses an unknown model before anything is touched
    listing = list_photos(folder)
    if not listing.names:
        raise SurveyError(f"{folder} holds no photos.")
    if held:
        photos = plan_held_photos(held, listing.names, options)
    else:
        photos = plan_photos(folder, (PlannedPhoto.of(name, options) for name in listing.names))
    with claim(out, folder, workers.limits) as survey:
        with survey.working():
            survey.update_mark(finished=survey.finished, **({"options": options} if held else {}))
            _keep_only(survey, {photo.name for photo in photos})
            reused = update_results(survey, photos, workers, track, overlays)
            survey.update_mark(finished=True)
        survey.amend_title_page(title_page)
        tally = write_up(survey, Aligner(workers.parallelism, workers.run), report_photos, overlays)
    tally.reused, tally.other_files = reused, listing.other_files
    return tally


def plan_held_photos(survey: Survey, names: Iterable[str], options: Options) -> list[PlannedPhoto]:
    """In a survey that holds its photos, each keeps the element, note and options that it came with."""
    photos = (PlannedPhoto.of(name, options, _own_options(survey.result(name))) for name in names)
    return plan_photos(survey.folder, photos, survey.out)


def _own_options(stored: StoredPhoto | None) -> dict[str, Any] | None:
    if stored and stored.own_options is None and not stored.fingerprint:  # unpacked by wallscan 0.2.0
        return own_options_of(stored)
    return stored.own_options if stored else None


def update_results(
    survey: Survey, photos: Sequence[PlannedPhoto], workers: Workers, track: Track = iter, overlays: bool = False
) -> int:
    """Give each of ``photos`` its result. Returns how many had it already."""
    reused = 0
    with ThreadPoolExecutor(workers.parallelism) as threads:
        pending: set[Future[bool]] = set()
        for photo in track(photos):
            pending.add(threads.submit(_update, survey, photo, workers, overlays))
            if len(pending) > workers.parallelism:  # a short queue keeps memory flat and Ctrl-C quick
                done, pending = wait(pending, return_when=FIRST_COMPLETED)
                reused += sum(future.result() for future in done)
        return reused + sum(future.result() for future in pending)


def result_for(
    photo: PlannedPhoto, content: bytes, earlier: StoredPhoto | None, workers: Workers, overlay: bool = False
) -> tuple[StoredPhoto, bytes | None]:
    """The photo's result, with the ``earlier`` answer if that still holds; and if it was inspected, its ``overlay``."""
    options, fingerprint = photo.options.for_answer, workers.fingerprint(photo.options.model)
    own = photo.own or {}
    fields: dict[str, Any] = {"own_options": photo.own, "fingerprint": fingerprint}
    if (
        earlier
        and earlier.answer
        and earlier.fingerprint in (fingerprint, "")  # a saved inspection's answers stand
        and (earlier.options or Options()) == options
        and (earlier.own_options or {}).get("training_areas") == own.get("training_areas")
        and earlier.answer.photo.sha256 == hashlib.sha256(content).hexdigest()
    ):
        fields |= {name: getattr(earlier, name) for name in ("answer", "thumbnail_jpeg", "fingerprint")}
        return StoredPhoto.of(printable(photo.name), photo.options, **fields), None
    asked = options.model_copy(update={"overlay": overlay, "thumbnail": True})
    answer = workers.inspect(content, asked, photo.options.training_areas)
    drawn, answer.overlay_jpeg = answer.overlay_jpeg, None
    result = StoredPhoto.of(printable(photo.name), photo.options, answer=answer, **fields)
    return result, base64.b64decode(drawn) if drawn else None


def _keep_only(survey: Survey, names: set[str]) -> None:
    """Remove the results and overlays of photos that are gone, unless they cannot be read."""
    listed = survey.reopened()
    for name in listed.photos.keys() - names:
        if listed.result(name) and not (survey.holds_photos and (survey.folder / name).exists()):  # just uploaded
            survey.update_mark(finished=False)
            survey.remove_result(name)


def _update(survey: Survey, photo: PlannedPhoto, workers: Workers, overlays: bool) -> bool:
    """Whether an earlier run had the answer already. Failures are always tried again."""
    overlay_path, stamp = survey.overlay_path(photo.name), stamp_of(survey.result_path(photo.name))
    earlier, overlay = survey.result(photo.name), None
    if photo.own is not None and _own_options(earlier) != photo.own:  # it was deleted or sent anew since the plan
        return False
    try:
        if not (path := survey.folder / photo.name).is_file():
            raise WallscanError("There is no such file, or it is a broken link or a folder that cannot be listed.")
        # The worker has the pixels at hand. A reviewed photo's overlay is drawn when it is written up.
        draw = (overlays or overlay_path.exists()) and not survey.review_path(photo.name).exists()
        result, overlay = result_for(photo, workers.limits.read(path), earlier, workers, draw)
    except SurveyError:
        raise
    except Exception as error:  # one photo, even one that kills its worker, must not end a day's survey
        cause = printable(str(error) if isinstance(error, WallscanError | OSError) else repr(error))
        result = StoredPhoto.of(printable(photo.name), photo.options, error=cause, own_options=photo.own or {})
        overlay_path.unlink(missing_ok=True)
    if result != earlier:
        with survey.changing():
            if stamp_of(survey.result_path(photo.name)) == stamp:  # else it was uploaded or deleted meanwhile
                survey.update_mark(finished=False)
                survey.save_result(photo.name, result)
    if overlay:
        survey.write({overlay_path: overlay})
    return bool(earlier and earlier.answer and earlier.answer is result.answer)
