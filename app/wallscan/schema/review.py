"""What a person corrected in one photo's answer. Steps name findings by place, so they outlast a model or a scale."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BaseModel, Field, model_validator

from wallscan.vocabulary import Defect, Geometry

ANSWER_FIELD, REVIEW_FIELD = "answer", "review"
MAX_STEPS, MAX_CORNERS, MAX_NOTE_CHARACTERS = 2000, 50_000, 2000
MAX_MEASURING_STEPS = 300  # each may take a tenth of a second

Coordinate: TypeAlias = Annotated[float, Field(ge=-1e6, le=1e6)]
Points: TypeAlias = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1, max_length=MAX_CORNERS)]
Place: TypeAlias = Annotated[
    Points, Field(description="The finding's `polygon`, or one point on it, in pixels of the upright photo.")
]
NoteText: TypeAlias = Annotated[str, Field(max_length=MAX_NOTE_CHARACTERS)]


class _Strict(BaseModel, frozen=True, extra="forbid"):
    """A misspelt field would drop a correction unnoticed."""


class Reject(_Strict, frozen=True):
    """The finding is no defect."""

    action: Literal["reject"] = "reject"
    defect: Defect
    place: Place


class Relabel(_Strict, frozen=True):
    """The finding is another defect, and is measured as that."""

    action: Literal["relabel"] = "relabel"
    defect: Defect
    place: Place
    to: Defect


class Join(_Strict, frozen=True):
    """Two findings of one defect are one."""

    action: Literal["join"] = "join"
    defect: Defect
    places: tuple[Place, Place]


class Draw(_Strict, frozen=True):
    """A finding that was missed. It is measured in the photo like any other."""

    action: Literal["draw"] = "draw"
    defect: Defect
    points: Points = Field(min_length=2, description="A line along a crack, or the outline of any other defect.")

    @model_validator(mode="after")
    def _check_outline(self) -> Self:
        if self.defect.traits.geometry is not Geometry.LINE and len(self.points) < 3:
            raise ValueError("An outline needs three points or more.")
        return self


class Gauge(_Strict, frozen=True):
    """A crack's greatest width as read on the wall. It replaces the photo's, and needs no scale."""

    action: Literal["gauge"] = "gauge"
    defect: Literal[Defect.CRACK] = Defect.CRACK
    place: Place
    width_mm: float = Field(gt=0, le=1000)


class Exclude(_Strict, frozen=True):
    """An area that is not to be inspected. What has been found in it so far is taken out."""

    action: Literal["exclude"] = "exclude"
    polygon: Points = Field(min_length=3)


class Note(_Strict, frozen=True):
    """A remark on a finding. It replaces an earlier one."""

    action: Literal["note"] = "note"
    defect: Defect
    place: Place
    text: NoteText


Step: TypeAlias = Annotated[Reject | Relabel | Join | Draw | Gauge | Exclude | Note, Field(discriminator="action")]


class Review(_Strict, frozen=True):
    """The steps apply in order, each to what the earlier ones left. To undo one, take it out."""

    format_version: Literal[1] = 1
    photo_sha256: str | None = Field(default=None, description="If given, the review is refused for any other photo.")
    steps: list[Step] = Field(default=[], max_length=MAX_STEPS)
    checked: bool = Field(default=False, description="A person has looked at the whole photo.")
    note: NoteText | None = Field(default=None, description="On the whole photo.")

    @model_validator(mode="after")
    def _check_effort(self) -> Self:
        if sum(isinstance(step, Relabel | Join | Draw | Exclude) for step in self.steps) > MAX_MEASURING_STEPS:
            raise ValueError(f"One photo takes {MAX_MEASURING_STEPS} steps that draw, join, relabel or exclude.")
        return self
