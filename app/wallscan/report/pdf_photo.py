"""What the PDF says and shows of one photo."""

import math
from typing import Any

import numpy as np

from wallscan.arrays import RgbImage
from wallscan.measure.plane import WallPlane
from wallscan.report import wording
from wallscan.report.entry import Entry
from wallscan.report.overlay import draw_close_up, draw_overlay, halved_to_fit
from wallscan.report.pictures import Pictures
from wallscan.schema.answer import Answer, DefectAnswer, Origin, Region, Scale, Status
from wallscan.vocabulary import Defect, Geometry, RatedBy

PICTURE_SIDE_PX, THUMBNAIL_SIDE_PX = 2200, 640
PRINTED_PX = 520  # makes the numbers on a picture of half the page's width about 6 points high
MAX_CHARACTERS = 500  # of a name or a reason
CLOSE_UPS = 3
CLOSE_UP_ZOOM = 3  # a close-up that enlarges less than this adds nothing to the picture


def describe_photo(entry: Entry, pictures: Pictures) -> dict[str, Any]:
    content: dict[str, Any] = {
        "name": entry.name,
        "title": entry.name.removeprefix(f"{entry.element}/")[-MAX_CHARACTERS:],
        "element": entry.element,
        "problem": (entry.problem or "")[:MAX_CHARACTERS],
    }
    if (answer := entry.answer) is None:
        return content
    present = {defect: found for defect, found in answer.defects.items() if found.present}
    content |= {
        "status": answer.status,
        "summary": wording.summary(answer),
        "also_seen": wording.conditions(answer),
        "checked": entry.checked,
        "notes": entry.notes,
        "remarks": " ".join(filter(None, (entry.notes, *_corrections(answer)))),
        "ratings": [f"{defect.traits.title}: {found.rating.text}" for defect, found in present.items() if found.rating],
    }
    if entry.rgb is None:
        return content
    if answer.status is not Status.DEFECTS:
        return content | {"picture": pictures.keep(halved_to_fit(entry.rgb, THUMBNAIL_SIDE_PX))}
    return content | {
        "picture": pictures.keep(draw_overlay(entry.rgb, answer, PICTURE_SIDE_PX, PRINTED_PX)),
        "aspect": answer.photo.width / answer.photo.height,
        "facts": " ".join([*_facts(answer), *_corrections(answer)]),
        "defects": describe_defects(answer),
        "close_ups": _close_ups(entry.rgb, answer.scale, present, pictures),
    }


def describe_defects(answer: Answer) -> list[dict[str, Any]]:
    return [_defect(defect, found) for defect, found in _worst_first(answer.defects) if found.present]


def _worst_first(present: dict[Defect, DefectAnswer]) -> list[tuple[Defect, DefectAnswer]]:
    return sorted(present.items(), key=lambda pair: -pair[0].traits.rank.low)


def _facts(answer: Answer) -> list[str]:
    photo = answer.photo
    facts = [
        answer.reference and f"Reference {answer.reference}.",
        photo.taken_at and f"Taken {photo.taken_at.day} {photo.taken_at:%B %Y, %H:%M}.",
        photo.gps and f"GPS {photo.gps.latitude:.5f}, {photo.gps.longitude:.5f}.",
        wording.scale(answer) if answer.scale else "No scale: sizes are in pixels, and are not rated.",
        answer.smallest_crack_mm and f"Cracks under {answer.smallest_crack_mm:.2g} mm may not show.",
        answer.quality.advice,
    ]
    return [fact for fact in facts if isinstance(fact, str)]


def _corrections(answer: Answer) -> list[str]:
    """What a review did that the findings themselves do not show."""
    if (review := answer.review) is None:
        return []
    counts = {
        "Findings rejected": len(review.rejected),
        "Areas excluded": len(review.excluded),
        "Corrections that fit no finding": len(review.unmatched),
    }
    return [f"{words}: {count:,}." for words, count in counts.items() if count]


def _defect(defect: Defect, found: DefectAnswer) -> dict[str, Any]:
    """Rows go to the findings whose own size decides a rating, and to every one that a person touched."""
    tagged = wording.most_serious(found) if defect.traits.rated_by in (RatedBy.WIDTH, RatedBy.EXTENT) else []
    touched = [each for each in found.regions if each.note or each.origin in (Origin.CORRECTED, Origin.MANUAL)]
    listed = list({finding.number: finding for finding in tagged + touched}.values())
    painted = any(finding.origin is Origin.PAINTED for finding in found.regions)
    return {
        "defect": defect,
        "count": wording.count_of(defect, len(found.regions)) + (" (painted)" if painted else ""),
        "quantity": wording.quantity(defect, found) if len(found.regions) > 1 or not listed else "",
        "rating": found.rating and found.rating.model_dump(),
        "rated_by_row": bool(tagged),
        "findings": [_finding(finding) for finding in listed],
        "unlisted": len(found.regions) - len(listed) if tagged else 0,
    }


def _finding(finding: Region) -> dict[str, Any]:
    origin = "" if finding.origin is Origin.AUTOMATIC else f"{wording.origin(finding).capitalize()}."
    return {
        "number": finding.number,
        "size": wording.length(finding.length_mm, finding.length_px) if finding.centre_lines else wording.size(finding),
        "width": wording.width(finding) if finding.centre_lines else "",
        "rating": finding.rating.text if finding.rating else "",
        "remark": f"{origin} {finding.note or ''}".strip(),
    }


def _close_ups(
    rgb: RgbImage, scale: Scale | None, present: dict[Defect, DefectAnswer], pictures: Pictures
) -> list[dict[str, str]]:
    """The most serious finding of each defect, then the second, and so on."""
    ranked = [
        (place, defect, finding)
        for defect, found in _worst_first(present)
        if defect.traits.geometry is not Geometry.VOID
        for place, finding in enumerate(wording.most_serious(found)[:CLOSE_UPS])
    ]
    close_ups = []
    for _, defect, finding in sorted(ranked, key=lambda entry: entry[0])[:CLOSE_UPS]:
        picture, side_px = draw_close_up(rgb, defect, finding)
        if side_px * CLOSE_UP_ZOOM <= max(rgb.shape):
            place = np.array(finding.max_width_xy or finding.polygon[0])
            view = wording.length(
                side_px * math.sqrt(WallPlane.of(scale).mm2_per_px(place)) if scale else None, side_px
            )
            close_ups.append({"number": finding.number, "picture": pictures.keep(picture), "view": view})
    return close_ups
