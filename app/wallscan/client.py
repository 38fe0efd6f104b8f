"""Call a wallscan service. Importing this loads no model and no OpenCV."""

import time
from email.utils import mktime_tz, parsedate_tz
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import httpx
import tenacity
from pydantic import BaseModel, ValidationError

from wallscan.errors import WallscanError
from wallscan.schema.answer import Classification, Inspection
from wallscan.schema.areas import AREAS_FIELD, Areas, areas_json
from wallscan.schema.catalogue import Catalogue
from wallscan.schema.comparison import AFTER_FIELD, BEFORE_FIELD, Comparison
from wallscan.schema.options import SCALE_OPTIONS, Options, checked_options, checked_task
from wallscan.schema.problem import Problem
from wallscan.schema.review import ANSWER_FIELD, REVIEW_FIELD, Review
from wallscan.vocabulary import Task

PhotoFile: TypeAlias = bytes | str | PathLike[str]
T = TypeVar("T", bound=BaseModel)

LOCAL_URL = "http://127.0.0.1:8000"
NO_OPTIONS = Options()
PASSING_STATUSES = (408, 429, 502, 503, 504)
PASSING_FAILURES = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout)
BACKOFF = tenacity.wait_random_exponential(multiplier=0.25, max=10)


class ServiceError(WallscanError):
    """The service refused the request, or could not be reached; then ``problem`` is None."""

    def __init__(self, detail: str, problem: Problem | None = None, retry_after_s: float = 0) -> None:
        super().__init__(detail)
        self.problem, self.retry_after_s = problem, retry_after_s
        self.status = problem.status if problem else 503


class Client:
    """``Inspector``'s calls over HTTP. It may be shared between threads.

    ``timeout`` is in seconds, for each wait on the network. A full or restarting service is asked again
    up to ``retries`` times, never sooner than its ``Retry-After``. Other keywords go to ``httpx.Client``.
    """

    def __init__(
        self, url: str = LOCAL_URL, api_key: str | None = None, timeout: float = 120, retries: int = 8, **http: Any
    ) -> None:
        self._http = httpx.Client(**_connection(url, api_key, timeout, http))
        self._policy = _retry_policy(retries, timeout)

    def inspect(self, photo: PhotoFile, options: Options = NO_OPTIONS) -> Inspection:
        return self._call(Inspection, _upload(self._http, "v1/inspect", photo, options))

    def classify(
        self, task: Task | str, photo: PhotoFile, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        request = _upload(self._http, f"v1/classify/{checked_task(task)}", photo, options, training_areas)
        return self._call(Classification, request)

    def review(
        self,
        automatic: Inspection,
        review: Review | None = None,
        options: Options = NO_OPTIONS,
        photo: PhotoFile | None = None,
    ) -> Inspection:
        return self._call(Inspection, _review(self._http, automatic, review, options, photo))

    def compare(self, before: PhotoFile, after: PhotoFile, options: Options = NO_OPTIONS) -> Comparison:
        return self._call(Comparison, _compare(self._http, before, after, options))

    def models(self) -> Catalogue:
        return self._call(Catalogue, self._http.build_request("GET", "v1/models"))

    def _call(self, answer: type[T], request: httpx.Request) -> T:
        def attempt() -> T:
            try:
                return _parse(answer, self._http.send(request))
            except httpx.RequestError as error:
                raise _unreachable(request, error) from error

        return tenacity.Retrying(**self._policy)(attempt)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncClient:
    """``Client`` for asyncio."""

    def __init__(
        self, url: str = LOCAL_URL, api_key: str | None = None, timeout: float = 120, retries: int = 8, **http: Any
    ) -> None:
        self._http = httpx.AsyncClient(**_connection(url, api_key, timeout, http))
        self._policy = _retry_policy(retries, timeout)

    async def inspect(self, photo: PhotoFile, options: Options = NO_OPTIONS) -> Inspection:
        return await self._call(Inspection, _upload(self._http, "v1/inspect", photo, options))

    async def classify(
        self, task: Task | str, photo: PhotoFile, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        request = _upload(self._http, f"v1/classify/{checked_task(task)}", photo, options, training_areas)
        return await self._call(Classification, request)

    async def review(
        self,
        automatic: Inspection,
        review: Review | None = None,
        options: Options = NO_OPTIONS,
        photo: PhotoFile | None = None,
    ) -> Inspection:
        return await self._call(Inspection, _review(self._http, automatic, review, options, photo))

    async def compare(self, before: PhotoFile, after: PhotoFile, options: Options = NO_OPTIONS) -> Comparison:
        return await self._call(Comparison, _compare(self._http, before, after, options))

    async def models(self) -> Catalogue:
        return await self._call(Catalogue, self._http.build_request("GET", "v1/models"))

    async def _call(self, answer: type[T], request: httpx.Request) -> T:
        async def attempt() -> T:
            try:
                return _parse(answer, await self._http.send(request))
            except httpx.RequestError as error:
                raise _unreachable(request, error) from error

        return await tenacity.AsyncRetrying(**self._policy)(attempt)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


def _connection(url: str, api_key: str | None, timeout: float, http: dict[str, Any]) -> dict[str, Any]:
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):  # httpx's own complaint would quote the key
        raise ServiceError("The API key holds a character that cannot be sent in a header.")
    headers = dict(http.get("headers", {})) | ({"X-API-Key": key} if key else {})
    try:
        return http | {"base_url": httpx.URL(url), "timeout": timeout, "headers": headers}
    except httpx.InvalidURL as error:
        raise ServiceError(f"The service's address is not valid: {error}") from error


def _upload(
    http: httpx.Client | httpx.AsyncClient, path: str, photo: PhotoFile, options: Options, areas: Areas | None = None
) -> httpx.Request:
    query = checked_options(options).model_dump(mode="json", exclude_defaults=True)
    files = {"file": _content(photo)} | ({} if areas is None else {AREAS_FIELD: areas_json(areas)})
    return http.build_request("POST", path, params=query, files=files)


def _review(
    http: httpx.Client | httpx.AsyncClient,
    automatic: Inspection,
    review: Review | None,
    options: Options,
    photo: PhotoFile | None,
) -> httpx.Request:
    """An option that is set replaces the answer's own, even with its default."""
    query = checked_options(options).model_dump(mode="json", exclude_unset=True, exclude_none=True)
    if not options.model_fields_set.isdisjoint(SCALE_OPTIONS):  # a query cannot say mm_per_px=None
        query["marker"] = options.marker
    files = {ANSWER_FIELD: automatic.model_dump_json(exclude_none=True, exclude={"overlay_jpeg"}).encode()}
    files |= {} if review is None else {REVIEW_FIELD: review.model_dump_json().encode()}
    files |= {} if photo is None else {"file": _content(photo)}
    return http.build_request("POST", "v1/review", params=query, files=files)


def _compare(
    http: httpx.Client | httpx.AsyncClient, before: PhotoFile, after: PhotoFile, options: Options
) -> httpx.Request:
    query = checked_options(options).model_dump(mode="json", exclude_defaults=True)
    files = {BEFORE_FIELD: _content(before), AFTER_FIELD: _content(after)}
    return http.build_request("POST", "v1/compare", params=query, files=files)


def _content(photo: PhotoFile) -> bytes:
    return photo if isinstance(photo, bytes) else Path(photo).read_bytes()


def _parse(answer: type[T], response: httpx.Response) -> T:
    try:
        if response.is_success:
            return answer.model_validate_json(response.content)
        problem = Problem.model_validate_json(response.content)
    except ValidationError:  # a gateway's page, or another program on that port
        detail = f"The address answered {response.status_code} {response.reason_phrase}, and not as wallscan does."
        problem = Problem(type="about:blank", title=response.reason_phrase, status=response.status_code, detail=detail)
    raise ServiceError(problem.detail, problem, _retry_after_s(response.headers.get("retry-after", "")))


def _retry_after_s(header: str) -> float:
    """The header holds seconds or a date."""
    if header.isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return max(0, mktime_tz(date) - time.time()) if date else 0


def _unreachable(request: httpx.Request, error: httpx.RequestError) -> ServiceError:
    where = request.url.copy_with(userinfo=b"", query=None)
    return ServiceError(f"No answer from {where}: {str(error).rstrip('.') or type(error).__name__}.")


def _retry_policy(retries: int, longest_wait_s: float) -> dict[str, Any]:
    def passing(error: BaseException) -> bool:
        if isinstance(error, ServiceError) and error.problem:
            return error.problem.status in PASSING_STATUSES and error.retry_after_s <= longest_wait_s
        return isinstance(error.__cause__, PASSING_FAILURES)

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return (error.retry_after_s if isinstance(error, ServiceError) else 0) + BACKOFF(state)

    stop = tenacity.stop_after_attempt(retries + 1)
    return {"retry": tenacity.retry_if_exception(passing), "wait": wait, "stop": stop, "reraise": True}
