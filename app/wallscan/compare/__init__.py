"""What changed on a wall between two photos of it."""

from wallscan.compare.comparison import carry_scale, compare_visits
from wallscan.compare.pair import Visit

__all__ = ["Visit", "carry_scale", "compare_visits"]
