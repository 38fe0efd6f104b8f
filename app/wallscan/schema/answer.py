"""The answers of the API. Coordinates are pixels of the upright photo, x right, y down."""

import math
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from wallscan.arrays import Mask
from wallscan.schema.masks import decode_png, decode_rle
from wallscan.vocabulary import Defect, Label

Point = tuple[float, float]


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


class Scale(BaseModel):
    """How pixels become millimetres."""

    mm_per_px: float = Field(description="With a marker, at the card; it changes across an oblique photo.")
    source: Literal["mm_per_px", "points", "marker"]
    homography: list[list[float]] = Field(description="Takes pixel (x, y, 1) to mm on the wall, x right, y down.")
    wall_area_mm2: float = Field(description="Of the wall in the photo, less the card.")
    tilt_deg: float | None = Field(default=None, description="How far off square the marker is seen.")


class Rating(BaseModel):
    """An indicative class on a published scale."""

    scale: str
    classes: list[str] = Field(description="Mildest first; more than one where the uncertainty spans a boundary.")
    text: str = Field(description="The classes in words.")
    basis: str = Field(description="The measurement that was rated.")


class Region(BaseModel):
    """One finding: a connected piece of a defect's mask. Millimetres and the rating need a scale."""

    id: str = Field(description="The same whenever this photo gives this finding.")
    box_xyxy: tuple[int, int, int, int] = Field(description="The right and bottom edges are exclusive.")
    polygon: list[tuple[int, int]] = Field(description="The outline, to within a pixel.")
    holes: list[list[tuple[int, int]]] | None = Field(default=None, description="Sound wall inside the outline.")
    area_px: int
    probability: float

    centre_lines: list[list[Point]] | None = Field(default=None, description="Cracks: the trunk, then branches.")
    direction: Literal["longitudinal", "transverse", "diagonal"] | None = None
    angle_deg: float | None = Field(default=None, description="0 runs to the right, 90 up the photo.")
    length_px: float | None = Field(default=None, description="Of all the centre lines.")
    length_mm: float | None = None
    mean_width_px: float | None = None
    mean_width_mm: float | None = None
    mean_width_uncertainty_px: float | None = Field(default=None, description="Plus or minus, 9 times in 10.")
    mean_width_uncertainty_mm: float | None = None
    max_width_px: float | None = None
    max_width_mm: float | None = None
    max_width_uncertainty_px: float | None = None
    max_width_uncertainty_mm: float | None = None
    max_width_xy: Point | None = None
    width_under_px: float | None = Field(default=None, description="If set, too fine to resolve: quote this bound.")
    width_under_mm: float | None = None

    area_mm2: float | None = None
    diameter_px: float | None = Field(default=None, description="Other defects: of the circle with the same area.")
    diameter_mm: float | None = None
    extent_px: float | None = Field(default=None, description="The greatest distance across.")
    extent_mm: float | None = None

    rating: Rating | None = None


class SizeClass(BaseModel):
    """How many bugholes have a diameter in a range."""

    at_least: float
    under: float | None = None
    unit: Literal["mm", "px"]
    count: int


class DefectAnswer(BaseModel):
    present: bool
    probability: float
    area_ratio: float = Field(description="The mask's share of the photo's pixels.")
    regions: list[Region] = Field(description="Largest first.")
    count: int = 0
    length_px: float | None = Field(default=None, description="Cracks: of all regions.")
    length_mm: float | None = None
    max_width_px: float | None = None
    max_width_mm: float | None = None
    area_mm2: float | None = Field(default=None, description="Other defects: of all regions.")
    surface_share: float | None = Field(default=None, description="Of the wall in view; for bugholes, the void share.")
    largest_diameter_px: float | None = None
    largest_diameter_mm: float | None = None
    size_distribution: list[SizeClass] | None = None
    rating: Rating | None = Field(default=None, description="Of the worst region; for bugholes, of the surface.")
    mask_png: str | None = None
    mask_rle: Rle | None = None

    def mask_array(self) -> Mask:
        """The mask as booleans, (height, width)."""
        if self.mask_rle:
            return decode_rle(self.mask_rle.counts, *self.mask_rle.size)
        if self.mask_png:
            return decode_png(self.mask_png)
        raise ValueError('The answer holds no mask. Ask for one with Options(mask="png").')


class Answer(BaseModel):
    photo: PhotoInfo
    models: list[ModelRef]
    reference: str | None = None
    quality: Quality
    scale: Scale | None = None
    scale_note: str | None = Field(default=None, description="Why there is no scale, or why a marker was not used.")
    cards: list[list[Point]] | None = Field(default=None, description="Outlines of marker cards, which are not judged.")
    defects: dict[Defect, DefectAnswer]
    overlay_jpeg: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def severity(self) -> float:
        """From 0 to 1, only for sorting photos worst first. Without a scale, a photo is taken to span a metre."""
        mm_per_px = self.scale.mm_per_px if self.scale else 1000 / math.hypot(self.photo.width, self.photo.height)
        scores = [0.0 if self.quality.usable else 0.05]
        for defect, found in self.defects.items():
            if not found.present:
                continue
            if defect in (Defect.CRACK, Defect.SPALL):
                # A crack 2 mm wide ranks with a spall 300 mm across.
                size = mm_per_px * ((found.max_width_px or 0) / 2 + (found.largest_diameter_px or 0) / 300)
                scores.append(0.4 + 0.6 * size / (1 + size))
            else:
                scores.append(0.1 + 0.3 * math.sqrt(found.area_ratio))
        return round(max(scores), 4)


class Classification(Answer):
    label: Label
    probabilities: dict[Label, float]


class Inspection(Answer):
    labels: list[Defect]
