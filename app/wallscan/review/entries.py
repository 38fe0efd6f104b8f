"""From a stored answer and its review to what a report takes."""

from collections.abc import Callable

from wallscan.errors import WallscanError
from wallscan.photo import Photo
from wallscan.report.entry import Entry
from wallscan.review.apply import apply_review
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoResult


def reviewed_entry(result: PhotoResult, review: Review | None, photo: Photo | Callable[[], Photo] | None) -> Entry:
    """A photo whose review cannot be applied is listed as failed: its automatic answer is known to be wrong."""
    answer, error = result.answer, result.error
    if answer and review:
        try:
            answer = apply_review(answer, review, photo=photo)
        except WallscanError as refusal:
            answer, error = None, f"Its review cannot be applied. {refusal}"
    return Entry(result.file, answer, error, result.element or "", result.note)
