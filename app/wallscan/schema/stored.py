"""What a report is made from, as a survey, a saved inspection and a request hold it."""

import datetime
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, model_validator

from wallscan.schema.answer import Inspection
from wallscan.schema.options import SCALE_OPTIONS, Options
from wallscan.schema.review import Review

OwnOptions = TypeVar("OwnOptions", bound=Options)

DEFAULT_TITLE = "Wall inspection report"

Line = Annotated[str, Field(max_length=200)]
Element = Annotated[str, Field(max_length=200, description="The part of the structure, such as `North wall`.")]
Note = Annotated[str, Field(max_length=2000)]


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


class PhotoResult(BaseModel):
    """What is known of one photo: an answer, or why there is none."""

    file: str
    element: Element | None = None
    note: Note | None = None
    options: Options | None = Field(default=None, description="Those that the answer was made with.")
    answer: Inspection | None = None
    error: str | None = None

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


class StoredPhoto(PhotoResult):
    review: Review | None = Field(default=None, description="Applied to `answer` before the report is made.")


def with_own(shared: OwnOptions, own: Mapping[str, Any]) -> OwnOptions:
    """One photo's options. A scale of its own replaces the shared scale, however that was given."""
    has_scale = any(own.get(name) is not None for name in SCALE_OPTIONS)
    kept = shared.model_dump(exclude=SCALE_OPTIONS if has_scale else None)
    return shared.model_validate(kept | dict(own))
