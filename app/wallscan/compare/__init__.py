"""What changed on a wall between two photos of it."""

from wallscan.compare.comparison import compare_visits, scale_later_visit
from wallscan.compare.pair import Visit

__all__ = ["Visit", "compare_visits", "scale_later_visit"]
