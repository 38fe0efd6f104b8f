"""An inspection that the page saved: JSON Lines, with a heading and then a line for each photo."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.photo import decode_photo
from wallscan.photo.thumbnail import thumbnail_base64
from wallscan.schema.options import Options
from wallscan.schema.problem import first_fault
from wallscan.schema.stored import PhotoOptions, StoredPhoto, TitlePage
from wallscan.storage.names import UniqueNames
from wallscan.storage.whole import write_whole
from wallscan.survey.folder import MARK, PHOTOS, RESULTS, Mark, as_json, is_survey
from wallscan.survey.store import Survey

SAVED_SUFFIX = ".wallscan"
MAX_NAME_BYTES = 200


class _Heading(BaseModel):
    format: Literal["wallscan-inspection"]
    format_version: Literal[1]
    title_page: TitlePage = TitlePage()
    photos: int | None = None


def is_saved(path: Path) -> bool:
    return path.suffix.lower() == SAVED_SUFFIX and path.is_file()


def is_unpacked(saved: Path, out: Path) -> bool:
    """Whether ``out`` is the survey that was made from this very file."""
    return is_survey(out) and Survey(out).mark.source == _checksum(saved)


def unpack(saved: Path, out: Path, limits: Limits) -> Survey:
    """Make ``out`` a survey that holds the saved photos, answers and reviews: whole, or not at all."""
    if out.exists() and any(out.iterdir()):
        again = f" To run the survey that is there again, give {out / PHOTOS}." if (out / PHOTOS).is_dir() else ""
        raise SurveyError(f"{out} is not empty. Choose a new folder for {saved.name}.{again}")
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out.parent) as scratch, saved.open("rb") as file:
        draft = Path(scratch, "survey")
        write_whole(draft / MARK, as_json(Mark(folder=PHOTOS, finished=True, source=_checksum(saved))))
        (draft / RESULTS).mkdir()
        try:
            _fill(Survey(draft, limits), (line for line in file if line.strip()))
        except ValueError as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else error
            raise SurveyError(f"{saved} is cut off, or is no inspection that this wallscan reads ({cause}).") from error
        draft.replace(out)
    return Survey(out, limits)


def _checksum(saved: Path) -> str:
    with saved.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fill(survey: Survey, lines: Iterator[bytes]) -> None:
    heading = _Heading.model_validate_json(next(lines, b""))
    survey.amend_title_page(heading.title_page)
    names = UniqueNames(str.casefold)
    for fields in map(from_json, lines):
        photo = StoredPhoto.model_validate(fields)
        name = photo.file = names.claim(_safe(photo.file))
        content = base64.b64decode(str(fields["photo_base64"]), validate=True) if fields.get("photo_base64") else None
        if content and photo.answer and not photo.thumbnail_jpeg:
            with suppress(WallscanError):
                photo.thumbnail_jpeg = thumbnail_base64(decode_photo(content, survey.limits).rgb)
        photo.own_options = own_options_of(photo) | {"training_areas": fields.get("training_areas")}
        PhotoOptions.model_validate(photo.own_options)
        survey.save_result(name, photo, content)
        if photo.review:
            sha256 = photo.review.photo_sha256 or (photo.answer and photo.answer.photo.sha256)
            survey.write({survey.review_path(name): photo.review.model_copy(update={"photo_sha256": sha256})})
    if heading.photos not in (None, count := len(survey.result_stamps)):
        raise ValueError(f"it has {count} of its {heading.photos} photos")


def own_options_of(saved: StoredPhoto) -> dict[str, Any]:
    """On the page, each photo has options of its own."""
    described = saved.model_dump(include={"element", "note"}, exclude_none=True)
    return described | (saved.options or Options()).model_dump(exclude_defaults=True)


def _safe(file: str) -> str:
    """A name that stays inside the folder, is not hidden, and that any system can store."""
    name = re.sub(r'[/\\:*?"<>|\x00-\x1f]|^\.', "_", file.strip())
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore") or "photo"
