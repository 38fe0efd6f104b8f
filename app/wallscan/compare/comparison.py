"""From two inspected photos to their comparison."""

from typing import Any, get_args

import numpy as np

from wallscan.align import Alignment, align
from wallscan.compare.areas import compare_areas
from wallscan.compare.cracks import compare_cracks
from wallscan.compare.groups import Findings, Groups, Outcome, group_findings
from wallscan.compare.pair import Pair, Visit
from wallscan.measure.plane import WallPlane
from wallscan.measure.rescale import carry_scale, centre_of
from wallscan.measure.sizes import plain
from wallscan.schema.comparison import Change, ChangeKind, Comparison
from wallscan.vocabulary import Defect, Geometry

MIN_OVERLAP = 0.25  # of either photo; a close-up may show little of a wide view
# Beyond these, a hairline that one photo shows can vanish from the other. The blur is in the coarser photo's pixels.
MAX_ZOOM, MAX_BLUR_PX = 3, 2.4
PIXEL_FIELDS = ("width_change_px", "width_change_uncertainty_px", "length_change_px", "area_change_px")
MILLIMETRE_FIELDS = ("width_change_mm", "width_change_uncertainty_mm", "length_change_mm", "area_change_mm2")


def compare_visits(before: Visit, after: Visit) -> Comparison:
    comparison = Comparison(aligned=False, verdict="cannot_tell", changes=[], before=before.answer, after=after.answer)
    alignment = align(before.features, after.features)
    if not isinstance(alignment, Alignment):
        comparison.reason = _unusable(before, after) or alignment.reason
        return comparison
    comparison.aligned, comparison.homography = True, alignment.homography.tolist()
    comparison.overlap = round(alignment.overlap[0], 3)
    pair = Pair(before, after, alignment.homography)
    comparison.reason = _unusable(before, after) or _too_unlike(pair, alignment)
    for defect, found in before.answer.defects.items():
        if defect in after.answer.defects and (found.regions or after.answer.defects[defect].regions):
            comparison.changes += _changes(pair, defect, comparison.reason)
    comparison.changes.sort(key=lambda change: get_args(ChangeKind).index(change.change))
    kinds = {change.change for change in comparison.changes}
    if kinds == {"cannot_tell"} and not comparison.reason:
        comparison.reason = "No finding could be compared. Take the later photo from where the earlier one was taken."
    if not comparison.reason:
        comparison.verdict = "grown" if kinds & {"new", "grown"} else "unchanged"
    return comparison


def scale_later_visit(comparison: Comparison) -> None:
    """Give the later inspection the scale of the earlier, unless it has its own."""
    before, after = comparison.before, comparison.after
    if before.scale and comparison.homography and not after.scale:
        plane = WallPlane.of(before.scale)
        to_mm, source_mm = plane.homography @ np.linalg.inv(comparison.homography), plane.to_mm(centre_of(before.photo))
        comparison.after = carry_scale(after, to_mm, "the earlier photo", before.scale, source_mm)


def _unusable(before: Visit, after: Visit) -> str | None:
    for name, quality in (("earlier", before.answer.quality), ("later", after.answer.quality)):
        if not quality.usable:
            return f"The {name} photo does not show the wall well enough. {quality.advice}"
    return None


def _too_unlike(pair: Pair, alignment: Alignment) -> str | None:
    if max(alignment.overlap) < MIN_OVERLAP:
        return (
            f"The photos share only {max(alignment.overlap):.0%} of their view. Frame the later one like the earlier."
        )
    if (zoom := max(pair.zoom, 1 / pair.zoom)) > MAX_ZOOM:
        coarser = "later" if pair.zoom < 1 else "earlier"
        return f"The {coarser} photo's pixels are {zoom:.1f} times as coarse. Take both from about the same distance."
    if abs(pair.blur_px) > MAX_BLUR_PX * pair.pixel_px:
        return f"The {'later' if pair.blur_px > 0 else 'earlier'} photo is much more blurred than the other."
    return None


def _changes(pair: Pair, defect: Defect, hindrance: str | None) -> list[Change]:
    groups = group_findings(pair, defect)
    if hindrance:
        outcomes = [Outcome("cannot_tell", hindrance)] * groups.count
    else:
        outcomes = (compare_cracks if defect.traits.geometry is Geometry.LINE else compare_areas)(pair, groups)
    numbers = zip(_numbers(groups, groups.before), _numbers(groups, groups.after), strict=True)
    return [
        Change(defect=defect, change=outcome.change, before=before, after=after, **_details(pair, defect, outcome))
        for outcome, (before, after) in zip(outcomes, numbers, strict=True)
    ]


def _numbers(groups: Groups, findings: Findings) -> list[list[str]]:
    numbers: list[list[str]] = [[] for _ in range(groups.count)]
    for region, group in zip(findings.regions, findings.groups, strict=True):
        numbers[group].append(region.number)
    return numbers


def _details(pair: Pair, defect: Defect, outcome: Outcome) -> dict[str, Any]:
    if outcome.place is None:
        return {"reason": outcome.reason}
    place = outcome.place[None]
    area_px = None if defect.traits.geometry is Geometry.PLACE else outcome.area_px
    in_px = np.array([outcome.width_px, outcome.width_uncertainty_px, outcome.length_px, area_px], float)
    in_mm = in_px * np.nan
    if scale := pair.before.answer.scale:
        plane, along = WallPlane.of(scale), np.array([outcome.along])
        across = plane.mm_across(place, along)
        in_mm = in_px * np.hstack([across, across, plane.mm_along(place, along), plane.mm2_per_px(place)])
    sizes = zip((*PIXEL_FIELDS, *MILLIMETRE_FIELDS), plain(np.append(in_px.round(2), in_mm)), strict=True)
    return {**dict(sizes), "after_xy": pair.to_after(place)[0].round(1).tolist()}
