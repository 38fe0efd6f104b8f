"""The use cases of surveys that a service keeps. Any number of processes may serve the same folder."""

import hashlib
import shutil
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import filelock

from wallscan.errors import (
    BadPathError,
    BadReviewError,
    NotFoundError,
    StaleReviewError,
    SurveyError,
    SurveyFullError,
    SurveysOffError,
)
from wallscan.limits.sizes import Limits
from wallscan.overlay.drawing import encode_jpeg, halved_to_fit, overlay_base64
from wallscan.photo import decode_photo
from wallscan.schema.answer import Inspection
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoOptions, PhotoSummary
from wallscan.schema.surveys import Format, PhotoPage, SurveyChanges, SurveyState, checked_id, checked_path
from wallscan.settings import Settings
from wallscan.site import Site
from wallscan.site.alignment import Aligner, Layout
from wallscan.storage.whole import write_whole
from wallscan.survey.files import is_passed_over
from wallscan.survey.folder import MARK, PHOTOS, RESULTS, Mark, as_json, is_survey, remove_file, stamps
from wallscan.survey.photo_table import PlannedPhoto
from wallscan.survey.run import plan_held_photos, result_for, update_results
from wallscan.survey.store import Survey
from wallscan.survey.workers import Workers
from wallscan.survey.write_up import bring_up_to_date, is_written_up

NEW, DELETED = ".new-", ".deleted-"  # begin the names of folders on their way in and out
PER_CALL = {"overlay", "thumbnail"}  # options that change the reply, and not what is stored


class Surveys:
    """Those in ``settings.surveys_dir``, or the one in ``only`` under any id. ``workers`` loads the models."""

    def __init__(
        self, settings: Settings, limits: Limits, workers: Callable[[], Workers], only: Path | None = None
    ) -> None:
        self._settings, self._limits, self._workers, self._only = settings, limits, workers, only
        self._aligner = Aligner(settings.cpus)
        self._layouts: tuple[object, dict[str, Layout]] = None, {}  # of the results that were last asked for

    @property
    def root(self) -> Path:
        if self._settings.surveys_dir is None:
            raise SurveysOffError("Set WALLSCAN_SURVEYS_DIR to a folder in which this service may keep surveys.")
        return self._settings.surveys_dir

    def ids(self) -> list[str]:
        return sorted(out.name for out in self.root.glob("[!.]*") if is_survey(out))

    def open(self, survey_id: str) -> Survey:
        if not is_survey(out := self._out(survey_id)):
            raise NotFoundError(f"There is no survey {survey_id!r}. Make it with PUT /v1/surveys/{survey_id}.")
        return Survey(out, self._limits)

    def put(self, survey_id: str, changes: SurveyChanges) -> SurveyState:
        out, given = self._out(survey_id), changes.model_dump(include={"previous"}, exclude_unset=True)
        if changes.previous and (changes.previous == survey_id or not is_survey(self._out(changes.previous))):
            raise BadPathError(f"previous: there is no other survey {changes.previous!r}.")
        if changes.options:
            self._workers().fingerprint(changes.options.model)  # refuses an unknown model
        if not is_survey(out):
            self._create(out)
        survey = self.open(survey_id)
        with survey.changing():
            options = changes.options and PhotoOptions(**dict(changes.options)).for_answer
            if options and options != survey.mark.options:
                _check_holds_photos(survey)
                given |= {"options": options, "finished": not survey.result_stamps}  # the next report inspects again
            if changes.report_photos is not None:
                given["report_photos"] = changes.report_photos
            if changes.title_page:
                survey.amend_title_page(changes.title_page)
            survey.update_mark(**given)
        return self.state(survey_id)

    def state(self, survey_id: str) -> SurveyState:
        survey = self.open(survey_id)
        return SurveyState(
            id=survey_id,
            photos=len(survey.photos),
            statuses=Counter(photo.status for photo in survey.photos.values()),
            reviewed=sum(name in survey.reviews for name in survey.photos),
            checked=sum(map(survey.reviews.is_checked, survey.photos)),
            written_up=is_written_up(survey),
            title_page=survey.title_page,
            **{name: getattr(survey.mark, name) for name in ("options", "previous", "report_photos")},
        )

    def delete(self, survey_id: str) -> None:
        survey = self.open(survey_id)
        with survey.changing():
            survey.out.rename(self.root / f"{DELETED}{uuid.uuid4().hex}")
        for folder in self.root.glob(f"{DELETED}*"):  # and any that a killed process left
            folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)

    def photos(self, survey_id: str, after: str, limit: int) -> PhotoPage:
        survey = self.open(survey_id)
        rest = sorted((photo.file, name) for name, photo in survey.photos.items() if photo.file > after)
        page = [
            survey.photos[name].model_copy(update={"checked": survey.reviews.is_checked(name)})
            for _, name in rest[:limit]
        ]
        return PhotoPage(photos=page, total=len(survey.photos), next=page[-1].file if rest[limit:] else None)

    def check_room(self, survey_id: str, path: str, size: int = 0) -> None:
        """Whether a photo of ``size`` bytes may be put there."""
        survey = self.open(survey_id)
        _check_holds_photos(survey)
        target = survey.folder / checked_path(path)
        if is_passed_over(path) or not target.resolve().is_relative_to(survey.folder.resolve()):
            raise BadPathError("A survey keeps that name for another purpose. Choose another path for the photo.")
        if target.is_dir() or any(parent.is_file() for parent in target.parents):
            raise SurveyError("A photo and a folder cannot have the same name. Choose another path.")
        sizes = [each.size for each in stamps(survey.folder) if each.path != str(target)]
        if len(sizes) >= (most := self._settings.survey_max_photos) and not target.exists():
            raise SurveyFullError(
                f"A survey holds {most:,} photos. Begin another, or raise WALLSCAN_SURVEY_MAX_PHOTOS."
            )
        if sum(sizes) + size > (most := self._settings.survey_max_bytes):
            raise SurveyFullError(
                f"A survey holds {most:,} bytes of photos. Begin another, or raise WALLSCAN_SURVEY_MAX_BYTES."
            )

    def put_photo(self, survey_id: str, path: str, content: bytes, given: PhotoOptions) -> Inspection:
        """Once this returns, the photo and its answer are on the disk. One that is refused leaves nothing."""
        own = given.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude=PER_CALL)
        while True:
            survey = self.open(survey_id)
            shared, earlier = survey.mark.options, survey.result(path)
            stored, _ = result_for(PlannedPhoto.of(path, shared, own), content, earlier, self._workers())
            with survey.changing():
                if survey.mark.options == shared:  # else they were changed meanwhile
                    self.check_room(survey_id, path, len(content))
                    file = survey.folder / path  # a kill may have come between it and its result
                    if stored != survey.result(path) or not file.exists() or file.read_bytes() != content:
                        survey.save_result(path, stored, content)
                    break
        assert stored.answer
        overlay = overlay_base64(decode_photo(content, self._limits).rgb, stored.answer) if given.overlay else None
        thumbnail = stored.thumbnail_jpeg if given.thumbnail else None
        return stored.answer.model_copy(update={"overlay_jpeg": overlay, "thumbnail_jpeg": thumbnail})

    def delete_photo(self, survey_id: str, path: str) -> None:
        """Its review stays, and holds again if the photo comes back."""
        survey, name = self.find(survey_id, path)
        _check_holds_photos(survey)
        with survey.changing():
            remove_file(survey.folder / name, survey.folder)
            survey.remove_result(name)

    def find(self, survey_id: str, path: str) -> tuple[Survey, str]:
        """The survey and the photo's name in it. A path is only looked up, so it cannot lead anywhere else."""
        survey = self.open(survey_id)
        for name, photo in survey.photos.items():
            if photo.file == path:
                return survey, name
        raise NotFoundError(f"The survey has no photo {path[:200]!r}.")

    def review(self, survey_id: str, path: str) -> tuple[Review, str]:
        """The photo's review, which may be empty, and its revision."""
        return _review(*self.find(survey_id, path))

    def put_review(self, survey_id: str, path: str, review: Review, revisions: list[str] | None) -> tuple[Review, str]:
        """With ``revisions``, only if the stored review is one of those. Sending the same again changes nothing."""
        survey, name = self.find(survey_id, path)
        with survey.changing():  # its reviews are first read in here
            summary = survey.photos[name]
            wanted = review.model_copy(update={"photo_sha256": summary.sha256})
            is_for_it, is_stored = review.photo_sha256 in (None, summary.sha256), False
            try:
                stored, revision = _review(survey, name)
                is_stored = is_for_it and stored == wanted
            except SurveyError:  # it is damaged, and will be set aside
                revision = ""
            if revisions is not None and revision not in revisions and not is_stored:
                raise StaleReviewError("The review or its photo has changed since you read it. Read it again.")
            _check_answered(summary)
            if not is_for_it:
                raise BadReviewError("The review is of another photo than the one that has this path now.")
            if not is_stored:
                survey.reviews.save(name, wanted)
        return wanted, _revision(wanted)

    def answer(self, survey: Survey, name: str, review: Review | None, overlay: bool) -> Inspection:
        """The photo's answer as the reports have it, or as they would with ``review``."""
        results, layouts = self._layouts
        if results != survey.result_stamps:
            layouts = {}
            self._layouts = survey.result_stamps, layouts
        photo = Site(survey, self._aligner, layouts).photo(name, review)
        if photo.answer is None:
            raise SurveyError(photo.error)
        drawn = overlay_base64(photo.photo().rgb, photo.answer) if overlay else None
        return photo.answer.model_copy(update={"overlay_jpeg": drawn})

    def preview(self, survey: Survey, name: str, max_side_px: int) -> bytes:
        _check_answered(survey.photos[name])
        return encode_jpeg(halved_to_fit(survey.photo(name).rgb, max_side_px))

    def write_up(self, survey_id: str, kind: Format = "pdf") -> None:
        """Unless another process is at it. First inspects again the photos that the options have changed for."""
        with suppress(filelock.Timeout), self.open(survey_id).working().acquire(blocking=False):
            survey = self.open(survey_id)
            if survey.holds_photos and not survey.finished:
                options = survey.mark.options
                update_results(survey, plan_held_photos(survey, survey.photos, options), self._workers())
                with survey.changing():
                    survey.update_mark(finished=survey.mark.options == options)
            if survey.finished or not survey.holds_photos:
                bring_up_to_date(survey.reopened(), self._aligner, kind)

    def _out(self, survey_id: str) -> Path:
        return self._only or self.root / checked_id(survey_id)

    def _create(self, out: Path) -> None:
        """Whole or not at all, also when two processes do it at once."""
        draft = self.root / f"{NEW}{uuid.uuid4().hex}"
        try:
            (draft / RESULTS).mkdir(parents=True)
            write_whole(draft / MARK, as_json(Mark(folder=PHOTOS, finished=True)))
            if not is_survey(out):
                for lock in out.glob(".*.lock"):  # of a writer that found the survey deleted
                    lock.unlink(missing_ok=True)
            draft.rename(out)
        except OSError as error:
            if not out.exists():
                raise
            if not is_survey(out):
                raise SurveyError(
                    f"{out.name!r} names something else in the surveys' folder. Choose another id."
                ) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _check_holds_photos(survey: Survey) -> None:
    if not survey.holds_photos:
        raise SurveyError("This survey's photos lie outside its folder. Change them with `wallscan survey`.")


def _check_answered(photo: PhotoSummary) -> None:
    if photo.photo is None:
        raise SurveyError(f"The photo was not judged. {photo.error}")


def _review(survey: Survey, name: str) -> tuple[Review, str]:
    review = survey.reviews.get(name) or Review(photo_sha256=survey.photos[name].sha256)
    return review, _revision(review)


def _revision(review: Review) -> str:
    return hashlib.sha256(as_json(review)).hexdigest()[:32]
