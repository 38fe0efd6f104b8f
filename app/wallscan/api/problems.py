"""Answer every error as ``application/problem+json``."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wallscan.api.openapi import schema_of
from wallscan.errors import BadOptionError, BusyError, WallscanError
from wallscan.schema.problem import PROBLEM_MEDIA_TYPE, TYPE_PREFIX, Problem

HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}}
MEANINGS = {
    401: "The API key is missing or wrong.",
    403: "With no API key, surveys are refused to other sites and `Host` names.",
    404: "Unknown model, survey or path.",
    408: "The upload stalled.",
    409: "The survey is not in a state for this.",
    412: "The review has changed since it was read.",
    413: "Too many bytes, pixels or photos.",
    415: "Not a photo format that wallscan reads.",
    422: "A damaged or too small photo, or a bad option.",
    503: "The service is full. Send it again after `Retry-After` seconds.",
    507: "The surveys' disk is full.",
}
OF_ANY_PHOTO = (401, 404, 408, 413, 415, 422, 503)
PROBLEM_SCHEMA = schema_of(Problem, "What was wrong, and what to do.")
CALLER_HUNG_UP = 499  # nginx's code; it reaches only the log and the metrics


def describe_problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's ``responses`` for these statuses, or for those of any call that takes a photo."""
    content = {PROBLEM_MEDIA_TYPE: {"schema": PROBLEM_SCHEMA}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses or OF_ANY_PHOTO}


def _respond(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    return Response(problem.model_dump_json(), problem.status, headers, PROBLEM_MEDIA_TYPE)


def _plain(status: int, detail: str) -> Problem:
    title = HTTPStatus(status).phrase
    return Problem(type=TYPE_PREFIX + title.lower().replace(" ", "-"), title=title, status=status, detail=detail)


def _explain(fault: Mapping[str, Any]) -> str:
    name = fault["loc"][1] if len(fault["loc"]) > 1 else "options"
    if fault["type"] == "extra_forbidden":
        return f"The parameter {name!r} is unknown; /docs lists the options."
    return f"{name}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(WallscanError)
    async def refusal(request: Request, error: WallscanError) -> Response:
        return _respond(Problem.of(error), HEADERS.get(error.status))

    @app.exception_handler(BusyError)
    async def busy(request: Request, error: BusyError) -> Response:
        return _respond(Problem.of(error), {"Retry-After": str(error.retry_after_s)})

    @app.exception_handler(RequestValidationError)
    async def bad_option(request: Request, error: RequestValidationError) -> Response:
        detail = " ".join(map(_explain, error.errors()))
        in_path = any(fault["loc"][0] == "path" for fault in error.errors())
        return _respond(_plain(404, detail) if in_path else Problem.of(BadOptionError(detail)))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        return _respond(_plain(error.status_code, f"{error.detail}. /docs lists the calls."), error.headers)

    @app.exception_handler(ClientDisconnect)
    async def hung_up(request: Request, error: ClientDisconnect) -> Response:
        return Response(status_code=CALLER_HUNG_UP)

    @app.exception_handler(Exception)
    async def fault(request: Request, error: Exception) -> Response:
        return _respond(_plain(500, "wallscan failed on this request. The service's log has the cause."))
