"""The calls that write up many photos: inspected anew, or from stored answers."""

import asyncio
import codecs
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, TypeAdapter, ValidationError

from wallscan.api.downloads import answers_with, download
from wallscan.api.openapi import schema_of, without_defaults
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import Upload, describe_batch
from wallscan.errors import BadOptionError, BadUploadError, PhotoTooLargeError, WallscanError
from wallscan.photo import Photo
from wallscan.report.entry import Entry, Report
from wallscan.report.formats import FILE_TYPES, Format, start_report
from wallscan.review.entries import reviewed_entry
from wallscan.schema.areas import TrainingArea
from wallscan.schema.faults import first_fault
from wallscan.schema.options import Options
from wallscan.schema.stored import Element, Line, Note, StoredPhoto, TitlePage, with_own

Item = TypeVar("Item")

router = APIRouter(tags=["reports"], responses=describe_problems())

MAX_PHOTOS, MAX_STORED_PHOTOS = 50, 200
MAX_NAME_CHARACTERS = 255
# Work is admitted by pixels. These take about the memory of inspecting so many.
PIXELS_PER_PICTURE, PIXELS_PER_JSON_BYTE = 500_000, 2
OPTIONS_FIELD, RESULTS_FIELD, TITLE_FIELD = "photo_options", "results", "title_page"
MISSING_HEADER = "X-Photos-Missing"


class ReportFormat(BaseModel, frozen=True, extra="forbid"):
    format: Format = "pdf"
    title: Line = ""


class ReportOptions(ReportFormat, Options, frozen=True):
    pass


class PhotoOptions(Options, frozen=True, json_schema_extra=without_defaults):
    """What differs for one photo. A field that is left out keeps the query's value."""

    element: Element | None = None
    note: Note | None = None
    training_areas: list[TrainingArea] | None = None


TITLE_SCHEMA = schema_of(TitlePage, "For the PDF.")
OPTIONS_SCHEMA = schema_of(list[PhotoOptions], "One for each photo, in order.")
RESULTS_SCHEMA = schema_of(list[StoredPhoto], "One for each photo. A `file` is matched to its answer by SHA-256.")
MISSING = {"description": "How many photos failed, or do not fit the format.", "schema": {"type": "integer"}}
ANSWERS = answers_with(*(file_type.media_type for file_type in FILE_TYPES.values()), headers={MISSING_HEADER: MISSING})


@router.post(
    "/v1/report",
    openapi_extra=describe_batch(MAX_PHOTOS, {OPTIONS_FIELD: OPTIONS_SCHEMA, TITLE_FIELD: TITLE_SCHEMA}),
    **ANSWERS,
)
async def report(request: Request, options: Annotated[ReportOptions, Query()], service: CurrentService) -> Response:
    """Inspect up to 50 photos and write them up. A photo that fails is listed as failed, unless all of them do."""
    if options.model is not None:
        service.registry.find(options.model)

    def add(entry: Entry, own: PhotoOptions, photo: Photo) -> None:
        answer = service.inspector.inspect(photo, own, own.training_areas)
        document.add_entry(replace(entry, answer=answer, rgb=photo.rgb))

    async with service.receive(request, MAX_PHOTOS, [OPTIONS_FIELD, TITLE_FIELD]) as upload:
        each = _options_per_photo(options, upload)
        for model in {own.model for own in each if own.model is not None}:
            service.registry.find(model)
        document, refusals = await _start(options, upload), []
        for number, (sent, own) in enumerate(zip(upload.photos, each, strict=True), 1):
            name = sent.name[:MAX_NAME_CHARACTERS] or f"photo {number}"
            entry = Entry(name, element=own.element or "", note=own.note)
            try:
                await service.judge(request, sent.content, partial(add, entry, own))
            except WallscanError as error:
                refusals.append(type(error)(f"{name}: {error}"))
                document.add_entry(replace(entry, error=str(error)))
        if len(refusals) == len(each):
            raise refusals[0]
        return await _finish(request, service, options, document, len(each))


@router.post(
    "/v1/report/stored",
    openapi_extra=describe_batch(
        MAX_STORED_PHOTOS, {RESULTS_FIELD: RESULTS_SCHEMA, TITLE_FIELD: TITLE_SCHEMA}, required=RESULTS_FIELD
    ),
    **ANSWERS,
)
async def report_stored(
    request: Request, options: Annotated[ReportFormat, Query()], service: CurrentService
) -> Response:
    """Write up stored answers and their reviews. No model runs.

    Up to 200 of the photos may be sent too: for the PDF's pictures, and for reviews that must measure.
    """

    def read() -> list[tuple[StoredPhoto, bytes | None]]:
        """Each result, with its photo if that was sent and is of use."""
        files = {hashlib.sha256(sent.content).hexdigest(): sent.content for sent in upload.photos}
        results = _read_list(StoredPhoto, upload, RESULTS_FIELD)
        useful = (document.shows_pictures or (each.review and each.review.steps) for each in results)
        return [
            (each, files.get(each.answer.photo.sha256) if each.answer and is_useful else None)
            for each, is_useful in zip(results, useful, strict=True)
        ]

    def add(results: list[StoredPhoto], photo: Photo | None = None) -> None:
        for result in results:
            entry = reviewed_entry(result, result.review, photo)
            document.add_entry(replace(entry, rgb=photo.rgb) if photo else entry)

    async with service.receive(request, MAX_STORED_PHOTOS, [RESULTS_FIELD, TITLE_FIELD], min_photos=0) as upload:
        weight = PIXELS_PER_JSON_BYTE * len(upload.fields.get(RESULTS_FIELD, b""))
        if weight > service.limits.max_pixels:
            raise PhotoTooLargeError("These results are too many for this service's memory. Use `wallscan report`.")
        document = await _start(options, upload)
        photos = await service.run(request, weight, read)
        if not photos:
            raise BadUploadError(f"No answers were sent. Put a JSON list in the multipart field `{RESULTS_FIELD}`.")
        if (with_pixels := sum(content is not None for _, content in photos)) > MAX_STORED_PHOTOS:
            raise BadUploadError(f"The photos fit {with_pixels} results; this call takes {MAX_STORED_PHOTOS}.")
        for content, group in groupby(photos, key=lambda photo: photo[1]):
            job = partial(add, [result for result, _ in group])
            await (service.judge(request, content, job) if content else service.run(request, weight, job))
        return await _finish(request, service, options, document, with_pixels)


async def _start(options: ReportFormat, upload: Upload) -> Report:
    with _refusing(TITLE_FIELD):
        given = TitlePage.model_validate_json(upload.fields.get(TITLE_FIELD, b"{}").removeprefix(codecs.BOM_UTF8))
    return await asyncio.to_thread(start_report, options.format, TitlePage(title=options.title).amended(given))


async def _finish(request: Request, service: Service, options: ReportFormat, document: Report, shown: int) -> Response:
    content = await service.run(request, PIXELS_PER_PICTURE * shown, document.finish)
    response = download(content, options.format, "wallscan-report")
    response.headers[MISSING_HEADER] = str(document.failed + len(document.omitted))
    return response


def _options_per_photo(options: ReportOptions, upload: Upload) -> list[PhotoOptions]:
    count, given = len(upload.photos), OPTIONS_FIELD in upload.fields
    changes = _read_list(dict[str, Any], upload, OPTIONS_FIELD) if given else [{}] * count
    if len(changes) != count:
        raise BadOptionError(f"{OPTIONS_FIELD} has {len(changes)} entries for {count} photos. Give one for each.")
    shared, each = PhotoOptions(**options.model_dump(exclude=set(ReportFormat.model_fields))), []
    for number, change in enumerate(changes):
        with _refusing(OPTIONS_FIELD, number):
            each.append(with_own(shared, change | {"mask": None, "overlay": False}))
    return each


def _read_list(kind: type[Item], upload: Upload, field: str) -> list[Item]:
    """Generated clients send a list of one item as that item."""
    content = upload.fields.get(field, b"[]").removeprefix(codecs.BOM_UTF8).lstrip()
    with _refusing(field):
        return TypeAdapter(list[kind]).validate_json(b"[%b]" % content if content.startswith(b"{") else content)  # type: ignore[valid-type]


@contextmanager
def _refusing(*place: object) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise BadOptionError(f"{first_fault(error, *place)}.") from error
