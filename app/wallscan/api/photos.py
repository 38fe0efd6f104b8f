"""The calls that judge one photo."""

import base64
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from wallscan.api.access import route_of
from wallscan.api.examples import CLASSIFICATION, INSPECTION
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import describe_body
from wallscan.photo import Photo
from wallscan.schema.answer import Answer, Classification, Inspection
from wallscan.schema.areas import AREAS_FIELD, AREAS_SCHEMA
from wallscan.schema.options import Options
from wallscan.vocabulary import Task

router = APIRouter(tags=["photos"], responses=describe_problems())

JPEG, JSON = "image/jpeg", "application/json"
QueryOptions = Annotated[Options, Query()]


def _described(answer: type[Answer], example: dict[str, Any], fields: dict[str, Any] | None = None) -> dict[str, Any]:
    content = {JSON: {"example": example}, JPEG: {"schema": {"type": "string", "format": "binary"}}}
    success = {"description": f"The answer, or with `Accept: {JPEG}` the overlay itself.", "content": content}
    return {"response_model": answer, "responses": {200: success}, "openapi_extra": describe_body(fields)}


@router.post("/v1/inspect", **_described(Inspection, INSPECTION, {AREAS_FIELD: AREAS_SCHEMA}))
async def inspect(request: Request, options: QueryOptions, service: CurrentService) -> Response:
    """Find cracks, spalls, bugholes and efflorescence in one photo."""
    return await _answer(request, options, service, service.inspector.inspect, [AREAS_FIELD])


@router.post("/v1/classify/{task}", **_described(Classification, CLASSIFICATION, {AREAS_FIELD: AREAS_SCHEMA}))
async def classify(request: Request, task: Task, options: QueryOptions, service: CurrentService) -> Response:
    """Give one photo a label for one task, with its probabilities and regions."""
    return await _answer(request, options, service, partial(service.inspector.classify, task), [AREAS_FIELD])


async def _answer(
    request: Request, options: Options, service: Service, use_case: Callable[..., Answer], fields: Collection[str] = ()
) -> Response:
    picture = _prefers_jpeg(request.headers.get("accept", ""))
    if picture:
        options = options.model_copy(update={"overlay": True, "mask": None})
    if options.model is not None:
        service.registry.find(options.model)  # refuse before the photo is uploaded and queued

    def respond(photo: Photo) -> Response:
        start = time.perf_counter()
        answer = use_case(photo, options, **upload.fields)
        for model in answer.models:
            timer = service.metrics.model_seconds.labels(route_of(request.scope), model.name, model.version)
            timer.observe(time.perf_counter() - start)
        if picture:
            return Response(base64.b64decode(answer.overlay_jpeg or ""), media_type=JPEG)
        return Response(answer.model_dump_json(exclude_none=True), media_type=JSON)

    async with service.receive(request, fields=fields) as upload:
        return await service.judge(request, upload.photos[0].content, respond)


def _prefers_jpeg(accept: str) -> bool:
    """Whether JPEG outranks JSON; a named type outranks a wildcard of the same weight."""
    weights = {}
    for entry in accept.lower().replace(" ", "").split(","):
        media_type, _, weight = entry.partition(";q=")
        weights[media_type] = float(weight) if weight.replace(".", "", 1).isdecimal() else 1.0
    jpeg = weights.get(JPEG, weights.get("image/*", 0))
    return jpeg > weights.get(JSON, 0) and jpeg >= weights.get("*/*", 0)
