"""The calls that turn the API's answers into what the page shows."""

from collections.abc import Callable
from typing import TypeVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ValidationError

from wallscan.api.page.changes import changes_of
from wallscan.api.page.view import view_of
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import Upload
from wallscan.errors import BadUploadError
from wallscan.schema.answer import Inspection
from wallscan.schema.comparison import Comparison
from wallscan.schema.manifest import Manifest
from wallscan.schema.review import ANSWER_FIELD

Sent = TypeVar("Sent", bound=BaseModel)

router = APIRouter(prefix="/page", include_in_schema=False)

PIXELS_PER_BYTE = 4  # parsed, a byte of JSON takes about the memory of judging this many


@router.post("/view")
async def view(request: Request, service: CurrentService, model: str | None = None) -> Response:
    """With ``model``, only what that model found."""
    manifest = service.registry.find(model).manifest if model else None
    return await _lay_out(request, service, Inspection, lambda sent: view_of(_own_part(sent, manifest)))


@router.post("/comparison")
async def comparison(request: Request, service: CurrentService) -> Response:
    return await _lay_out(request, service, Comparison, changes_of)


async def _lay_out(
    request: Request, service: Service, kind: type[Sent], lay_out: Callable[[Sent], BaseModel]
) -> Response:
    async with service.receive(request, fields=[ANSWER_FIELD], min_photos=0) as upload:
        pixels = PIXELS_PER_BYTE * len(upload.fields.get(ANSWER_FIELD, b""))
        content = await service.run(request, pixels, lambda: lay_out(_read(upload, kind)).model_dump_json())
    return Response(content, media_type="application/json")


def _read(upload: Upload, kind: type[Sent]) -> Sent:
    try:
        return kind.model_validate_json(upload.fields.get(ANSWER_FIELD, b""))
    except ValidationError as error:
        raise BadUploadError("The stored result cannot be read. Remove the photo, and add it again.") from error


def _own_part(answer: Inspection, manifest: Manifest | None) -> Inspection:
    """An inspection fills in with the default models what the chosen one does not look for."""
    if manifest is None or len(answer.models) == 1:
        return answer
    own = {defect for task in manifest.tasks for defect in task.defects}
    defects = {defect: found for defect, found in answer.defects.items() if defect in own}
    return answer.model_copy(update={"defects": defects, "also_seen": None})
