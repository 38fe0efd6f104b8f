"""The calls that judge one photo."""

import base64
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response

from wallscan.api.access import route_of
from wallscan.api.downloads import JPEG, JSON, as_json
from wallscan.api.examples import CLASSIFICATION, INSPECTION
from wallscan.api.problems import describe_problems
from wallscan.api.service import CurrentService, Service
from wallscan.api.upload import describe_body
from wallscan.schema.answer import Answer, Classification, Inspection
from wallscan.schema.areas import AREAS_FIELD, AREAS_SCHEMA
from wallscan.schema.options import Options
from wallscan.vocabulary import Task

router = APIRouter(tags=["photos"], responses=describe_problems())

AnyOptions = TypeVar("AnyOptions", bound=Options)
QueryOptions = Annotated[Options, Query()]


def described(answer: type[Answer], example: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a route that judges a photo."""
    content = {JSON: {"example": example}, JPEG: {"schema": {"type": "string", "format": "binary"}}}
    success = {"description": f"The answer, or with `Accept: {JPEG}` the overlay itself.", "content": content}
    return {
        "response_model": answer,
        "responses": {200: success},
        "openapi_extra": describe_body({AREAS_FIELD: AREAS_SCHEMA}),
    }


@router.post("/v1/inspect", **described(Inspection, INSPECTION))
async def inspect(request: Request, options: QueryOptions, service: CurrentService) -> Response:
    """Find cracks, spalls, bugholes and efflorescence in one photo."""
    return await _answer(request, options, service, service.inspector.inspect)


@router.post("/v1/classify/{task}", **described(Classification, CLASSIFICATION))
async def classify(request: Request, task: Task, options: QueryOptions, service: CurrentService) -> Response:
    """Give one photo a label for one task, with its probabilities and regions."""
    return await _answer(request, options, service, partial(service.inspector.classify, task))


async def _answer(request: Request, options: Options, service: Service, use_case: Callable[..., Answer]) -> Response:
    options = as_accepted(request, options)
    if _prefers_jpeg(request):  # nothing would carry the masks
        options = options.model_copy(update={"mask": None})
    if options.model is not None:
        service.registry.find(options.model)  # refuse before the photo is uploaded and queued
    async with service.receive(request, fields=[AREAS_FIELD]) as upload:
        judge = partial(use_case, options=options, **upload.fields)
        return await service.judge(
            request, upload.photos[0].content, lambda photo: reply(request, service, partial(judge, photo=photo))
        )


def as_accepted(request: Request, options: AnyOptions) -> AnyOptions:
    """A caller who accepts only the picture needs the overlay."""
    return options.model_copy(update={"overlay": True}) if _prefers_jpeg(request) else options


def reply(request: Request, service: Service, judge: Callable[[], Answer]) -> Response:
    """The answer in the form that the caller accepts. Its time goes into the metrics."""
    start = time.perf_counter()
    answer = judge()
    for model in answer.models:
        timer = service.metrics.model_seconds.labels(route_of(request.scope), model.name, model.version)
        timer.observe(time.perf_counter() - start)
    return (
        Response(base64.b64decode(answer.overlay_jpeg or ""), media_type=JPEG)
        if _prefers_jpeg(request)
        else as_json(answer)
    )


def _prefers_jpeg(request: Request) -> bool:
    """Whether JPEG outranks JSON; a named type outranks a wildcard of the same weight."""
    weights = {}
    for entry in request.headers.get("accept", "").lower().replace(" ", "").split(","):
        media_type, _, weight = entry.partition(";q=")
        weights[media_type] = float(weight) if weight.replace(".", "", 1).isdecimal() else 1.0
    jpeg = weights.get(JPEG, weights.get("image/*", 0))
    return jpeg > weights.get(JSON, 0) and jpeg >= weights.get("*/*", 0)
