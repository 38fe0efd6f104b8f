"""The page's calls on a survey on disk. A photo is named by its place in the list, so no path comes from a caller."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from threading import Lock
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from wallscan.api.page.view import Brief, View, brief_of, view_of
from wallscan.errors import SurveyError
from wallscan.limits.sizes import Limits
from wallscan.photo import Photo
from wallscan.report.entry import FAILED
from wallscan.report.overlay import encode_jpeg, halved_to_fit, overlay_jpeg
from wallscan.review import apply_review
from wallscan.schema.answer import Inspection
from wallscan.schema.review import Review
from wallscan.schema.stored import TitlePage
from wallscan.storage.names import printable
from wallscan.storage.whole import write_whole
from wallscan.survey.store import FINDINGS, QUANTITIES, REPORT, Survey, read_record
from wallscan.survey.wall_maps import carried_scales
from wallscan.survey.write_up import write_up

THUMBNAIL_PX = 256
PHOTOS_KEPT = 3  # decoded: the one on show, the next, and the last
REPORT_FILES = {"pdf": REPORT, "csv": FINDINGS, "quantities": QUANTITIES}

router = APIRouter(prefix="/survey")


class OpenSurvey:
    """A survey under review. Its methods may be called from several threads at once."""

    def __init__(self, survey: Survey, limits: Limits) -> None:
        self.survey, self.limits = survey, limits
        self.names = list(survey.photos)
        self.photo = lru_cache(PHOTOS_KEPT)(self.decode)
        self.changed = False  # since it was last written up
        self._carried_scales = cache(partial(carried_scales, survey))
        self._saving, self._writing_up, self._laying_out = Lock(), Lock(), Lock()

    def decode(self, name: str) -> Photo:
        return self.survey.photo(name, self.limits)

    def answer(self, name: str, review: Review | None) -> Inspection:
        result = self.survey.result(name)
        if result.answer is None:
            raise SurveyError(result.error)
        automatic = result.answer if result.answer.scale else self._with_carried_scale(name, result.answer)
        return apply_review(automatic, review, photo=lambda: self.photo(name))

    def _with_carried_scale(self, name: str, automatic: Inspection) -> Inspection:
        """As the reports have it."""
        listed = self.survey.photos[name]
        with self._laying_out:
            scales = self._carried_scales(listed.element).get(name)
        return scales.carry_to(listed.file, automatic) if scales else automatic

    def stored_review(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            return self.survey.review_path(name).read_bytes()
        return b""

    def save_review(self, name: str, review: Review, revision: str) -> dict[str, str | None]:
        """A review that the page did not start from, such as another tab's, is kept beside the new one."""
        with self._saving:
            path, stored, notice = self.survey.review_path(name), self.stored_review(name), None
            if stored and _revision(stored) != revision:
                kept = path.with_suffix(f".{_revision(stored)}.json")
                write_whole(kept, stored)
                notice = f"Another review was stored under this name. It is kept as {printable(str(kept))}."
            self.survey.save_review(name, review)
            self.changed = True
            return {"revision": _revision(self.stored_review(name)), "notice": notice}

    def write_up(self) -> None:
        with self._writing_up:
            self.changed = False
            try:
                write_up(self.survey, self.limits)
            except BaseException:
                self.changed = True
                raise


def _revision(stored: bytes) -> str:
    return hashlib.sha256(stored).hexdigest()[:8]


async def _opened(request: Request) -> AsyncIterator[OpenSurvey]:
    try:
        yield request.app.state.survey
    except OSError as error:  # a full disk, or a report that is open in another program
        raise SurveyError(f"{printable(str(error))}.") from error


Opened = Annotated[OpenSurvey, Depends(_opened)]


async def _name(number: int, opened: Opened) -> str:
    if not 0 <= number < len(opened.names):
        raise HTTPException(404)
    return opened.names[number]


Name = Annotated[str, Depends(_name)]


@router.get("")
def index(opened: Opened) -> dict[str, Any]:
    """Every photo, worst first, with no more than the list needs at the start."""
    survey, photos = opened.survey, dict[str, dict[str, object]]()
    for name, listed in survey.photos.items():
        photos[name] = {"name": listed.file, "element": listed.element, "brief": {"summary": listed.status}}
        if listed.status == FAILED:
            photos[name] |= {"error": survey.result(name).error, "brief": None}
    for name in survey.reviews():
        with suppress(SurveyError):  # a damaged review is reported when its photo is opened
            photos[name]["listed"] = {"checked": (survey.review(name) or Review()).checked}
    return {"photos": list(photos.values()), "title_page": survey.title_page}


@router.put("/title-page")
def save_title_page(page: TitlePage, opened: Opened) -> dict[str, str]:
    opened.survey.amend_title_page(page)
    opened.changed = True
    return {}


@router.post("/report/{kind}")
def report(kind: Literal["pdf", "csv", "quantities"], opened: Opened) -> Response:
    """Bring the survey's own files up to date, and answer with one of them."""
    opened.write_up()
    return Response((opened.survey.out / REPORT_FILES[kind]).read_bytes(), media_type="application/octet-stream")


@router.get("/{number}/review")
def read_review(name: Name, opened: Opened) -> dict[str, Any]:
    """The file of this name may be about an earlier photo. The page does not start from that one, so it is kept."""
    stored, review = opened.stored_review(name), opened.survey.review(name)
    is_own = review == read_record(Review, opened.survey.review_path(name))
    return {"review": review or Review(), "revision": _revision(stored if is_own else b"")}


@router.put("/{number}/review")
def save_review(name: Name, review: Review, revision: str, opened: Opened) -> dict[str, str | None]:
    return opened.save_review(name, review, revision)


@router.get("/{number}/brief")
def brief(name: Name, opened: Opened) -> Brief:
    return brief_of(opened.answer(name, opened.survey.review(name)))


@router.post("/{number}/view")
def view(name: Name, review: Review, opened: Opened) -> View:
    return view_of(opened.answer(name, review), opened.survey.result(name).note)


@router.post("/{number}/overlay")
def overlay(name: Name, review: Review, opened: Opened) -> Response:
    return _jpeg(overlay_jpeg(opened.photo(name).rgb, opened.answer(name, review)))


@router.get("/{number}/picture")
def picture(name: Name, opened: Opened) -> Response:
    return _jpeg(encode_jpeg(halved_to_fit(opened.photo(name).rgb)))


@router.get("/{number}/thumbnail")
def thumbnail(name: Name, opened: Opened) -> Response:
    return _jpeg(encode_jpeg(halved_to_fit(opened.decode(name).rgb, THUMBNAIL_PX)))


def _jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")
