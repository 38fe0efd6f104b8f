"""The calls on surveys that the service keeps."""

import asyncio
import errno
import re
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field

from wallscan.api.downloads import JPEG, JSON, REPORT_ANSWERS, NoOptions, answers_with, as_json, download_report
from wallscan.api.examples import INSPECTION
from wallscan.api.guards import refuse_other_hosts, refuse_other_sites, require_key
from wallscan.api.openapi import schema_of
from wallscan.api.photos import as_accepted, described, reply
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.errors import BadOptionError, BadReviewError, DiskFullError, SurveyError
from wallscan.overlay.drawing import MAX_SIDE_PX
from wallscan.schema.answer import Inspection
from wallscan.schema.areas import AREAS_FIELD, parse_areas
from wallscan.schema.options import Options
from wallscan.schema.review import Review
from wallscan.schema.stored import Element, Note, PhotoOptions
from wallscan.schema.surveys import (
    MAX_PAGE_PHOTOS,
    PAGE_PHOTOS,
    Format,
    PhotoPage,
    SurveyChanges,
    SurveyList,
    SurveyState,
)
from wallscan.survey.store import Survey
from wallscan.survey.write_up import current_report

PATIENCE_S, RETRY_S = 2, 1  # how long a call waits for a report, and when to ask again
PIXELS_OF_A_WRITE_UP = 12_000_000  # its index of keypoints and its PDF take about the memory of inspecting so many
SURVEY, PHOTO = "/v1/surveys/{id}", "/{path:path}"
ETAG = {"ETag": {"description": "Send it back as `If-Match`.", "schema": {"type": "string"}}}
BEING_MADE = {"description": "It is being made.", "headers": {"Retry-After": {"schema": {"type": "integer"}}}}

Id = Annotated[str, Path(alias="id", description="Your own: letters, digits, dots, dashes and underscores.")]
PhotoPath = Annotated[str, Path(description="Such as `north/a.jpg`. Its folder is the photo's element by default.")]
Nothing = Annotated[NoOptions, Query()]


class UploadOptions(Options, frozen=True):
    element: Element | None = None
    note: Note | None = None


class PageOptions(BaseModel, extra="forbid"):
    after: str = Field(default="", description="The `next` of the page before.")
    limit: int = Field(default=PAGE_PHOTOS, ge=1, le=MAX_PAGE_PHOTOS)


class AnswerOptions(BaseModel, extra="forbid"):
    overlay: bool = False


class PreviewOptions(BaseModel, extra="forbid"):
    max_side_px: int = Field(default=MAX_SIDE_PX, ge=16, le=MAX_SIDE_PX)


class ReportOptions(BaseModel, extra="forbid"):
    format: Format = "pdf"


async def _explain_the_disk() -> AsyncIterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFullError(
                "The surveys' disk is full, so this was not stored. Make room, and send it again."
            ) from error
        raise SurveyError(f"The survey's folder cannot be used: {error.strerror or error}.") from error


def _router() -> APIRouter:
    checks = (refuse_other_hosts, refuse_other_sites, require_key, _explain_the_disk)
    problems = describe_problems(401, 403, 404, 409, 422, 507)
    return APIRouter(tags=["surveys"], dependencies=[Depends(check) for check in checks], responses=problems)


def _takes(kind: type[BaseModel], description: str, *problems: int) -> dict[str, Any]:
    body = {"required": True, "content": {JSON: {"schema": schema_of(kind, description)}}}
    return {"openapi_extra": {"requestBody": body}, "responses": describe_problems(408, 413, 503, *problems)}


def _with(route: dict[str, Any], responses: dict[Any, Any]) -> dict[str, Any]:
    return route | {"responses": route["responses"] | responses}


# `wallscan review` serves the first alone: it neither adds photos nor deletes.
reviewing, keeping = _router(), _router()


@keeping.get("/v1/surveys")
def list_surveys(_: Nothing, service: CurrentService) -> SurveyList:
    """The ids of the surveys."""
    return SurveyList(surveys=service.surveys.ids())


@reviewing.put(SURVEY, **_takes(SurveyChanges, "It may be empty."))
async def put_survey(request: Request, survey: Id, _: Nothing, service: CurrentService) -> SurveyState:
    """Make or update a survey. After a change of its options, the next report inspects its photos again."""
    changes = await service.receive_json(request, SurveyChanges, BadOptionError)
    return await asyncio.to_thread(service.surveys.put, survey, changes)


@reviewing.get(SURVEY)
def get_survey(survey: Id, _: Nothing, service: CurrentService) -> SurveyState:
    """Counts and progress."""
    return service.surveys.state(survey)


@keeping.delete(SURVEY, status_code=204)
def delete_survey(survey: Id, _: Nothing, service: CurrentService) -> None:
    """Remove a survey with its photos, reviews and reports."""
    service.surveys.delete(survey)


@reviewing.get(f"{SURVEY}/photos", response_model_exclude_none=True)
def list_photos(survey: Id, page: Annotated[PageOptions, Query()], service: CurrentService) -> PhotoPage:
    """The photos, in pages."""
    return service.surveys.photos(survey, page.after, page.limit)


@keeping.put(f"{SURVEY}/photos{PHOTO}", **_with(described(Inspection, INSPECTION), describe_problems()))
async def put_photo(
    request: Request, survey: Id, path: PhotoPath, query: Annotated[UploadOptions, Query()], service: CurrentService
) -> Response:
    """Store and inspect a photo, which is sent as to `/v1/inspect`. Sending it again changes nothing."""
    given = as_accepted(request, PhotoOptions(**query.model_dump(include=set(request.query_params))))
    await asyncio.to_thread(service.surveys.check_room, survey, path)  # before the photo is uploaded and queued
    if given.model is not None:
        service.registry.find(given.model)
    async with service.receive(request, fields=[AREAS_FIELD]) as upload:
        if AREAS_FIELD in upload.fields:
            given = given.model_copy(update={AREAS_FIELD: parse_areas(upload.fields[AREAS_FIELD])})
        content = upload.photos[0].content
        put = partial(service.surveys.put_photo, survey, path, content, given)
        return await service.run(request, await service.pixels_of(content), partial(reply, request, service, put))


@reviewing.get(f"{SURVEY}/photos{PHOTO}", **answers_with())
def get_photo(survey: Id, path: PhotoPath, _: Nothing, service: CurrentService) -> Response:
    """The photo's file, as it was sent."""
    content = Survey.content(*service.surveys.find(survey, path))
    return Response(content, headers={"Content-Disposition": "attachment"}, media_type="application/octet-stream")


@keeping.delete(f"{SURVEY}/photos{PHOTO}", status_code=204)
def delete_photo(survey: Id, path: PhotoPath, _: Nothing, service: CurrentService) -> None:
    """Remove a photo and its answer. Its review holds again if the same photo comes back."""
    service.surveys.delete_photo(survey, path)


@reviewing.get(f"{SURVEY}/previews{PHOTO}", **answers_with(JPEG))
async def get_preview(
    request: Request, survey: Id, path: PhotoPath, options: Annotated[PreviewOptions, Query()], service: CurrentService
) -> Response:
    """The upright photo as a plain JPEG, halved until it fits."""
    opened, name = await asyncio.to_thread(service.surveys.find, survey, path)
    preview = partial(service.surveys.preview, opened, name, options.max_side_px)
    return Response(await service.run(request, opened.photos[name].pixels, preview), media_type=JPEG)


@reviewing.get(f"{SURVEY}/answers{PHOTO}", response_model=Inspection)
async def get_answer(
    request: Request, survey: Id, path: PhotoPath, options: Annotated[AnswerOptions, Query()], service: CurrentService
) -> Response:
    """The photo's answer as the reports have it: after its review, and with the scale of an overlapping photo."""
    return await _answer(request, service, survey, path, None, options.overlay)


@reviewing.post(f"{SURVEY}/answers{PHOTO}", response_model=Inspection, **_takes(Review, "In place of the stored one."))
async def try_review(
    request: Request, survey: Id, path: PhotoPath, options: Annotated[AnswerOptions, Query()], service: CurrentService
) -> Response:
    """The photo's answer as it would be with another review. Nothing is stored."""
    review = await service.receive_json(request, Review, BadReviewError)
    return await _answer(request, service, survey, path, review, options.overlay)


async def _answer(
    request: Request, service: Service, survey: str, path: str, review: Review | None, overlay: bool
) -> Response:
    opened, name = await asyncio.to_thread(service.surveys.find, survey, path)
    answer = partial(service.surveys.answer, opened, name, review, overlay)
    return await service.run(request, opened.photos[name].pixels, lambda: as_json(answer()))


@reviewing.get(f"{SURVEY}/reviews{PHOTO}", response_model=Review, responses={200: {"headers": ETAG}})
def get_review(survey: Id, path: PhotoPath, _: Nothing, service: CurrentService) -> Response:
    """The photo's review. One that nobody has reviewed has an empty one."""
    return _tagged(*service.surveys.review(survey, path))


@reviewing.put(
    f"{SURVEY}/reviews{PHOTO}",
    response_model=Review,
    **_with(_takes(Review, "All of it.", 412), {200: {"headers": ETAG}}),
)
async def put_review(
    request: Request,
    survey: Id,
    path: PhotoPath,
    _: Nothing,
    service: CurrentService,
    if_match: Annotated[str | None, Header(description="The `ETag` of the review that you started from.")] = None,
) -> Response:
    """Replace the photo's review. With `If-Match`, only if nobody has changed it or its photo meanwhile."""
    review = await service.receive_json(request, Review, BadReviewError)
    # A gateway that compresses marks the tag as weak, and a shell easily loses its quotes.
    revisions = None if if_match in (None, "*") else re.findall("[0-9a-f]{32}", if_match or "")
    return _tagged(*await asyncio.to_thread(service.surveys.put_review, survey, path, review, revisions))


def _tagged(review: Review, revision: str) -> Response:
    return as_json(review, {"ETag": f'"{revision}"', "Cache-Control": "no-store"})


@reviewing.get(f"{SURVEY}/report", **_with(REPORT_ANSWERS, {202: BEING_MADE}))
async def get_report(survey: Id, options: Annotated[ReportOptions, Query()], service: CurrentService) -> Response:
    """Any report, as the command line writes it. While it is being made the answer is 202: ask again."""
    opened, key = await asyncio.to_thread(service.surveys.open, survey), (survey, options.format)
    written = await asyncio.to_thread(current_report, opened, options.format)
    if written is None:
        task = start_writing(service, opened, *key)
        await asyncio.wait([task], timeout=PATIENCE_S)
        if task.done():
            service.writing.pop(key, None)
            task.result()
        written = await asyncio.to_thread(current_report, opened.reopened(), options.format)
    if written is None:
        return Response(status_code=202, headers={"Retry-After": str(RETRY_S)})
    return download_report(written, options.format)


def start_writing(service: Service, opened: Survey, survey: str, kind: Format) -> asyncio.Task[None]:
    """It goes on if the caller hangs up. A failure is kept for whoever asks next, unless the survey changes first."""
    key = (survey, kind)
    revision, task = service.writing.get(key, (None, None))
    if task is None or (task.done() and (not task.exception() or revision != opened.revision)):
        job = partial(service.surveys.write_up, survey, kind)
        task = asyncio.create_task(_in_turn(service, opened.largest_px + PIXELS_OF_A_WRITE_UP, job))
        service.writing[key] = opened.revision, task
    return task


async def _in_turn(service: Service, pixels: int, job: Callable[[], None]) -> None:
    """One at a time, so that the other workers stay free for photos."""
    async with service.one_write_up:
        await service.admission.run(pixels, job, asyncio.Event().wait)
