"""The call that applies a review, a new scale or other ratings to a stored answer."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from wallscan.api.downloads import JSON, as_json
from wallscan.api.openapi import schema_of
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService
from wallscan.api.upload import PHOTO_FIELD, PHOTO_SCHEMA, read_field
from wallscan.errors import BadReviewError
from wallscan.photo import Photo
from wallscan.review import apply_review
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.schema.review import ANSWER_FIELD, REVIEW_FIELD, Review

router = APIRouter(tags=["photos"], responses=describe_problems())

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
        answer = await asyncio.to_thread(
            read_field, Inspection, upload.fields[ANSWER_FIELD], BadReviewError, ANSWER_FIELD
        )
        service.limits.check_size(answer.photo.width, answer.photo.height)
        respond = partial(_reviewed, answer, upload.fields.get(REVIEW_FIELD), given)
        if upload.photos:
            return await service.judge(request, upload.photos[0].content, respond)
        return await service.run(request, answer.photo.width * answer.photo.height, respond)


def _reviewed(answer: Inspection, steps: bytes | None, options: Options, photo: Photo | None = None) -> Response:
    review = None if steps is None else read_field(Review, steps, BadReviewError, REVIEW_FIELD)
    return as_json(apply_review(answer, review, options, photo))
