"""Findings in words and numbers, the same on every picture and page."""

import datetime
from typing import Literal, NamedTuple

from wallscan.schema.answer import Answer, DefectAnswer, Origin, Region, ScaleSource, Status
from wallscan.vocabulary import TASK_DEFECTS, Defect, Geometry

SHOWN_PER_DEFECT = 12
NOTABLE_UNCERTAINTY = 0.02  # of a scale
LIKELY = 0.5  # a condition is named from this probability
NO_SCALE = "No scale, so sizes are in pixels. Millimetres and most ratings need one."
NOT_MEASURED = "located, not measured"

ORIGINS = {
    Origin.AUTOMATIC: "automatic",
    Origin.PAINTED: "painted",
    Origin.CORRECTED: "corrected",
    Origin.MANUAL: "entered by hand",
}
SCALE_SOURCES = {
    ScaleSource.MM_PER_PX: "as given",
    ScaleSource.POINTS: "from two points",
    ScaleSource.MARKER: "from the marker card",
    ScaleSource.DISTANCE: "from the camera's distance",
    ScaleSource.OVERLAP: "from an overlapping photo",
}


class FindingWords(NamedTuple):
    number: str
    size: str
    width: str
    rating: str
    remark: str  # what a person did to it, or wrote of it


def present(answer: Answer) -> list[tuple[Defect, DefectAnswer]]:
    """The defects that were found, the most serious first."""
    defects = [(defect, found) for defect, found in answer.defects.items() if found.present]
    return sorted(defects, key=lambda each: -answer.severity_of(each[0]))


def finding(region: Region) -> FindingWords:
    by_hand = "" if region.origin is Origin.AUTOMATIC else f"{origin(region).capitalize()}."
    return FindingWords(
        region.number,
        size(region),
        width(region) if region.centre_lines else "",
        region.rating.text if region.rating else "",
        f"{by_hand} {region.note or ''}".strip(),
    )


def facts(answer: Answer) -> list[str]:
    """Sentences on the photo as a whole."""
    photo = answer.photo
    sentences = [
        answer.reference and f"Reference {answer.reference}.",
        photo.taken_at and f"Taken {day(photo.taken_at)}, {photo.taken_at:%H:%M}.",
        photo.gps and f"GPS {photo.gps.latitude:.5f}, {photo.gps.longitude:.5f}.",
        scale(answer),
        answer.smallest_crack_mm and f"Cracks under {answer.smallest_crack_mm:.2g} mm may not show.",
    ]
    return [sentence for sentence in sentences if isinstance(sentence, str)]


def by_seriousness(found: DefectAnswer) -> list[Region]:
    """The widest cracks first, and the largest of the rest."""
    in_mm = found.max_width_mm is not None  # not so where there is no scale, and only some cracks were gauged
    return sorted(found.regions, key=lambda each: (-(each.max_width_mm or 0) * in_mm, -(each.max_width_px or 0)))


def most_serious(found: DefectAnswer) -> list[Region]:
    """The findings that a picture and a page have room for."""
    return by_seriousness(found)[:SHOWN_PER_DEFECT]


def summary(answer: Answer) -> str:
    """The photo in a few words. One that does not show the wall is never called sound."""
    if answer.status is Status.UNDETERMINED:
        return f"Undetermined: {problems(answer)}"
    found = [count_of(defect, len(seen.regions)) for defect, seen in answer.defects.items() if seen.present]
    sought_all = all(defect in answer.defects for defect in TASK_DEFECTS)
    text = ", ".join(found) or ("No defects found" if sought_all else f"No {' or '.join(answer.defects)} found")
    if seen_too := also_seen(answer):
        text += f"; also seen: {seen_too}"
    return text if answer.quality.usable else f"{text} ({problems(answer)})"


def problems(answer: Answer) -> str:
    return "photo " + " and ".join(answer.quality.problems).replace("_", " ")


def conditions(answer: Answer) -> list[str]:
    return [condition.words for condition, chance in (answer.also_seen or {}).items() if chance >= LIKELY]


def also_seen(answer: Answer) -> str:
    return "; ".join(conditions(answer))


def count_of(defect: Defect, count: int) -> str:
    return f"{count:,} {defect.traits.counted[count != 1]}"


def origin(region: Region) -> str:
    return ORIGINS.get(region.origin, region.origin)


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%B %Y}"


def length(mm: float | None, px: float | None = None) -> str:
    if mm is None:
        return f"{px or 0:,.0f} px"
    return f"{mm / 1000:,.2f} m" if mm >= 1000 else f"{mm:.{0 if mm >= 20 else 1}f} mm"


def area(mm2: float) -> str:
    if mm2 >= 1e5:
        return f"{mm2 / 1e6:,.2f} m²"
    return f"{mm2 / 100:,.0f} cm²" if mm2 >= 1000 else f"{mm2:.0f} mm²"


def width(crack: Region, kind: Literal["max", "mean"] = "max") -> str:
    """The width with its uncertainty, or the bound of a crack too fine to resolve."""
    if crack.gauge_width_mm and kind == "max":
        return f"{crack.gauge_width_mm:.2f} mm by gauge"
    if crack.filled:
        return "not measured: filled"
    if kind == "max":
        in_mm = crack.max_width_mm, crack.max_width_uncertainty_mm, crack.width_under_mm
        in_px = crack.max_width_px, crack.max_width_uncertainty_px, crack.width_under_px
    else:
        in_mm = crack.mean_width_mm, crack.mean_width_uncertainty_mm, crack.width_under_mm
        in_px = crack.mean_width_px, crack.mean_width_uncertainty_px, crack.width_under_px
    (value, uncertainty, bound), unit, digits = (in_px, "px", 1) if in_mm[0] is None else (in_mm, "mm", 2)
    return f"under {bound:.{digits}f} {unit}" if bound else f"{value:.{digits}f} ± {uncertainty:.{digits}f} {unit}"


def size(region: Region) -> str:
    if region.centre_lines:
        return length(region.length_mm, region.length_px)
    if region.extent_px is None:
        return NOT_MEASURED
    return _across(region) if region.area_mm2 is None else f"{_across(region)}, {area(region.area_mm2)}"


def quantity(defect: Defect, found: DefectAnswer) -> str:
    """The totals, and the greatest finding in the words of its own row."""
    if defect.traits.geometry is Geometry.PLACE:
        return NOT_MEASURED
    if defect.traits.geometry is Geometry.LINE:
        return f"{length(found.length_mm, found.length_px)} long, greatest width {width(most_serious(found)[0])}"
    covered = "" if found.area_mm2 is None else f"{area(found.area_mm2)}, "
    largest = max(found.regions, key=lambda patch: patch.extent_mm or patch.extent_px or 0)
    return f"{covered}{found.surface_share or 0:.2%} of the surface, largest {_across(largest)}"


def _across(patch: Region) -> str:
    return f"{length(patch.extent_mm, patch.extent_px)} across"


def scale(answer: Answer) -> str:
    if answer.scale is None:
        return NO_SCALE
    tilt_deg = answer.scale.tilt_deg or 0  # a slight one is mostly noise
    source = SCALE_SOURCES.get(answer.scale.source, f"from {answer.scale.source}")
    source += f", seen {tilt_deg:.0f}° off square" if tilt_deg >= 10 else ""
    uncertainty = f" ± {answer.scale.uncertainty:.0%}" if answer.scale.uncertainty >= NOTABLE_UNCERTAINTY else ""
    return f"{answer.scale.mm_per_px:.3g} mm per pixel{uncertainty}, {source}. {answer.scale_note or ''}".strip()
