"""Lay out an answer for the page, in the words of the reports. The page shows a view, and never reads an answer."""

from pydantic import BaseModel

from wallscan import wording
from wallscan.schema.answer import Answer, Origin, Point, Region, Scale
from wallscan.vocabulary import Defect, Geometry


class Finding(BaseModel):
    id: str
    number: str
    defect: str
    headline: str
    probability: str
    marks: str  # what a person did to it
    note: str | None
    facts: list[tuple[str, str]]
    polygon: list[tuple[int, int]]
    holes: list[list[tuple[int, int]]]
    box_xyxy: tuple[int, int, int, int]
    area_px: int
    max_width_xy: Point | None
    max_width_px: float | None


class Group(BaseModel):
    defect: str
    title: str
    rating: str | None
    total: str


class View(BaseModel):
    summary: str
    troubled: bool
    severity: float
    size: tuple[int, int]
    models: list[str]
    scale: Scale | None
    scale_words: str
    warnings: list[str]
    notes: list[str]
    groups: list[Group]  # the most serious first, as are the findings of each
    findings: list[Finding]
    unjudged: list[list[Point]]  # marker cards and excluded areas
    unmatched: list[int]  # steps of the review


def view_of(answer: Answer) -> View:
    present = [defect for defect, _ in wording.present(answer)]
    models = ", ".join(f"{model.name} {model.version}" for model in answer.models)
    return View(
        summary=wording.summary(answer),
        troubled=not answer.quality.usable,
        severity=answer.severity,
        size=(answer.photo.width, answer.photo.height),
        models=[f"{model.name}:{model.version}" for model in answer.models],
        scale=answer.scale,
        scale_words=wording.scale(answer),
        warnings=[
            text for text in (answer.quality.advice, answer.cards and not answer.scale and answer.scale_note) if text
        ],
        notes=[*wording.facts(answer), f"Judged by {models}. Ratings are indicative."],
        groups=[_group(answer, defect) for defect in present],
        findings=[
            _finding(defect, region) for defect in present for region in wording.by_seriousness(answer.defects[defect])
        ],
        unjudged=[*(answer.cards or []), *(answer.review.excluded if answer.review else [])],
        unmatched=answer.review.unmatched if answer.review else [],
    )


def _group(answer: Answer, defect: Defect) -> Group:
    found = answer.defects[defect]
    rated = f" {found.rating.scale}: {found.rating.basis}." if found.rating else ""
    return Group(
        defect=defect,
        title=defect.traits.title,
        rating=found.rating.text if found.rating else None,
        total=f"In all: {wording.quantity(defect, found)}.{rated}",
    )


def _finding(defect: Defect, region: Region) -> Finding:
    words, facts = wording.finding(region), {}
    if defect.traits.geometry is Geometry.LINE:
        facts = {"Mean width": wording.width(region, "mean"), "Direction": region.direction or ""}
    if region.rating:
        facts["Rating"] = f"{words.rating} ({region.rating.scale})"
    worded = {
        "defect": defect,
        "headline": f"width {words.width}, {words.size} long" if words.width else words.size,
        "probability": "" if region.origin is Origin.MANUAL else f"{region.probability:.0%}",
        "marks": words.remark,
        "facts": [(name, text) for name, text in facts.items() if text],
    }
    return Finding.model_validate(dict(region) | {"holes": region.holes or []} | worded)
