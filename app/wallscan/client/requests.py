"""The request behind each of the client's calls, for the plain client and the one for asyncio alike."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from wallscan.errors import BadOptionError
from wallscan.schema.answer import Inspection
from wallscan.schema.areas import AREAS_FIELD, Areas, areas_json
from wallscan.schema.comparison import AFTER_FIELD, BEFORE_FIELD
from wallscan.schema.options import SCALE_OPTIONS, Options, checked_options
from wallscan.schema.problem import first_fault
from wallscan.schema.review import ANSWER_FIELD, REVIEW_FIELD, Review
from wallscan.schema.surveys import MAX_PAGE_PHOTOS, SurveyChanges, checked_id, checked_path

PhotoFile: TypeAlias = bytes | str | PathLike[str]
Http: TypeAlias = httpx.Client | httpx.AsyncClient


def upload(http: Http, path: str, photo: PhotoFile, options: Options, areas: Areas | None = None) -> httpx.Request:
    query = checked_options(options).model_dump(mode="json", exclude_defaults=True)
    files = {"file": _content(photo)} | ({} if areas is None else {AREAS_FIELD: areas_json(areas)})
    return http.build_request("POST", path, params=query, files=files)


def review(
    http: Http,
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


def compare(http: Http, before: PhotoFile, after: PhotoFile, options: Options) -> httpx.Request:
    query = checked_options(options).model_dump(mode="json", exclude_defaults=True)
    files = {BEFORE_FIELD: _content(before), AFTER_FIELD: _content(after)}
    return http.build_request("POST", "v1/compare", params=query, files=files)


def _content(photo: PhotoFile) -> bytes:
    return photo if isinstance(photo, bytes) else Path(photo).read_bytes()


def address(survey: str, *kind_and_path: str) -> str:
    """Checked here too: a URL loses its `..` before the service sees it, and would then name something else."""
    parts = [quote(checked_path(part)) for part in kind_and_path]
    return "/".join(["v1/surveys", checked_id(survey), *parts])


def put_survey(http: Http, survey: str, changes: dict[str, Any]) -> httpx.Request:
    try:
        body = SurveyChanges(**changes).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        raise BadOptionError(f"{first_fault(error)}.") from error
    return http.build_request("PUT", address(survey), json=body)


def put_photo(
    http: Http, survey: str, path: str, photo: PhotoFile, options: Options, element: str | None, note: str | None
) -> httpx.Request:
    """An option that is set replaces the survey's, even with its default."""
    query = checked_options(options).model_dump(mode="json", exclude_unset=True) | {"element": element, "note": note}
    params = {name: value for name, value in query.items() if value is not None}
    return http.build_request("PUT", address(survey, "photos", path), params=params, files={"file": _content(photo)})


def page(http: Http, survey: str, after: str) -> httpx.Request:
    return http.build_request("GET", f"{address(survey)}/photos", params={"after": after, "limit": MAX_PAGE_PHOTOS})


def put_review(http: Http, survey: str, path: str, review: Review, etag: str | None) -> httpx.Request:
    headers = {} if etag is None else {"If-Match": etag}
    return http.build_request(
        "PUT", address(survey, "reviews", path), json=review.model_dump(mode="json"), headers=headers
    )
