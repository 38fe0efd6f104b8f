"""Lay out a comparison of two visits for the page."""

from pydantic import BaseModel

from wallscan.api.page.view import View, view_of
from wallscan.report import comparison_wording
from wallscan.schema.comparison import Change, Comparison

WINDOW_SHARE = 0.1  # of the photo's longer side: how far the page shows around a change


class ChangeRow(BaseModel):
    numbers: str
    text: str
    box: tuple[float, float, float, float] | None  # where to look, in the later photo


class ComparisonView(BaseModel):
    summary: str
    homography: list[list[float]] | None
    before_size: tuple[int, int]
    after: View
    changes: list[ChangeRow]


def changes_of(comparison: Comparison) -> ComparisonView:
    before, after = comparison.before.photo, comparison.after.photo
    return ComparisonView(
        summary=comparison_wording.verdict(comparison),
        homography=comparison.homography,
        before_size=(before.width, before.height),
        after=view_of(comparison.after),
        changes=[_row(change, WINDOW_SHARE * max(after.width, after.height)) for change in comparison.changes],
    )


def _row(change: Change, reach_px: float) -> ChangeRow:
    box = None
    if change.after_xy:
        x, y = change.after_xy
        box = (x - reach_px, y - reach_px, x + reach_px, y + reach_px)
    return ChangeRow(numbers=comparison_wording.numbers(change), text=comparison_wording.change(change), box=box)
