"""A comparison in words and numbers, the same in the terminal, on the page and in the PDF."""

from collections import Counter

from wallscan.schema.comparison import Change, Comparison
from wallscan.wording import area, count_of, length

NAMED_FINDINGS = 4


def verdict(comparison: Comparison) -> str:
    if comparison.verdict == "cannot_tell":
        return f"Cannot tell. {comparison.reason}"
    counts = Counter((each.change, each.defect) for each in comparison.changes if each.change != "unchanged")
    words = {"cannot_tell": "not compared"}
    details = [f"{count_of(defect, count)} {words.get(kind, kind)}" for (kind, defect), count in counts.items()]
    headline = "Grown" if comparison.verdict == "grown" else "No growth where both photos show the wall"
    return f"{headline}: {', '.join(details)}." if details else f"{headline}."


def numbers(change: Change) -> str:
    """Its findings at each visit, such as ``C1 → C1, C4``."""
    return " → ".join(map(_listed, (change.before, change.after)))


def change(change: Change) -> str:
    if change.change == "cannot_tell":
        return f"cannot tell. {change.reason}"
    sizes = ", ".join(filter(None, (_width(change), _length(change), _area(change))))
    text = f"{change.change}: {sizes}" if sizes else change.change
    if change.change == "unchanged" and not (change.before and change.after):
        text += f"; the {'later' if change.before else 'earlier'} photo shows it too, though it was not found there"
    return text


def _listed(numbers: list[str]) -> str:
    more = len(numbers) - NAMED_FINDINGS
    return (", ".join(numbers[:NAMED_FINDINGS]) or "none") + (f" and {more:,} more" if more > 0 else "")


def _width(change: Change) -> str | None:
    if change.width_change_mm is not None:
        return f"width {change.width_change_mm:+.2f} ± {change.width_change_uncertainty_mm:.2f} mm"
    if change.width_change_px is not None:
        return f"width {change.width_change_px:+.1f} ± {change.width_change_uncertainty_px:.1f} px"
    return None


def _length(change: Change) -> str | None:
    if not change.length_change_px:
        return None
    size = length(change.length_change_mm and abs(change.length_change_mm), abs(change.length_change_px))
    return f"{size} longer" if change.change == "grown" else f"{size} long"


def _area(change: Change) -> str | None:
    if not change.area_change_px:
        return None
    size = area(abs(change.area_change_mm2)) if change.area_change_mm2 else f"{abs(change.area_change_px):,.0f} px²"
    return f"{size} larger" if change.change == "grown" else size
