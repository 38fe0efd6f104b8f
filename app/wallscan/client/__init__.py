"""Call a wallscan service. Importing this loads no model and no OpenCV."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple, Self, TypeVar

import httpx
import tenacity
from pydantic import BaseModel, ValidationError

from wallscan.client import requests
from wallscan.client.requests import PhotoFile
from wallscan.errors import NotFoundError, WallscanError
from wallscan.schema.answer import Classification, Inspection
from wallscan.schema.areas import Areas
from wallscan.schema.comparison import Comparison
from wallscan.schema.manifest import Catalogue
from wallscan.schema.options import Options, checked_task
from wallscan.schema.problem import TYPE_PREFIX, Problem
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoSummary
from wallscan.schema.surveys import Format, PhotoPage, SurveyState
from wallscan.vocabulary import Task

T = TypeVar("T", bound=BaseModel)

LOCAL_URL = "http://127.0.0.1:8000"
NO_OPTIONS = Options()
REPORT_WAIT_S = 1800
PASSING_STATUSES = (408, 429, 502, 503, 504)
PASSING_FAILURES = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout)
BACKOFF = tenacity.wait_random_exponential(multiplier=0.25, max=10)


class ServiceError(WallscanError):
    """The service refused the request, or could not be reached; then ``problem`` is None."""

    def __init__(self, detail: str, problem: Problem | None = None, retry_after_s: float = 0) -> None:
        super().__init__(detail)
        self.problem, self.retry_after_s = problem, retry_after_s
        self.status = problem.status if problem else 503


class TaggedReview(NamedTuple):
    review: Review
    etag: str


class Client:
    """``Inspector``'s calls over HTTP, and those on surveys. It may be shared between threads.

    ``timeout`` is in seconds, for each wait on the network. A full or restarting service is asked again
    up to ``retries`` times, never sooner than its ``Retry-After``. Other keywords go to ``httpx.Client``.
    """

    def __init__(
        self, url: str = LOCAL_URL, api_key: str | None = None, timeout: float = 120, retries: int = 8, **http: Any
    ) -> None:
        self._http = httpx.Client(**_connection(url, api_key, timeout, http))
        self._policy = _retry_policy(retries, timeout)

    def inspect(self, photo: PhotoFile, options: Options = NO_OPTIONS) -> Inspection:
        return self._call(Inspection, requests.upload(self._http, "v1/inspect", photo, options))

    def classify(
        self, task: Task | str, photo: PhotoFile, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        request = requests.upload(self._http, f"v1/classify/{checked_task(task)}", photo, options, training_areas)
        return self._call(Classification, request)

    def review(
        self,
        automatic: Inspection,
        review: Review | None = None,
        options: Options = NO_OPTIONS,
        photo: PhotoFile | None = None,
    ) -> Inspection:
        return self._call(Inspection, requests.review(self._http, automatic, review, options, photo))

    def compare(self, before: PhotoFile, after: PhotoFile, options: Options = NO_OPTIONS) -> Comparison:
        return self._call(Comparison, requests.compare(self._http, before, after, options))

    def models(self) -> Catalogue:
        return self._call(Catalogue, self._http.build_request("GET", "v1/models"))

    def put_survey(self, survey: str, **changes: Any) -> SurveyState:
        """Make or update a survey. The keywords are the fields of ``SurveyChanges``."""
        return self._call(SurveyState, requests.put_survey(self._http, survey, changes))

    def survey(self, survey: str) -> SurveyState:
        return self._call(SurveyState, self._http.build_request("GET", requests.address(survey)))

    def delete_survey(self, survey: str) -> None:
        self._delete(requests.address(survey))

    def put_photo(
        self,
        survey: str,
        path: str,
        photo: PhotoFile,
        options: Options = NO_OPTIONS,
        element: str | None = None,
        note: str | None = None,
    ) -> Inspection:
        return self._call(Inspection, requests.put_photo(self._http, survey, path, photo, options, element, note))

    def photos(self, survey: str) -> list[PhotoSummary]:
        pages = [self._call(PhotoPage, requests.page(self._http, survey, ""))]
        while after := pages[-1].next:
            pages.append(self._call(PhotoPage, requests.page(self._http, survey, after)))
        return [photo for page in pages for photo in page.photos]

    def delete_photo(self, survey: str, path: str) -> None:
        self._delete(requests.address(survey, "photos", path))

    def answer(self, survey: str, path: str) -> Inspection:
        """As the reports have it: after its review, and with the scale of an overlapping photo."""
        return self._call(Inspection, self._http.build_request("GET", requests.address(survey, "answers", path)))

    def get_review(self, survey: str, path: str) -> TaggedReview:
        return _tagged(self._send(self._http.build_request("GET", requests.address(survey, "reviews", path))))

    def put_review(self, survey: str, path: str, review: Review, etag: str | None = None) -> TaggedReview:
        """With the ``etag`` of the review that you started from, it is refused if that has changed meanwhile."""
        return _tagged(self._send(requests.put_review(self._http, survey, path, review, etag)))

    def report(self, survey: str, format: Format = "pdf", wait_s: float = REPORT_WAIT_S) -> bytes:
        """The file's content, once it is made."""
        request = self._http.build_request("GET", f"{requests.address(survey)}/report", params={"format": format})
        response: httpx.Response = tenacity.Retrying(**_polling_policy(wait_s))(self._send, request)
        return response.content

    def _delete(self, address: str) -> None:
        with _unless_gone():
            self._send(self._http.build_request("DELETE", address))

    def _call(self, answer: type[T], request: httpx.Request) -> T:
        return _parse(answer, self._send(request))

    def _send(self, request: httpx.Request) -> httpx.Response:
        def attempt() -> httpx.Response:
            try:
                return _accepted(self._http.send(request))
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
        return await self._call(Inspection, requests.upload(self._http, "v1/inspect", photo, options))

    async def classify(
        self, task: Task | str, photo: PhotoFile, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        request = requests.upload(self._http, f"v1/classify/{checked_task(task)}", photo, options, training_areas)
        return await self._call(Classification, request)

    async def review(
        self,
        automatic: Inspection,
        review: Review | None = None,
        options: Options = NO_OPTIONS,
        photo: PhotoFile | None = None,
    ) -> Inspection:
        return await self._call(Inspection, requests.review(self._http, automatic, review, options, photo))

    async def compare(self, before: PhotoFile, after: PhotoFile, options: Options = NO_OPTIONS) -> Comparison:
        return await self._call(Comparison, requests.compare(self._http, before, after, options))

    async def models(self) -> Catalogue:
        return await self._call(Catalogue, self._http.build_request("GET", "v1/models"))

    async def put_survey(self, survey: str, **changes: Any) -> SurveyState:
        """Make or update a survey. The keywords are the fields of ``SurveyChanges``."""
        return await self._call(SurveyState, requests.put_survey(self._http, survey, changes))

    async def survey(self, survey: str) -> SurveyState:
        return await self._call(SurveyState, self._http.build_request("GET", requests.address(survey)))

    async def delete_survey(self, survey: str) -> None:
        await self._delete(requests.address(survey))

    async def put_photo(
        self,
        survey: str,
        path: str,
        photo: PhotoFile,
        options: Options = NO_OPTIONS,
        element: str | None = None,
        note: str | None = None,
    ) -> Inspection:
        return await self._call(Inspection, requests.put_photo(self._http, survey, path, photo, options, element, note))

    async def photos(self, survey: str) -> list[PhotoSummary]:
        pages = [await self._call(PhotoPage, requests.page(self._http, survey, ""))]
        while after := pages[-1].next:
            pages.append(await self._call(PhotoPage, requests.page(self._http, survey, after)))
        return [photo for page in pages for photo in page.photos]

    async def delete_photo(self, survey: str, path: str) -> None:
        await self._delete(requests.address(survey, "photos", path))

    async def answer(self, survey: str, path: str) -> Inspection:
        """As the reports have it: after its review, and with the scale of an overlapping photo."""
        return await self._call(Inspection, self._http.build_request("GET", requests.address(survey, "answers", path)))

    async def get_review(self, survey: str, path: str) -> TaggedReview:
        return _tagged(await self._send(self._http.build_request("GET", requests.address(survey, "reviews", path))))

    async def put_review(self, survey: str, path: str, review: Review, etag: str | None = None) -> TaggedReview:
        """With the ``etag`` of the review that you started from, it is refused if that has changed meanwhile."""
        return _tagged(await self._send(requests.put_review(self._http, survey, path, review, etag)))

    async def report(self, survey: str, format: Format = "pdf", wait_s: float = REPORT_WAIT_S) -> bytes:
        """The file's content, once it is made."""
        request = self._http.build_request("GET", f"{requests.address(survey)}/report", params={"format": format})
        response: httpx.Response = await tenacity.AsyncRetrying(**_polling_policy(wait_s))(self._send, request)
        return response.content

    async def _delete(self, address: str) -> None:
        with _unless_gone():
            await self._send(self._http.build_request("DELETE", address))

    async def _call(self, answer: type[T], request: httpx.Request) -> T:
        return _parse(answer, await self._send(request))

    async def _send(self, request: httpx.Request) -> httpx.Response:
        async def attempt() -> httpx.Response:
            try:
                return _accepted(await self._http.send(request))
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


def _accepted(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    try:
        problem = Problem.model_validate_json(response.content)
    except ValidationError:
        raise _not_wallscan(response) from None
    raise ServiceError(problem.detail, problem, _retry_after_s(response))


def _parse(answer: type[T], response: httpx.Response) -> T:
    try:
        return answer.model_validate_json(response.content)
    except ValidationError:
        raise _not_wallscan(response) from None


def _tagged(response: httpx.Response) -> TaggedReview:
    return TaggedReview(_parse(Review, response), response.headers.get("etag", ""))


def _not_wallscan(response: httpx.Response) -> ServiceError:
    """For a gateway's page, or another program on that port."""
    detail = f"The address answered {response.status_code} {response.reason_phrase}, and not as wallscan does."
    problem = Problem(type="about:blank", title=response.reason_phrase, status=response.status_code, detail=detail)
    return ServiceError(detail, problem, _retry_after_s(response))


@contextmanager
def _unless_gone() -> Iterator[None]:
    """What is not there needs no deleting. An earlier try may have done it, and lost its reply."""
    try:
        yield
    except ServiceError as error:
        if not (error.problem and error.problem.type == TYPE_PREFIX + NotFoundError.kind):
            raise


def _polling_policy(wait_s: float) -> dict[str, Any]:
    def wait(state: tenacity.RetryCallState) -> float:
        return _retry_after_s(state.outcome.result()) or 1 if state.outcome else 0

    def give_up(state: tenacity.RetryCallState) -> None:
        raise ServiceError(f"The report is still being made after {wait_s:g} s. Ask again.")

    retry = tenacity.retry_if_result(lambda response: response.status_code == httpx.codes.ACCEPTED)
    return {"retry": retry, "wait": wait, "stop": tenacity.stop_after_delay(wait_s), "retry_error_callback": give_up}


def _retry_after_s(response: httpx.Response) -> float:
    """The header holds seconds or a date."""
    header = response.headers.get("retry-after", "")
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
