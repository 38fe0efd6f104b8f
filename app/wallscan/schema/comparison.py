"""What changed between two visits. Sizes are in pixels of the earlier photo, and in millimetres if it has a scale."""

from typing import Literal

from pydantic import BaseModel, Field

from wallscan.schema.answer import AnyDefect, Inspection, Point

BEFORE_FIELD, AFTER_FIELD = "before", "after"
ChangeKind = Literal["new", "grown", "gone", "cannot_tell", "unchanged"]  # in the order in which they are listed
Verdict = Literal["grown", "cannot_tell", "unchanged"]


class Change(BaseModel):
    """One defect on the wall, with the findings that show it at each visit."""

    defect: AnyDefect
    change: ChangeKind
    before: list[str] = Field(description="The numbers of its findings in the earlier photo.")
    after: list[str] = Field(description="The numbers of its findings in the later photo.")
    reason: str | None = Field(default=None, description="With `cannot_tell`: why not.")

    width_change_px: float | None = Field(
        default=None, description="Cracks: along the stretch that widened, or else along all of it."
    )
    width_change_mm: float | None = None
    width_change_uncertainty_px: float | None = Field(default=None, description="Plus or minus, 9 times in 10.")
    width_change_uncertainty_mm: float | None = None
    length_change_px: float | None = Field(default=None, description="Cracks: of line where there was sound wall.")
    length_change_mm: float | None = None
    area_change_px: float | None = Field(default=None, description="Other defects, if new, grown or gone.")
    area_change_mm2: float | None = None
    after_xy: Point | None = Field(default=None, description="Where to look, in the later photo.")


class Comparison(BaseModel):
    aligned: bool = Field(description="Whether both photos were found to show one wall.")
    homography: list[list[float]] | None = Field(default=None, description="Takes pixels of `before` to `after`.")
    overlap: float | None = Field(default=None, description="The share of the earlier photo that the later one shows.")
    verdict: Verdict = Field(description="`grown` if anything is new or grown.")
    reason: str | None = Field(default=None, description="With `cannot_tell`: why not, and what to do.")
    changes: list[Change] = Field(description="New and grown first. If aligned, each finding is in exactly one.")
    before: Inspection
    after: Inspection
