"""The call that applies a review, a new scale or other ratings to a stored answer."""

import asyncio
import codecs
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ValidationError

from wallscan.api.openapi import schema_of
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.api.upload import PHOTO_FIELD, PHOTO_SCHEMA
from wallscan.errors import BadReviewError
from wallscan.photo import Photo
from wallscan.review import apply_review
from wallscan.schema.answer import Inspection
from wallscan.schema.faults import first_fault
from wallscan.schema.options import Options
from wallscan.schema.review import ANSWER_FIELD, REVIEW_FIELD, Review

Record = TypeVar("Record", bound=BaseModel)

router = APIRouter(tags=["photos"], responses=describe_problems())

JSON = "application/json"
FIELDS = {
    ANSWER_FIELD: schema_of(Inspection, "The automatic answer, as `/v1/inspect` gave it."),
    REVIEW_FIELD: schema_of(Review, "What a person corrected. Without it, the answer is only scaled and rated anew."),
}
FORM = {
    "schema": {"type": "object", "required": [ANSWER_FIELD], "properties": {PHOTO_FIELD: PHOTO_SCHEMA, **FIELDS}},
    "encoding": {name: {"contentType": JSON} for name in FIELDS},
}


@router.post(
    "/v1/review",
    response_model=Inspection,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": FORM}}},
)
async def review(request: Request, options: Annotated[Options, Query()], service: CurrentService) -> Response:
    """Apply a review to an answer, with no model. Send the photo too if something must be measured or drawn.

    A scale or rating option that is given replaces the answer's own.
    """
    given = Options(**options.model_dump(include=set(request.query_params)))

    async with service.receive(request, fields=FIELDS, min_photos=0) as upload:
        if ANSWER_FIELD not in upload.fields:
            raise BadReviewError(f"Send the automatic answer as JSON in the multipart field `{ANSWER_FIELD}`.")
        answer = await asyncio.to_thread(_read, Inspection, ANSWER_FIELD, upload.fields)

        def respond(photo: Photo | None) -> Response:
            steps = _read(Review, REVIEW_FIELD, upload.fields) if REVIEW_FIELD in upload.fields else None
            reviewed = apply_review(answer, steps, given, photo)
            return Response(reviewed.model_dump_json(exclude_none=True), media_type=JSON)

        service.limits.check_size(answer.photo.width, answer.photo.height)
        if upload.photos:
            return await service.judge(request, upload.photos[0].content, respond)
        return await service.run(request, answer.photo.width * answer.photo.height, partial(respond, None))


def _read(kind: type[Record], name: str, fields: dict[str, bytes]) -> Record:
    try:
        return kind.model_validate_json(fields[name].removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise BadReviewError(f"{first_fault(error, name)}.") from error
