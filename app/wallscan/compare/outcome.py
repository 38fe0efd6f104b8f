"""What became of one group of findings."""

from dataclasses import dataclass

from wallscan.arrays import Array
from wallscan.schema.comparison import ChangeKind


@dataclass(frozen=True)
class Outcome:
    """Places and sizes are in pixels of the earlier photo."""

    change: ChangeKind
    reason: str | None = None
    place: Array | None = None
    along: tuple[float, float] = (1, 0)  # a crack's direction there
    width_px: float | None = None
    width_doubt_px: float | None = None
    length_px: float | None = None
    area_px: float | None = None


OUTSIDE = Outcome("cannot_tell", "Most of it lies outside the part of the wall that both photos show.")
HIDDEN = Outcome(
    "cannot_tell", "One photo does not show that place well enough: it is covered, or lit too differently."
)
