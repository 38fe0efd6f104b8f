"""What a report is made from, as a survey, a saved inspection and a request hold it."""

import datetime
import hashlib
from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal, Protocol, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from wallscan.schema.answer import Inspection, PhotoInfo, Quality, QualityProblem, Scale, Status
from wallscan.schema.answer import Line as Outline
from wallscan.schema.areas import TrainingArea
from wallscan.schema.options import SCALE_OPTIONS, Options
from wallscan.schema.review import Review

OwnOptions = TypeVar("OwnOptions", bound=Options)

DEFAULT_TITLE = "Wall inspection report"
FAILED: Final = "failed"  # the status of a file that has no answer
STATUSES = (Status.DEFECTS, Status.UNDETERMINED, FAILED, Status.INTACT)  # worst first
NOT_INSPECTED = (Status.UNDETERMINED, FAILED)
UNCLEAR = {QualityProblem.TOO_DARK, QualityProblem.BLOWN_OUT, QualityProblem.BLURRED, QualityProblem.NOT_A_WALL}
SUMMARISED = ("status", "severity", "photo", "quality", "scale", "cards")  # of an answer

Line = Annotated[str, Field(max_length=200)]
Element = Annotated[str, Field(max_length=200, description="The part of the structure, such as `North wall`.")]
Note = Annotated[str, Field(max_length=2000)]


def _without_defaults(schema: dict[str, Any]) -> None:
    """For a model of changes. A generated client would send each default, as if it were a change."""
    for field in schema["properties"].values():
        field.pop("default", None)


class TitlePage(BaseModel, frozen=True, extra="forbid"):
    """What a person adds to the PDF."""

    title: Line = ""
    client: Line = ""
    site: Line = ""
    inspector: Line = ""
    conclusion: str = Field(default="", max_length=20_000)
    date: datetime.date | None = Field(default=None, description="By default, today where wallscan runs.")

    def amended(self, changes: Self) -> Self:
        """With the fields that were given to ``changes``."""
        return self.model_copy(update=changes.model_dump(exclude_unset=True))


class PhotoOptions(Options, frozen=True, json_schema_extra=_without_defaults):
    """What differs for one photo. A field that is left out keeps the shared value."""

    element: Element | None = None
    note: Note | None = None
    training_areas: list[TrainingArea] | None = None

    @property
    def for_answer(self) -> Options:
        """Those that a stored answer depends on."""
        return Options(**self.model_dump(include=Options.model_fields.keys() - {"overlay", "thumbnail"}))


class StoredPhoto(BaseModel):
    """All that is kept of one photo: an answer or why there is none, and what people added."""

    format_version: Literal[1] = 1
    file: str
    element: Element | None = None
    note: Note | None = None
    options: Options | None = Field(default=None, description="Those that the answer was made with.")
    answer: Inspection | None = None
    error: str | None = None
    review: Review | None = Field(default=None, description="Applied to `answer` before the report is made.")
    thumbnail_jpeg: str | None = Field(default=None, description="The answer's, if it is kept apart from it.")
    fingerprint: str = Field(default="", description="In a survey: of the models and wallscan's version.")
    own_options: dict[str, Any] | None = Field(default=None, description="In a survey: those that came with the photo.")

    @classmethod
    def of(cls, file: str, options: PhotoOptions, **fields: Any) -> Self:
        return cls(file=file, element=options.element, note=options.note, options=options.for_answer, **fields)

    @model_validator(mode="after")
    def _keep_the_thumbnail_apart(self) -> Self:
        if self.answer and self.answer.thumbnail_jpeg:
            self.thumbnail_jpeg = self.answer.thumbnail_jpeg
            self.answer = self.answer.model_copy(update={"thumbnail_jpeg": None})
        return self

    @model_validator(mode="after")
    def _explain_a_missing_answer(self) -> Self:
        self.error = None if self.answer else self.error or "It was not inspected."
        return self

    @model_validator(mode="after")
    def _check_answer(self) -> Self:
        """An answer that was edited by hand would make a report that contradicts itself."""
        for defect, found in self.answer.defects.items() if self.answer else ():
            if (found.present, found.count) != (bool(found.regions), len(found.regions)):
                raise ValueError(f"The totals of {defect} do not fit its regions. Correct an answer with a review.")
            geometry = defect.traits.geometry
            if not all(region.polygon and region.has_sizes(geometry) for region in found.regions):
                raise ValueError(f"A region of {defect} lacks its outline or sizes. Give the answer whole.")
        return self


class PhotoSummary(BaseModel):
    """The little of a stored photo that lists and wall maps need. It goes by the automatic answer."""

    file: str
    element: str = Field(description="As given, or else the photo's folder.")
    note: str | None = None
    status: Status | Literal["failed"] = FAILED
    severity: float = 0
    error: str | None = None
    photo: PhotoInfo | None = None
    quality: Quality | None = None
    scale: Scale | None = None
    cards: list[Outline] | None = None
    checked: bool = Field(default=False, description="By its review.")
    picture: str | None = Field(default=None, description="The same for two files that differ only in their EXIF.")

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Self:
        """From a stored photo's fields. Those of its answer are taken as they are, and its findings are not read."""
        answer = stored.get("answer") or {}
        return cls(
            note=stored.get("note"),
            error=stored.get("error"),
            **{name: answer[name] for name in SUMMARISED if name in answer},
            file=stored["file"],
            element=(stored.get("element") or "").strip() or stored["file"].rpartition("/")[0],
            picture=picture_of(stored.get("thumbnail_jpeg")),
        )

    @classmethod
    def of_stored(cls, stored: StoredPhoto) -> Self:
        answer = stored.answer and {name: getattr(stored.answer, name) for name in SUMMARISED}
        return cls.of(dict(stored) | {"answer": answer})

    @property
    def seen(self) -> PhotoInfo:
        """``photo``, of one that has not failed."""
        assert self.photo
        return self.photo

    @property
    def is_clear(self) -> bool:
        """Whether it is sharp, well exposed and of a wall."""
        return bool(self.quality and UNCLEAR.isdisjoint(self.quality.problems))

    @property
    def pixels(self) -> int:
        return self.photo.width * self.photo.height if self.photo else 0

    @property
    def sha256(self) -> str | None:
        return self.photo.sha256 if self.photo else None


def picture_of(thumbnail: str | None) -> str | None:
    return thumbnail and hashlib.sha256(thumbnail.encode()).hexdigest()[:32]


class Ranked(Protocol):
    @property
    def file(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def severity(self) -> float: ...


def worst_first(photo: Ranked) -> tuple[int, float, str]:
    """The key to sort photos by."""
    return STATUSES.index(photo.status), -photo.severity, photo.file


def with_own(shared: OwnOptions, own: Mapping[str, Any]) -> OwnOptions:
    """One photo's options. A scale of its own replaces the shared scale, however that was given."""
    has_scale = any(own.get(name) is not None for name in SCALE_OPTIONS)
    kept = shared.model_dump(exclude=SCALE_OPTIONS if has_scale else None)
    return shared.model_validate(kept | dict(own))
