"""The answers of the API. Coordinates are pixels of the upright photo, x right, y down."""

from typing import Literal

from pydantic import BaseModel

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


class Region(BaseModel):
    box_xyxy: tuple[int, int, int, int]
    polygon: list[tuple[int, int]]
    area_px: int
    probability: float


class DefectAnswer(BaseModel):
    present: bool
    probability: float
    area_ratio: float
    regions: list[Region]
    mask_png: str | None = None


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
