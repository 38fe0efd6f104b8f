"""All that a manifest says of a network. A version's meaning lies here and in its graphs, never in constants."""

from pydantic import BaseModel, Field

from wallscan.vocabulary import Defect, Target

NOT_A_WALL = "not_a_wall"  # the decoder's output, if it has one, and its key among the manifest's thresholds


class Graphs(BaseModel, frozen=True, extra="forbid"):
    """File names. Each graph takes and gives images as ``(1, rows, columns, channels)``."""

    encoder: str = Field(default="encoder.onnx", description="`rgb` to `tokens`.")
    decoder: str = Field(default="decoder.onnx", description="`tokens` and `rgb` to `masks`, `photo` and `context`.")
    detail: str = Field(default="detail.onnx", description="`rgb` and `context` to `logits`.")


class Views(BaseModel, frozen=True, extra="forbid"):
    """The sizes at which the networks see a photo. A side is that of a square with the same area."""

    scene_sides_px: list[tuple[float, float]] = Field(description="The photo's and the view's; linear in between.")
    scene_multiple_px: int
    detail_side_px: float = Field(description="A smaller photo keeps its size.")
    detail_multiple_px: int
    context_stride_px: int = Field(description="The detail network reads one context vector per so many pixels.")


class Presence(BaseModel, frozen=True, extra="forbid"):
    """A logistic regression on the decoder's photo scores and then the means of the strongest detail cells."""

    weights: tuple[float, ...]
    bias: float
    detail_cells: tuple[int, ...] = Field(default=(), description="How many cells each of those means takes.")


class Outlining(BaseModel, frozen=True, extra="forbid"):
    """From logits to findings. Lengths are shares of the photo's diagonal."""

    detail_share: float = Field(default=0, description="Of the blend of the two networks' logits.")
    bias: float = 0
    least_peak: float = Field(default=1.5, description="The logits of a present defect are raised to reach this.")
    gap: float = Field(default=0, description="Pieces that are closer are joined.")
    hole_share: float = Field(default=0, description="A hole under this share of its finding's area is filled.")
    crumb_cells: float = Field(default=0, description="A finding needs this area on its grid,")
    crumb_extent: float = Field(default=0, description="this length,")
    crumb_share: float = Field(default=0, description="this share of the largest one's area,")
    crumb_peak: float = Field(default=0, description="and this logit somewhere, unless it is the largest.")


class Parameters(BaseModel, frozen=True, extra="forbid"):
    encoder: str = Field(description="The published network that the encoder began as.")
    graphs: Graphs = Graphs()
    views: Views
    scene_outputs: list[Target]
    detail_outputs: list[Defect]
    presence: dict[Target, Presence]
    outlining: dict[Defect, Outlining]
