"""Answering with a file, and the two small calls that do: the marker card and a photo's preview."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.api.upload import describe_body
from wallscan.report.formats import FILE_TYPES, Format
from wallscan.report.marker_sheet import Paper, marker_pdf
from wallscan.report.overlay import encode_jpeg, halved_to_fit

router = APIRouter(tags=["reports"], responses=describe_problems())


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


@router.get("/v1/marker.pdf", **answers_with(FILE_TYPES["pdf"].media_type))
def marker(options: Annotated[MarkerOptions, Query()]) -> Response:
    """The card that gives a photo its scale. Print it at 100%."""
    return download(marker_pdf(options.paper), "pdf", "wallscan-marker")


@router.post("/v1/preview", openapi_extra=describe_body(), **answers_with("image/jpeg"))
async def preview(request: Request, _: Annotated[NoOptions, Query()], service: CurrentService) -> Response:
    """The upright photo as a plain JPEG of at most 5,000 px, for a viewer that cannot read its format."""
    async with service.receive(request) as upload:
        content = upload.photos[0].content
        jpeg = await service.judge(request, content, lambda photo: encode_jpeg(halved_to_fit(photo.rgb)))
    return Response(jpeg, media_type="image/jpeg")
