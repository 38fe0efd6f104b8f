"""An inspection that the page saved: JSON Lines, with a heading and then a line for each photo."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel, ValidationError

from wallscan.errors import SurveyError
from wallscan.schema.faults import first_fault
from wallscan.schema.stored import PhotoResult, StoredPhoto, TitlePage
from wallscan.settings import Settings
from wallscan.storage.names import UniqueNames
from wallscan.storage.whole import write_whole
from wallscan.survey.alignment import align_survey
from wallscan.survey.store import MARK, RESULTS, Mark, Result, Survey, write_record

SAVED_SUFFIX = ".wallscan"
PHOTOS = "photos"
MAX_NAME_BYTES = 200


class _Heading(BaseModel):
    format: Literal["wallscan-inspection"]
    format_version: Literal[1]
    title_page: TitlePage = TitlePage()
    photos: int | None = None


class _SavedPhoto(StoredPhoto):
    photo_base64: str | None = None


def is_saved(path: Path) -> bool:
    return path.suffix.lower() == SAVED_SUFFIX and path.is_file()


def unpack(saved: Path, out: Path, settings: Settings) -> Survey:
    """Make ``out`` a survey that holds the saved photos, answers and reviews: whole, or not at all."""
    if out.exists() and any(out.iterdir()):
        raise SurveyError(f"{out} is not empty. Choose a new folder for {saved.name}.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out.parent) as scratch, saved.open("rb") as file:
        draft = Path(scratch, "survey")
        write_record(draft / MARK, Mark(folder=PHOTOS, finished=True))
        (draft / RESULTS).mkdir()
        try:
            _fill(Survey(draft), (line for line in file if line.strip()))
        except ValueError as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else error
            raise SurveyError(f"{saved} is cut off, or is no inspection that this wallscan reads ({cause}).") from error
        align_survey(Survey(draft), settings.limits, settings.cpus)
        draft.replace(out)
    return Survey(out)


def _fill(survey: Survey, lines: Iterator[bytes]) -> None:
    heading = _Heading.model_validate_json(next(lines, b""))
    survey.save_title_page(heading.title_page)
    names = UniqueNames(str.casefold)
    for photo in map(_SavedPhoto.model_validate_json, lines):
        name = photo.file = names.claim(_safe(photo.file))
        if photo.photo_base64:
            write_whole(survey.folder / name, base64.b64decode(photo.photo_base64, validate=True))
        if photo.review:
            write_record(survey.review_path(name), photo.review)
        fields = {field: getattr(photo, field) for field in PhotoResult.model_fields}
        write_record(survey.result_path(name), Result(**fields))
    if heading.photos not in (None, count := len(list(survey.stored(RESULTS)))):
        raise ValueError(f"it has {count} of its {heading.photos} photos")


def _safe(file: str) -> str:
    """A name that stays inside the folder, is not hidden, and that any system can store."""
    name = re.sub(r'[/\\:*?"<>|\x00-\x1f]|^\.', "_", file.strip())
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore") or "photo"
