"""The answers of the API. Coordinates are pixels of the upright photo, x right, y down."""

from typing import Literal

from pydantic import BaseModel, Field

from wallscan.vocabulary import Defect, Label


class PhotoInfo(BaseModel):
    width: int
    height: int
    sha256: str


class ModelRef(BaseModel):
    name: str
    version: str


class Quality(BaseModel):
    """Whether the wall could be seen. If not, finding nothing does not mean that it is intact."""

    usable: bool
    problems: list[Literal["too_dark", "blown_out", "blurred"]]
    advice: str | None = None


class Rle(BaseModel):
    """A mask in COCO's compressed run-length form, as `pycocotools.mask.decode` takes it."""

    size: tuple[int, int] = Field(description="Height and width.")
    counts: str


class Region(BaseModel):
    """One finding: a connected piece of a defect's mask."""

    id: str = Field(description="The same whenever this photo gives this finding.")
    box_xyxy: tuple[int, int, int, int] = Field(description="The right and bottom edges are exclusive.")
    polygon: list[tuple[int, int]] = Field(description="The outline, to within a pixel.")
    holes: list[list[tuple[int, int]]] | None = Field(default=None, description="Sound wall inside the outline.")
    area_px: int
    probability: float


class DefectAnswer(BaseModel):
    present: bool
    probability: float
    area_ratio: float
    regions: list[Region]
    mask_png: str | None = None
    mask_rle: Rle | None = None


class Answer(BaseModel):
    photo: PhotoInfo
    models: list[ModelRef]
    reference: str | None = None
    quality: Quality
    defects: dict[Defect, DefectAnswer]
    overlay_jpeg: str | None = None


class Classification(Answer):
    label: Label
    probabilities: dict[Label, float]


class Inspection(Answer):
    labels: list[Defect]
