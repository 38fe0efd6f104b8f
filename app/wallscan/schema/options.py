"""What a caller can ask for, the same through every interface."""

import math
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from wallscan.errors import BadOptionError
from wallscan.vocabulary import Task

CrackRating = Literal["bre-251", "aci-224r", "aashto"]
BugholeRating = Literal["dbv", "aci-347"]
MaskFormat = Literal["png", "rle"]

_COORDINATE = r" *[0-9]{1,6}(\.[0-9]+)? *"
MIN_SCALE_SPAN_PX = 10
SCALE_OPTIONS = {"mm_per_px", "scale_points", "scale_distance_mm", "distance_mm"}


class RatingScales(BaseModel, frozen=True):
    crack_rating: CrackRating = Field(default="bre-251", description="The scale that cracks are rated on.")
    bughole_rating: BugholeRating = Field(default="dbv", description="The scale that bugholes are rated on.")


class Options(RatingScales, frozen=True, extra="forbid"):
    model: str | None = Field(default=None, description="`name` or `name:version`; by default the task's best.")
    mask: MaskFormat | None = Field(default=None, description="Add each defect's mask, as PNG or COCO RLE.")
    overlay: bool = Field(default=False, description="Add the photo with the findings drawn on it.")
    thumbnail: bool = Field(default=False, description="Add a small copy, by which `/v1/report/stored` finds overlaps.")
    mm_per_px: float | None = Field(default=None, ge=1e-4, le=1e4, description="The scale of a square-on photo.")
    scale_points: str | None = Field(
        default=None,
        pattern=f"^({_COORDINATE},){{3}}{_COORDINATE}$",
        description="`x1,y1,x2,y2`: two pixels of the upright photo that are `scale_distance_mm` apart on the wall.",
    )
    scale_distance_mm: float | None = Field(default=None, ge=0.1, le=1e6, description="Between the `scale_points`.")
    distance_mm: float | None = Field(
        default=None, ge=50, le=1e6, description="From the camera to the wall. It needs the focal length in EXIF."
    )
    marker: bool = Field(default=True, description="Take the scale from a marker card in the photo.")
    metadata: bool = Field(default=False, description="Add the photo's date and GPS position from EXIF.")
    reference: str | None = Field(default=None, max_length=200, description="Your own id, echoed in the answer.")

    @property
    def scale_ends(self) -> tuple[tuple[float, float], tuple[float, float]] | None:
        if self.scale_points is None:
            return None
        x1, y1, x2, y2 = map(float, self.scale_points.split(","))
        return (x1, y1), (x2, y2)

    def unscaled(self) -> Self:
        """The same for another photo, to which this one's scale does not apply."""
        return self.model_copy(update=dict.fromkeys(SCALE_OPTIONS))

    @model_validator(mode="after")
    def _check_scale_points(self) -> Self:
        if (self.scale_points is None) != (self.scale_distance_mm is None):
            raise ValueError("Give scale_points and scale_distance_mm together.")
        if self.scale_ends and math.dist(*self.scale_ends) < MIN_SCALE_SPAN_PX:
            raise ValueError(f"The scale_points are under {MIN_SCALE_SPAN_PX} px apart. Choose two further apart.")
        return self


def checked_options(options: object) -> Options:
    if not isinstance(options, Options):
        raise BadOptionError(f"The options are a {type(options).__name__}. Give wallscan.Options(mm_per_px=0.2, ...).")
    return options


def checked_task(task: object) -> Task:
    if task not in list(Task):
        raise BadOptionError(f"{task!r} is no task. The tasks are {', '.join(Task)}.")
    return Task(str(task))
