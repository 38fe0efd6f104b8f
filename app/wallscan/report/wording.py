"""Findings in words and numbers, the same on every picture and page."""

from collections.abc import Iterator

from wallscan.schema.answer import Answer, DefectAnswer, Region
from wallscan.vocabulary import Defect

SHOWN_PER_DEFECT = 12


def numbered(answer: Answer) -> Iterator[tuple[str, Defect, Region]]:
    """Each finding with its number in this photo: C1 is the largest crack, S1 the largest spall."""
    for defect, found in answer.defects.items():
        for index, region in enumerate(found.regions):
            yield finding_number(defect, index), defect, region


def finding_number(defect: Defect, index: int) -> str:
    return f"{defect[0].upper()}{index + 1}"


def most_serious(found: DefectAnswer) -> list[tuple[int, Region]]:
    """The findings that a picture and a page have room for, by index: the widest cracks, the largest of the rest."""
    widths = [region.max_width_mm or region.max_width_px or 0 for region in found.regions]
    return sorted(enumerate(found.regions), key=lambda entry: -widths[entry[0]])[:SHOWN_PER_DEFECT]


def verdict(answer: Answer) -> str:
    """A photo that does not show the wall is never called sound."""
    found = [count_of(defect, len(seen.regions)) for defect, seen in answer.defects.items() if seen.present]
    problems = " and ".join(answer.quality.problems).replace("_", " ")
    if found:
        return ", ".join(found) + (f" (photo {problems})" if problems else "")
    if not answer.quality.usable:
        return f"Undetermined: photo {problems}"
    return "No defects found" if len(answer.defects) == len(Defect) else f"No {' or '.join(answer.defects)} found"


def count_of(defect: Defect, count: int) -> str:
    if defect is Defect.EFFLORESCENCE:
        return f"{count:,} {'patch' if count == 1 else 'patches'} of efflorescence"
    return f"{count:,} {defect}{'' if count == 1 else 's'}"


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
    across = f"{length(region.extent_mm, region.extent_px)} across"
    return across if region.area_mm2 is None else f"{across}, {area(region.area_mm2)}"


def quantity(defect: Defect, found: DefectAnswer) -> str:
    if defect is Defect.CRACK:
        widest = max(found.regions, key=lambda crack: crack.max_width_mm or crack.max_width_px or 0)
        return f"{length(found.length_mm, found.length_px)} long, greatest width {width(widest)}"
    covered = "" if found.area_mm2 is None else f"{area(found.area_mm2)}, "
    largest = length(found.largest_diameter_mm, found.largest_diameter_px)
    return f"{covered}{found.surface_share or 0:.2%} of the surface, largest diameter {largest}"


def scale(answer: Answer) -> str:
    if answer.scale is None:
        return answer.scale_note or "No scale."
    tilt_deg = answer.scale.tilt_deg or 0  # a slight one is mostly noise
    source = {
        "mm_per_px": "as given",
        "points": "from two points",
        "marker": "from the marker card" + (f", seen {tilt_deg:.0f}° off square" if tilt_deg >= 10 else ""),
    }[answer.scale.source]
    return f"{answer.scale.mm_per_px:.3g} mm per pixel, {source}. {answer.scale_note or ''}".strip()
