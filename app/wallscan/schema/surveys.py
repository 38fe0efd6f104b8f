"""What the calls under ``/v1/surveys`` take and give."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from wallscan.errors import BadPathError
from wallscan.schema.options import Options
from wallscan.schema.stored import PhotoSummary, TitlePage

NamedFormat = Literal["pdf", "csv", "quantities", "coco", "geojson", "dxf"]  # a file's ending can ask for these
Format = Literal[NamedFormat, "summary", "findings"]

ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
MAX_PART_BYTES, MAX_PATH_BYTES, MAX_PARTS = 200, 600, 10
PAGE_PHOTOS, MAX_PAGE_PHOTOS = 200, 1000

SurveyId = Annotated[str, Field(pattern=ID_PATTERN)]


class SurveyChanges(BaseModel, frozen=True, extra="forbid"):
    """A field that is left out stays as it is."""

    title_page: TitlePage | None = Field(default=None, description="The fields that it gives replace the survey's.")
    options: Options | None = Field(default=None, description="For every photo, unless it was sent with others.")
    previous: SurveyId | None = Field(default=None, description="The id of the last visit.")
    report_photos: int | None = Field(default=None, ge=0, le=1000, description="How many photos the PDF shows.")


class SurveyState(BaseModel):
    id: str
    photos: int
    statuses: dict[str, int] = Field(description="The photos by the status of their automatic answers.")
    reviewed: int
    checked: int
    written_up: bool = Field(description="The survey's tables and PDF follow its present photos and reviews.")
    title_page: TitlePage
    options: Options
    previous: str | None = None
    report_photos: int


class SurveyList(BaseModel):
    surveys: list[str]


class PhotoPage(BaseModel):
    photos: list[PhotoSummary] = Field(description="In the order of their paths.")
    total: int
    next: str | None = Field(default=None, description="Give it as `after` for the next page. The last page has none.")


def checked_id(survey: str) -> str:
    if not re.fullmatch(ID_PATTERN, survey):
        raise BadPathError("A survey's id is a letter or digit, then up to 99 of those, dots, dashes and underscores.")
    return survey


def checked_path(path: str) -> str:
    """A photo's path that stays inside its folder on any system, and is not hidden."""
    parts = path.split("/")
    if any(not part.strip() or part.startswith(".") for part in parts) or re.search(
        r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]", path
    ):
        raise BadPathError(
            "A photo's path is UTF-8 with forward slashes, as in north/a.jpg. No part may be empty or start with a dot."
        )
    if (
        len(parts) > MAX_PARTS
        or len(path.encode()) > MAX_PATH_BYTES
        or any(len(part.encode()) > MAX_PART_BYTES for part in parts)
    ):
        raise BadPathError(
            f"A photo's path may have {MAX_PARTS} parts of {MAX_PART_BYTES} bytes, and {MAX_PATH_BYTES} bytes in all."
        )
    return path
