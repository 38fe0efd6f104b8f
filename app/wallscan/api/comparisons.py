"""The call that compares two visits."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from wallscan.api.downloads import as_json, download
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import PHOTO_SCHEMA, Upload
from wallscan.errors import BadUploadError, PhotoTooLargeError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.photo import count_pixels, decode_photo
from wallscan.report.comparison import ComparisonPdf
from wallscan.schema.comparison import AFTER_FIELD, BEFORE_FIELD, Comparison
from wallscan.schema.options import Options
from wallscan.schema.stored import Line, TitlePage
from wallscan.site.comparison import ComparedPair

T = TypeVar("T")

router = APIRouter(tags=["photos"], responses=describe_problems())

FIELDS = (BEFORE_FIELD, AFTER_FIELD)
FORM = {"schema": {"type": "object", "required": list(FIELDS), "properties": dict.fromkeys(FIELDS, PHOTO_SCHEMA)}}
PDF = {"application/pdf": {"schema": {"type": "string", "format": "binary"}}}


class CompareOptions(Options, frozen=True):
    format: Literal["json", "pdf"] = "json"
    title: Line = Field(default="", description="For the PDF.")


@router.post(
    "/v1/compare",
    response_model=Comparison,
    responses={200: {"description": "The comparison, or with `format=pdf` its report.", "content": PDF}},
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": FORM}}},
)
async def compare(request: Request, options: Annotated[CompareOptions, Query()], service: CurrentService) -> Response:
    """Say what has changed between two photos of one wall. The scale options apply to `before`."""
    if options.model is not None:
        service.registry.find(options.model)

    async with service.receive(request, fields=FIELDS, min_photos=0) as upload:
        if upload.photos or len(upload.fields) < len(FIELDS):
            raise BadUploadError(f"Send two photos, in the multipart fields `{BEFORE_FIELD}` and `{AFTER_FIELD}`.")
        pixels = await asyncio.to_thread(_count, upload, service.limits)
        if pixels > service.limits.max_pixels:
            raise PhotoTooLargeError(
                f"The two photos have {pixels / 1e6:.4g} megapixels; the limit for both together is "
                f"{service.limits.max_pixels / 1e6:.4g}. Raise WALLSCAN_MAX_PIXELS and the service's memory."
            )
        return await service.run(request, pixels, partial(_respond, upload, options, service))


def _count(upload: Upload, limits: Limits) -> int:
    return sum(_read(upload, field, count_pixels, limits) for field in FIELDS)


def _respond(upload: Upload, options: CompareOptions, service: Service) -> Response:
    before, after = (_read(upload, field, decode_photo, service.limits) for field in FIELDS)
    comparison = service.inspector.compare(before, after, options)
    if options.format == "json":
        return as_json(comparison)
    document = ComparisonPdf(TitlePage(title=options.title))
    document.add(ComparedPair(FIELDS, comparison, (before.rgb, after.rgb)))
    return download(document.finish(), "pdf", "wallscan-comparison")


def _read(upload: Upload, field: str, read: Callable[[bytes, Limits], T], limits: Limits) -> T:
    try:
        return read(upload.fields[field], limits)
    except WallscanError as error:
        raise type(error)(f"{field}: {error}") from error
