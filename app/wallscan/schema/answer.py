"""The answers of the API. Coordinates are pixels of the upright photo, x right, y down."""

import math
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    computed_field,
    field_validator,
    model_validator,
)

from wallscan.arrays import Mask
from wallscan.schema.masks import decode_png, decode_rle
from wallscan.schema.options import RatingScales
from wallscan.vocabulary import Condition, Defect, Geometry, Label, Term

# An answer also comes back as input, to be reviewed or reported, so its numbers have bounds.
Coordinate: TypeAlias = Annotated[float, Field(ge=-1e8, le=1e8)]
Pixel: TypeAlias = Annotated[int, Field(ge=-(10**8), le=10**8)]
Point: TypeAlias = tuple[Coordinate, Coordinate]
Polygon: TypeAlias = Annotated[list[tuple[Pixel, Pixel]], Field(min_length=1)]
Line: TypeAlias = Annotated[list[Point], Field(min_length=2)]
Triple: TypeAlias = Annotated[list[FiniteFloat], Field(min_length=3, max_length=3)]

ASSUMED_DIAGONAL_MM = 1000  # of a photo with no scale, only to rank it
UNDETERMINED_SEVERITY = 0.05


class Status(StrEnum):
    DEFECTS = "defects"
    INTACT = "intact"
    UNDETERMINED = "undetermined"


class QualityProblem(Term):
    TOO_DARK = "too_dark"
    BLOWN_OUT = "blown_out"
    BLURRED = "blurred"
    NOT_A_WALL = "not_a_wall"
    TOO_FAR = "too_far"
    EXCLUDED = "excluded"  # by a review, all or nearly all of it


class ScaleSource(Term):
    MM_PER_PX = "mm_per_px"
    POINTS = "points"
    MARKER = "marker"
    DISTANCE = "distance"
    OVERLAP = "overlap"  # carried over from a photo that overlaps this one


class Direction(StrEnum):
    TRANSVERSE = "transverse"
    DIAGONAL = "diagonal"
    LONGITUDINAL = "longitudinal"


class Origin(Term):
    """How a finding came about."""

    AUTOMATIC = "automatic"
    PAINTED = "painted"  # by a classifier fitted to marked areas
    CORRECTED = "corrected"  # automatic or painted, then changed in a review
    MANUAL = "manual"  # drawn in a review


AnyDefect: TypeAlias = Annotated[Defect, BeforeValidator(Defect.read)]
AnyLabel: TypeAlias = Annotated[Label, BeforeValidator(Label.read)]


class Gps(BaseModel):
    latitude: float = Field(description="Degrees north.")
    longitude: float = Field(description="Degrees east.")


class PhotoInfo(BaseModel):
    width: PositiveInt
    height: PositiveInt
    sha256: str
    taken_at: datetime | None = Field(default=None, description="With `metadata=true`: by the camera's clock.")
    gps: Gps | None = Field(default=None, description="With `metadata=true`: where the camera was.")


class ModelRef(BaseModel):
    name: str
    version: str


class Quality(BaseModel):
    """Whether the wall could be seen. If not, finding nothing does not mean that it is intact."""

    usable: bool
    problems: list[Annotated[QualityProblem, BeforeValidator(QualityProblem.read)]]
    advice: str | None = None


class Rle(BaseModel):
    """A mask in COCO's compressed run-length form, as `pycocotools.mask.decode` takes it."""

    size: tuple[int, int] = Field(description="Height and width.")
    counts: str


class Scale(BaseModel):
    """How pixels become millimetres."""

    mm_per_px: float = Field(gt=0, description="With a marker, at the card; it changes across an oblique photo.")
    source: Annotated[ScaleSource, BeforeValidator(ScaleSource.read)]
    homography: list[Triple] = Field(
        min_length=3, max_length=3, description="Takes pixel (x, y, 1) to mm on the wall, x right, y down."
    )
    wall_area_mm2: float = Field(gt=0, description="Of the wall in the photo, less the card.")
    tilt_deg: float | None = Field(default=None, description="How far off square the marker is seen.")
    uncertainty: float = Field(default=0, description="The scale's own, as a share. Widths' uncertainties include it.")
    card_xy: Point | None = Field(default=None, description="The centre of the card that gave the perspective.")
    uncertainty_per_px: float | None = Field(default=None, description="Added for each pixel away from `card_xy`.")


class Rating(BaseModel):
    """An indicative class on a published scale."""

    scale: str
    classes: list[str] = Field(description="Mildest first; more than one where the uncertainty spans a boundary.")
    text: str = Field(description="The classes in words.")
    basis: str = Field(description="The measurement that was rated.")


class Region(BaseModel):
    """One finding: a connected piece of a defect's mask. Millimetres and the rating need a scale."""

    id: str = Field(description="The same whenever this photo gives this finding.")
    number: str = Field(default="", description="As on the overlay: `C1` is the largest crack.")
    origin: Annotated[Origin, BeforeValidator(Origin.read)] = Origin.AUTOMATIC
    box_xyxy: tuple[Pixel, Pixel, Pixel, Pixel] = Field(description="The right and bottom edges are exclusive.")
    polygon: Polygon = Field(description="The outline, to within a pixel.")
    holes: list[Polygon] | None = Field(default=None, description="Sound wall inside the outline.")
    area_px: NonNegativeInt
    probability: float

    centre_lines: list[Line] | None = Field(default=None, description="Cracks: the trunk, then branches.")
    direction: Direction | None = None
    angle_deg: float | None = Field(default=None, description="0 runs to the right, 90 up the photo.")
    length_px: float | None = Field(default=None, description="Of all the centre lines.")
    length_mm: float | None = None
    filled: bool | None = Field(default=None, description="Lighter than its wall, as with salt; it then has no width.")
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
    gauge_width_mm: float | None = Field(default=None, description="Read on the wall; it is then `max_width_mm` too.")
    note: str | None = Field(default=None, description="From a review.")

    @property
    def rings(self) -> list[Polygon]:
        """The outline, then the holes."""
        return [self.polygon, *(self.holes or [])]

    def has_sizes(self, geometry: Geometry) -> bool:
        """Whether it holds the sizes in pixels that all others follow from."""
        if geometry is Geometry.LINE:
            return bool(self.centre_lines and self.length_px and self.max_width_xy)
        return geometry is Geometry.PLACE or None not in (self.diameter_px, self.extent_px)


class SizeClass(BaseModel):
    """How many bugholes have a diameter in a range."""

    at_least: float
    under: float | None = None
    unit: Literal["mm", "px"]
    count: int


class DefectAnswer(BaseModel):
    present: bool
    probability: float
    area_ratio: float = Field(ge=0, description="The mask's share of the photo's pixels.")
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
    rating: Rating | None = Field(default=None, description="Covers every region; for bugholes, the surface.")
    mask_png: str | None = None
    mask_rle: Rle | None = None

    def mask_array(self) -> Mask:
        """The mask as booleans, (height, width)."""
        if self.mask_rle:
            return decode_rle(self.mask_rle.counts, *self.mask_rle.size)
        if self.mask_png:
            return decode_png(self.mask_png)
        raise ValueError('The answer holds no mask. Ask for one with Options(mask="png").')


class Rejected(BaseModel):
    """A finding that a review took out, by itself or with an excluded area."""

    defect: AnyDefect
    number: str
    polygon: Polygon


class ReviewOutcome(BaseModel):
    """What a review did, beyond the findings that it left."""

    checked: bool = Field(description="A person has looked at the whole photo.")
    note: str | None = None
    rejected: list[Rejected] = []
    replaced: list[Rejected] = Field(default=[], description="As they were before being relabelled, or cut by an area.")
    excluded: list[list[Point]] = Field(default=[], description="Outlines of the areas that were not inspected.")
    unmatched: list[int] = Field(default=[], description="Steps, counted from 0, that found no finding to act on.")

    @property
    def taken_out(self) -> list[Rejected]:
        return self.rejected + self.replaced


class Answer(BaseModel):
    photo: PhotoInfo
    models: list[ModelRef]
    wallscan_version: str = Field(default="0.1.0", description="The version that measured.")  # 0.1.0 did not say
    reference: str | None = None
    quality: Quality
    scale: Scale | None = None
    scale_note: str | None = Field(default=None, description="Why there is no scale, or how two scales differed.")
    smallest_crack_mm: float | None = Field(default=None, description="The finest crack that could have shown.")
    rating_scales: RatingScales | None = Field(default=None, description="As they were asked for.")
    cards: list[Line] | None = Field(default=None, description="Outlines of marker cards, which are not judged.")
    defects: dict[AnyDefect, DefectAnswer]
    also_seen: dict[Annotated[Condition, BeforeValidator(Condition.read)], float] | None = Field(
        default=None, description="Probabilities for the whole photo, with no outline."
    )
    review: ReviewOutcome | None = Field(default=None, description="Only on an answer that follows a review.")
    overlay_jpeg: str | None = None
    thumbnail_jpeg: str | None = Field(default=None, description="With `thumbnail=true`: in base64, to align it by.")

    @field_validator("rating_scales", mode="wrap")
    @classmethod
    def _pass_unknown_scales(cls, value: object, read: ValidatorFunctionWrapHandler) -> object:
        try:
            return read(value)
        except ValidationError:
            return None

    @model_validator(mode="after")
    def _number_findings(self) -> Self:
        for defect, found in self.defects.items():
            letter = defect.traits.letter
            for count, region in enumerate(found.regions, 1):
                if not region.number:
                    region.number = f"{letter}{count}"
        return self

    def findings(self) -> Iterator[tuple[Defect, Region]]:
        return ((defect, region) for defect, found in self.defects.items() for region in found.regions)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        """`undetermined` where nothing was found, but the wall could not be seen."""
        if any(found.present for found in self.defects.values()):
            return Status.DEFECTS
        return Status.INTACT if self.quality.usable else Status.UNDETERMINED

    @computed_field  # type: ignore[prop-decorator]
    @property
    def severity(self) -> float:
        """From 0 to 1, only for sorting photos worst first. Without a scale, a photo is taken to span a metre."""
        scores = [self.severity_of(defect) for defect, found in self.defects.items() if found.present]
        return round(max(scores, default=0.0 if self.quality.usable else UNDETERMINED_SEVERITY), 4)

    def severity_of(self, defect: Defect) -> float:
        found = self.defects[defect]
        rank, share = defect.traits.rank, math.sqrt(found.area_ratio)
        if rank.halfway_mm:
            assumed_mm_per_px = ASSUMED_DIAGONAL_MM / math.hypot(self.photo.width, self.photo.height)
            size_mm = (
                found.max_width_mm
                or found.largest_diameter_mm
                or max(
                    (
                        region.gauge_width_mm or (region.max_width_px or region.diameter_px or 0) * assumed_mm_per_px
                        for region in found.regions
                    ),
                    default=0,
                )
            )
            share = size_mm / (size_mm + rank.halfway_mm)
        return rank.low + (rank.high - rank.low) * share


class Classification(Answer):
    label: AnyLabel
    probabilities: dict[AnyLabel, float]


class Inspection(Answer):
    labels: list[AnyDefect]
