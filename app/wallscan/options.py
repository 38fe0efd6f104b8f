"""What a caller can ask for, the same through every interface."""

from typing import Literal

from pydantic import BaseModel, Field


class Options(BaseModel, frozen=True, extra="forbid"):
    model: str | None = Field(None, description="`name` or `name:version`; by default the task's best.")
    mask: Literal["png", "rle"] | None = Field(None, description="Add each defect's mask, as PNG or COCO RLE.")
    overlay: bool = Field(False, description="Add the photo with the findings drawn on it.")
    mm_per_px: float | None = Field(None, gt=0, allow_inf_nan=False, description="The photo's scale.")
    reference: str | None = Field(None, max_length=200, description="Your own id, echoed in the answer.")
