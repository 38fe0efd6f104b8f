"""What a caller can ask for, the same through every interface."""

from typing import Literal

from pydantic import BaseModel, Field


class Options(BaseModel, frozen=True, extra="forbid"):
    model: str | None = Field(default=None, description="`name` or `name:version`; by default the task's best.")
    mask: Literal["png", "rle"] | None = Field(default=None, description="Add each defect's mask, as PNG or COCO RLE.")
    overlay: bool = Field(default=False, description="Add the photo with the findings drawn on it.")
    mm_per_px: float | None = Field(default=None, gt=0, allow_inf_nan=False, description="The photo's scale.")
    reference: str | None = Field(default=None, max_length=200, description="Your own id, echoed in the answer.")
