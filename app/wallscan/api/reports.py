"""The calls that write up many photos: inspected anew, or from stored answers."""

import codecs
import hashlib
import re
from functools import partial
from typing import Annotated, Any, TypeVar

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ValidationError

from wallscan.api.downloads import REPORT_ANSWERS, download_report
from wallscan.api.openapi import schema_of
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import Upload, describe_batch, read_field
from wallscan.errors import BadOptionError, BadUploadError, PhotoTooLargeError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.measure.plane import WallPlane, frame_of
from wallscan.measure.polygons import stack
from wallscan.photo import decode_photo
from wallscan.report.formats import write_report
from wallscan.schema.answer import Answer
from wallscan.schema.options import Options
from wallscan.schema.problem import first_fault
from wallscan.schema.stored import Line, PhotoOptions, StoredPhoto, TitlePage, with_own
from wallscan.schema.surveys import Format
from wallscan.site import HeldRecords, Site
from wallscan.site.alignment import Aligner

Item = TypeVar("Item")

router = APIRouter(tags=["reports"], responses=describe_problems())

MAX_PHOTOS, MAX_STORED_PHOTOS = 50, 200
MAX_NAME_CHARACTERS = 255
# Work is admitted by pixels. These take about the memory of inspecting so many.
PIXELS_PER_PICTURE, PIXELS_PER_JSON_BYTE = 500_000, 2
THUMBNAIL_BYTES_PER_PIXEL = 2
OPTIONS_FIELD, RESULTS_FIELD, TITLE_FIELD = "photo_options", "results", "title_page"
THUMBNAIL = re.compile(rb'"thumbnail_jpeg"\s*:\s*"[^"]*"')


class ReportFormat(BaseModel, frozen=True, extra="forbid"):
    format: Format = "pdf"
    title: Line = ""


class ReportOptions(ReportFormat, Options, frozen=True):
    pass


TITLE_SCHEMA = schema_of(TitlePage, "For the PDF.")
OPTIONS_SCHEMA = schema_of(list[PhotoOptions], "One for each photo, in order.")
RESULTS_SCHEMA = schema_of(list[StoredPhoto], "One for each photo. A `file` is matched to its answer by SHA-256.")


@router.post(
    "/v1/report",
    openapi_extra=describe_batch(MAX_PHOTOS, {OPTIONS_FIELD: OPTIONS_SCHEMA, TITLE_FIELD: TITLE_SCHEMA}),
    **REPORT_ANSWERS,
)
async def report(request: Request, options: Annotated[ReportOptions, Query()], service: CurrentService) -> Response:
    """Inspect up to 50 photos and write them up. A photo that fails is listed as failed, unless all of them do."""
    if options.model is not None:
        service.registry.find(options.model)

    async with service.receive(request, MAX_PHOTOS, [OPTIONS_FIELD, TITLE_FIELD]) as upload:
        each, title_page = _options_per_photo(options, upload), _title_page(options, upload)
        for model in {own.model for own in each if own.model is not None}:
            service.registry.find(model)
        records, refusals = HeldRecords(), []
        for number, (sent, own) in enumerate(zip(upload.photos, each, strict=True), 1):
            name = sent.name[:MAX_NAME_CHARACTERS] or f"photo {number}"
            inspect = partial(service.inspector.inspect, options=own, training_areas=own.training_areas)
            try:
                answer = await service.judge(request, sent.content, inspect)
                records.add(
                    StoredPhoto.of(name, own, answer=answer), partial(decode_photo, sent.content, service.limits)
                )
            except WallscanError as error:
                refusals.append(type(error)(f"{name}: {error}"))
                records.add(StoredPhoto.of(name, own, error=str(error)))
        if len(refusals) == len(each):
            raise refusals[0]
        return await _write(request, service, options.format, records, title_page, len(each))


@router.post(
    "/v1/report/stored",
    openapi_extra=describe_batch(
        MAX_STORED_PHOTOS, {RESULTS_FIELD: RESULTS_SCHEMA, TITLE_FIELD: TITLE_SCHEMA}, required=RESULTS_FIELD
    ),
    **REPORT_ANSWERS,
)
async def report_stored(
    request: Request, options: Annotated[ReportFormat, Query()], service: CurrentService
) -> Response:
    """Write up stored answers and their reviews. No model runs.

    Photos are aligned by their `thumbnail_jpeg`, or else by their files. Up to 200 of those may be sent too: also for
    the PDF's pictures, and for reviews that must measure.
    """
    async with service.receive(request, MAX_STORED_PHOTOS, [RESULTS_FIELD, TITLE_FIELD], min_photos=0) as upload:
        results, title_page = upload.fields.get(RESULTS_FIELD, b""), _title_page(options, upload)
        thumbnails = sum(len(each[0]) for each in THUMBNAIL.finditer(results))
        weight = PIXELS_PER_JSON_BYTE * (len(results) - thumbnails) + thumbnails // THUMBNAIL_BYTES_PER_PIXEL
        if weight > service.limits.max_pixels:
            raise PhotoTooLargeError("These results are too many for this service's memory. Use `/v1/surveys`.")
        records, shown = await service.run(request, weight, partial(_stored_records, upload, service.limits))
        return await _write(request, service, options.format, records, title_page, shown, weight)


def _stored_records(upload: Upload, limits: Limits) -> tuple[HeldRecords, int]:
    """The results, each with its photo if that was sent, and how many have one."""
    files = {hashlib.sha256(sent.content).hexdigest(): sent.content for sent in upload.photos}
    records, with_pixels = HeldRecords(), 0
    for stored in _read_list(StoredPhoto, upload, RESULTS_FIELD):
        content = None
        if stored.answer:
            _check_bounds(stored.file, stored.answer, limits)
            content = files.get(stored.answer.photo.sha256)
        records.add(stored, partial(decode_photo, content, limits) if content else None)
        with_pixels += bool(content)
    if not records.photos:
        raise BadUploadError(f"No answers were sent. Put a JSON list in the multipart field `{RESULTS_FIELD}`.")
    if with_pixels > MAX_STORED_PHOTOS:
        raise BadUploadError(f"The photos fit {with_pixels} results; this call takes {MAX_STORED_PHOTOS}.")
    return records, with_pixels


def _check_bounds(file: str, answer: Answer, limits: Limits) -> None:
    """An answer from outside must be one that a photo can give: merging takes time by its findings' size."""
    size, gone = (answer.photo.width, answer.photo.height), answer.review.taken_out if answer.review else []
    lines: list[Any] = [*(answer.cards or []), *(each.polygon for each in gone), [(0, 0)]]
    lines += [line for _, region in answer.findings() for line in (*region.rings, *(region.centre_lines or []))]
    plane, frame = WallPlane.of(answer.scale) if answer.scale else WallPlane.square_on(1), frame_of(size)
    with np.errstate(all="ignore"):
        is_a_plane = np.ptp(np.sign(plane.depth(frame))) == 0 and (abs(np.log10(plane.mm2_per_px(frame))) < 20).all()
    is_inside = (abs(stack(lines)[0] / size - 0.5) <= 1).all() and all(len(card) == 4 for card in answer.cards or [])
    if not (is_a_plane and is_inside and size[0] * size[1] <= limits.max_pixels):
        raise BadOptionError(
            f"The size, scale or outlines of {file[:MAX_NAME_CHARACTERS]!r} fit no photo. Give its answer whole."
        )


def _title_page(options: ReportFormat, upload: Upload) -> TitlePage:
    given = read_field(TitlePage, upload.fields.get(TITLE_FIELD, b"{}"), BadOptionError, TITLE_FIELD)
    return TitlePage(title=options.title).amended(given)


async def _write(
    request: Request,
    service: Service,
    kind: Format,
    records: HeldRecords,
    title_page: TitlePage,
    shown: int,
    held: int = 0,
) -> Response:
    """The job holds results worth ``held`` pixels, and decodes one of the ``shown`` photos at a time."""
    pixels = held + (records.largest_px + PIXELS_PER_PICTURE * shown * (kind == "pdf") if shown else 0)
    return download_report(
        await service.run(
            request, pixels, partial(write_report, kind, Site(records, Aligner(service.settings.cpus)), title_page)
        ),
        kind,
    )


def _options_per_photo(options: ReportOptions, upload: Upload) -> list[PhotoOptions]:
    count, given = len(upload.photos), OPTIONS_FIELD in upload.fields
    changes = _read_list(dict[str, Any], upload, OPTIONS_FIELD) if given else [{}] * count
    if len(changes) != count:
        raise BadOptionError(f"{OPTIONS_FIELD} has {len(changes)} entries for {count} photos. Give one for each.")
    shared, each = PhotoOptions(**options.model_dump(exclude=set(ReportFormat.model_fields))), []
    for number, change in enumerate(changes):
        try:
            each.append(with_own(shared, change | {"mask": None, "overlay": False, "thumbnail": True}))
        except ValidationError as error:
            raise BadOptionError(f"{first_fault(error, OPTIONS_FIELD, number)}.") from error
    return each


def _read_list(kind: type[Item], upload: Upload, field: str) -> list[Item]:
    """Generated clients send a list of one item as that item."""
    content = upload.fields.get(field, b"[]").removeprefix(codecs.BOM_UTF8).lstrip()
    return read_field(list[kind], b"[%b]" % content if content.startswith(b"{") else content, BadOptionError, field)  # type: ignore[valid-type]
