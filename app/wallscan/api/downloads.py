"""Answering with a file, and the two small calls that do: the marker card and a photo's preview."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.api.upload import describe_body
from wallscan.overlay.drawing import encode_jpeg, halved_to_fit
from wallscan.report.formats import FILE_TYPES, Written
from wallscan.report.marker_sheet import Paper, marker_pdf
from wallscan.schema.surveys import Format

router = APIRouter(tags=["reports"], responses=describe_problems())


JPEG, JSON = "image/jpeg", "application/json"
MISSING_HEADER, NOT_ALIGNED_HEADER = REPORT_HEADERS = {
    "X-Photos-Missing": "How many photos failed, or do not fit the format.",
    "X-Photos-Not-Aligned": "How many had neither a thumbnail nor their file, so that their overlaps count again.",
}


class MarkerOptions(BaseModel, extra="forbid"):
    paper: Paper = "a4"


class NoOptions(BaseModel, extra="forbid"):
    pass


def answers_with(*media_types: str, headers: dict[str, Any] | None = None) -> dict[str, Any]:
    """The arguments of a route whose answer is a file. Generators read the first type that they know, so bytes lead."""
    media_types = ("application/octet-stream", *media_types)
    content = {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in media_types}
    success = {"description": "The file.", "content": content, "headers": headers}
    return {"response_class": Response, "responses": {200: success}}


def download(content: bytes, kind: Format, name: str) -> Response:
    disposition = f'attachment; filename="{name}{FILE_TYPES[kind].suffix}"'
    return Response(content, headers={"Content-Disposition": disposition}, media_type=FILE_TYPES[kind].media_type)


def download_report(written: Written, kind: Format) -> Response:
    response = download(written.content, kind, "wallscan-report")
    response.headers.update({MISSING_HEADER: str(written.missing), NOT_ALIGNED_HEADER: str(written.not_aligned)})
    return response


def as_json(record: BaseModel, headers: Mapping[str, str] | None = None) -> Response:
    return Response(record.model_dump_json(exclude_none=True), headers=headers, media_type=JSON)


REPORT_ANSWERS = answers_with(
    *(file_type.media_type for file_type in FILE_TYPES.values()),
    headers={name: {"description": meaning, "schema": {"type": "integer"}} for name, meaning in REPORT_HEADERS.items()},
)


@router.get("/v1/marker.pdf", **answers_with(FILE_TYPES["pdf"].media_type))
def marker(options: Annotated[MarkerOptions, Query()]) -> Response:
    """The card that gives a photo its scale. Print it at 100%."""
    return download(marker_pdf(options.paper), "pdf", "wallscan-marker")


@router.post("/v1/preview", openapi_extra=describe_body(), **answers_with(JPEG))
async def preview(request: Request, _: Annotated[NoOptions, Query()], service: CurrentService) -> Response:
    """The upright photo as a plain JPEG of at most 5,000 px, for a viewer that cannot read its format."""
    async with service.receive(request) as upload:
        content = upload.photos[0].content
        jpeg = await service.judge(request, content, lambda photo: encode_jpeg(halved_to_fit(photo.rgb)))
    return Response(jpeg, media_type=JPEG)
