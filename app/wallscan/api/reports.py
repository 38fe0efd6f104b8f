"""The calls that answer with a file: reports, the marker card, and a photo's preview."""

import asyncio
import codecs
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.api.upload import describe_body
from wallscan.errors import BadOptionError, WallscanError
from wallscan.photo import Photo
from wallscan.report.formats import FILE_TYPES, Format, start_report
from wallscan.report.marker_sheet import Paper, marker_pdf
from wallscan.report.overlay import encode_jpeg, halved_to_fit
from wallscan.report.pdf import DEFAULT_TITLE
from wallscan.schema.areas import AREAS_FIELD, TrainingArea
from wallscan.schema.options import Options

router = APIRouter(tags=["reports"], responses=describe_problems())

MAX_PHOTOS = 50
TYPESETTING_PIXELS = 500_000  # a photo's pages take about the memory of judging this many
OPTIONS_FIELD = "photo_options"
OPTIONS_SCHEMA = {
    "type": "array",
    "items": {"type": "object"},
    "description": f"One JSON list with an object for each photo, in order. It holds any query options of "
    f"`/v1/inspect` that differ for that photo, such as its scale, and its `{AREAS_FIELD}`.",
    "examples": [[{"mm_per_px": 0.2, "reference": "pier-4"}]],
}


class ReportOptions(Options, frozen=True):
    format: Format = "pdf"
    title: str = Field(default=DEFAULT_TITLE, max_length=200, description="For the PDF.")


class PhotoOptions(Options, frozen=True):
    training_areas: list[TrainingArea] | None = None


class MarkerOptions(BaseModel, extra="forbid"):
    paper: Paper = "a4"


class NoOptions(BaseModel, extra="forbid"):
    pass


def _answers_with(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"description": "The file.", "content": content}}}


def _download(content: bytes, kind: Format, name: str) -> Response:
    disposition = f'attachment; filename="{name}{FILE_TYPES[kind].suffix}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=FILE_TYPES[kind].media_type)


@router.post(
    "/v1/report",
    openapi_extra=describe_body({OPTIONS_FIELD: OPTIONS_SCHEMA}),
    **_answers_with(*(file_type.media_type for file_type in FILE_TYPES.values())),
)
async def report(request: Request, options: Annotated[ReportOptions, Query()], service: CurrentService) -> Response:
    """Inspect up to 50 photos, each in a field `file`, and write them up as PDF, CSV, COCO, GeoJSON or DXF."""
    if options.model is not None:
        service.registry.find(options.model)

    def add(name: str, own: PhotoOptions, photo: Photo) -> None:
        document.add(name, service.inspector.inspect(photo, own, own.training_areas), photo.rgb)

    async with service.receive(request, MAX_PHOTOS, [OPTIONS_FIELD]) as upload:
        each = _options_per_photo(options, upload.fields.get(OPTIONS_FIELD), len(upload.photos))
        document = await asyncio.to_thread(start_report, options.format, options.title)
        for number, (sent, own) in enumerate(zip(upload.photos, each, strict=True), 1):
            name = sent.name[:255] or f"photo {number}"
            try:
                await service.judge(request, sent.content, partial(add, name, own))
            except WallscanError as error:
                raise type(error)(f"{name}: {error}") from error
        content = await service.run(request, TYPESETTING_PIXELS * len(each), document.finish)
    return _download(content, options.format, "wallscan-report")


def _options_per_photo(shared: ReportOptions, listed: bytes | None, count: int) -> list[PhotoOptions]:
    common = shared.model_dump(exclude={"format", "title"})
    try:
        changes: list[dict[str, Any]] = [{}] * count
        if listed is not None:
            changes = TypeAdapter(list[dict[str, Any]]).validate_json(listed.removeprefix(codecs.BOM_UTF8))
        if len(changes) != count:
            raise BadOptionError(f"{OPTIONS_FIELD} has {len(changes)} entries for {count} photos. Give one for each.")
        merged = [common | change | {"mask": None, "overlay": False} for change in changes]
        return TypeAdapter(list[PhotoOptions]).validate_python(merged)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, (OPTIONS_FIELD, *fault["loc"])))
        raise BadOptionError(f"{place[:120]}: {fault['msg'].removeprefix('Value error, ')}") from error


@router.get("/v1/marker.pdf", **_answers_with(FILE_TYPES["pdf"].media_type))
def marker(options: Annotated[MarkerOptions, Query()]) -> Response:
    """The card that gives a photo its scale. Print it at 100%."""
    return _download(marker_pdf(options.paper), "pdf", "wallscan-marker")


@router.post("/v1/preview", openapi_extra=describe_body(), **_answers_with("image/jpeg"))
async def preview(request: Request, _: Annotated[NoOptions, Query()], service: CurrentService) -> Response:
    """The upright photo as a plain JPEG of at most 5,000 px, for a viewer that cannot read its format."""
    async with service.receive(request) as upload:
        content = upload.photos[0].content
        jpeg = await service.judge(request, content, lambda photo: encode_jpeg(halved_to_fit(photo.rgb)))
    return Response(jpeg, media_type="image/jpeg")
