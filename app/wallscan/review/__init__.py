"""Apply what a person corrected to an answer. No model runs."""

from wallscan.review.apply import apply_review

__all__ = ["apply_review"]
