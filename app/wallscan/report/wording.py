"""Findings in words and numbers, the same on every picture and page."""

from wallscan.schema.answer import Answer, DefectAnswer, Origin, Region, ScaleSource, Status
from wallscan.vocabulary import TASK_DEFECTS, Defect, Geometry

SHOWN_PER_DEFECT = 12
LIKELY = 0.5  # a condition is named from this probability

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
}


def most_serious(found: DefectAnswer) -> list[Region]:
    """The findings that a picture and a page have room for: the widest cracks, the largest of the rest."""
    return sorted(found.regions, key=lambda region: -(region.max_width_mm or region.max_width_px or 0))[
        :SHOWN_PER_DEFECT
    ]


def summary(answer: Answer) -> str:
    """The photo in a few words. One that does not show the wall is never called sound."""
    if answer.status is Status.UNDETERMINED:
        return f"Undetermined: {problems(answer)}"
    found = [count_of(defect, len(seen.regions)) for defect, seen in answer.defects.items() if seen.present]
    sought_all = all(defect in answer.defects for defect in TASK_DEFECTS)
    text = ", ".join(found) or ("No defects found" if sought_all else f"No {' or '.join(answer.defects)} found")
    if conditions := also_seen(answer):
        text += f"; also seen: {conditions}"
    return text if answer.quality.usable else f"{text} ({problems(answer)})"


def problems(answer: Answer) -> str:
    return "photo " + " and ".join(answer.quality.problems).replace("_", " ")


def also_seen(answer: Answer) -> str:
    return "; ".join(condition.words for condition, chance in (answer.also_seen or {}).items() if chance >= LIKELY)


def count_of(defect: Defect, count: int) -> str:
    return f"{count:,} {defect.traits.counted[count != 1]}"


def origin(region: Region) -> str:
    return ORIGINS.get(region.origin, region.origin)


def length(mm: float | None, px: float | None = None) -> str:
    if mm is None:
        return f"{px or 0:,.0f} px"
    return f"{mm / 1000:,.2f} m" if mm >= 1000 else f"{mm:.{0 if mm >= 20 else 1}f} mm"


def area(mm2: float) -> str:
    if mm2 >= 1e5:
        return f"{mm2 / 1e6:,.2f} m²"
    return f"{mm2 / 100:,.0f} cm²" if mm2 >= 1000 else f"{mm2:.0f} mm²"


def width(crack: Region, kind: str = "max") -> str:
    """The ``max`` or ``mean`` width with its uncertainty, or the bound of a crack too fine to resolve."""
    unit, digits = ("px", 1) if crack.max_width_mm is None else ("mm", 2)
    if bound := getattr(crack, f"width_under_{unit}"):
        return f"under {bound:.{digits}f} {unit}"
    value, doubt = (getattr(crack, f"{kind}_width{part}_{unit}") for part in ("", "_uncertainty"))
    return f"{value:.{digits}f} ± {doubt:.{digits}f} {unit}"


def size(region: Region) -> str:
    if region.centre_lines:
        return f"{length(region.length_mm, region.length_px)} long, {region.direction}"
    if region.extent_px is None:
        return "not measured"
    across = f"{length(region.extent_mm, region.extent_px)} across"
    return across if region.area_mm2 is None else f"{across}, {area(region.area_mm2)}"


def quantity(defect: Defect, found: DefectAnswer) -> str:
    if defect.traits.geometry is Geometry.PLACE:
        return "located, not measured"
    if defect.traits.geometry is Geometry.LINE:
        widest = max(found.regions, key=lambda crack: crack.max_width_mm or crack.max_width_px or 0)
        return f"{length(found.length_mm, found.length_px)} long, greatest width {width(widest)}"
    covered = "" if found.area_mm2 is None else f"{area(found.area_mm2)}, "
    largest = length(found.largest_diameter_mm, found.largest_diameter_px)
    return f"{covered}{found.surface_share or 0:.2%} of the surface, largest diameter {largest}"


def scale(answer: Answer) -> str:
    if answer.scale is None:
        return answer.scale_note or "No scale."
    tilt_deg = answer.scale.tilt_deg or 0  # a slight one is mostly noise
    source = SCALE_SOURCES.get(answer.scale.source, f"from {answer.scale.source}")
    source += f", seen {tilt_deg:.0f}° off square" if tilt_deg >= 10 else ""
    return f"{answer.scale.mm_per_px:.3g} mm per pixel, {source}. {answer.scale_note or ''}".strip()
