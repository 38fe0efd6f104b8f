"""What the PDF says and shows of one photo."""

import math
from typing import Any

import numpy as np

from wallscan import wording
from wallscan.arrays import RgbImage
from wallscan.measure.plane import WallPlane
from wallscan.overlay.drawing import draw_close_up, draw_overlay, halved_to_fit
from wallscan.report.typeset import Pictures
from wallscan.schema.answer import Answer, DefectAnswer, Origin, Status
from wallscan.site import ResolvedPhoto
from wallscan.vocabulary import Defect, Geometry, RatedBy

PICTURE_SIDE_PX, THUMBNAIL_SIDE_PX = 2200, 640
PRINTED_PX = 520  # makes the numbers on a picture of half the page's width about 6 points high
MAX_CHARACTERS = 500  # of a name or a reason
CLOSE_UPS = 3
CLOSE_UP_ZOOM = 3  # a close-up that enlarges less than this adds nothing to the picture


def describe_photo(photo: ResolvedPhoto) -> dict[str, Any]:
    content: dict[str, Any] = {
        "name": photo.file,
        "title": photo.file.removeprefix(f"{photo.element}/")[-MAX_CHARACTERS:],
        "element": photo.element,
        "problem": (photo.problem or "")[:MAX_CHARACTERS],
    }
    if (answer := photo.answer) is None:
        return content
    return content | {
        "status": answer.status,
        "summary": wording.summary(answer),
        "also_seen": wording.conditions(answer),
        "checked": photo.checked,
        "notes": photo.notes,
        "remarks": " ".join(filter(None, (photo.notes, *_corrections(answer)))),
        "ratings": [
            f"{defect.traits.title}: {found.rating.text}" for defect, found in wording.present(answer) if found.rating
        ],
    }


def show_photo(photo: ResolvedPhoto, pictures: Pictures) -> dict[str, Any]:
    """What is added to the description of a photo that is shown; nothing if its pixels are not at hand."""
    if (answer := photo.answer) is None or (rgb := photo.pixels()) is None:
        return {}
    if answer.status is not Status.DEFECTS:
        return {"picture": pictures.keep(halved_to_fit(rgb, THUMBNAIL_SIDE_PX))}
    return {
        "picture": pictures.keep(draw_overlay(rgb, answer, PICTURE_SIDE_PX, PRINTED_PX)),
        "aspect": answer.photo.width / answer.photo.height,
        "facts": " ".join([*wording.facts(answer), *filter(None, [answer.quality.advice]), *_corrections(answer)]),
        "defects": describe_defects(answer),
        "close_ups": _close_ups(rgb, answer, pictures),
    }


def describe_defects(answer: Answer) -> list[dict[str, Any]]:
    return [_defect(defect, found) for defect, found in wording.present(answer)]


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
        "findings": [wording.finding(finding)._asdict() for finding in listed],
        "unlisted": len(found.regions) - len(listed) if tagged else 0,
    }


def _close_ups(rgb: RgbImage, answer: Answer, pictures: Pictures) -> list[dict[str, str]]:
    """The most serious finding of each defect, then the second, and so on."""
    ranked = [
        (place, defect, finding)
        for defect, found in wording.present(answer)
        if defect.traits.geometry is not Geometry.VOID
        for place, finding in enumerate(wording.most_serious(found)[:CLOSE_UPS])
    ]
    close_ups, scale = [], answer.scale
    for _, defect, finding in sorted(ranked, key=lambda each: each[0])[:CLOSE_UPS]:
        picture, side_px = draw_close_up(rgb, defect, finding)
        if side_px * CLOSE_UP_ZOOM <= max(rgb.shape):
            place = np.array(finding.max_width_xy or finding.polygon[0])
            view = wording.length(
                side_px * math.sqrt(WallPlane.of(scale).mm2_per_px(place)) if scale else None, side_px
            )
            close_ups.append({"number": finding.number, "picture": pictures.keep(picture), "view": view})
    return close_ups
