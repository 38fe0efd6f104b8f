"""What the PDF says of how its findings came about: models, reviews, rating scales, and what was not looked for."""

import datetime
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from wallscan import wording
from wallscan.measure.ratings import CRACK_SCALES, SPALL_SCALE, VOID_SCALES, RatingScale
from wallscan.schema.answer import Answer, Origin, Status
from wallscan.vocabulary import Condition, Defect, RatedBy


def _key(scale: RatingScale, measure: str, unit: str) -> str:
    classes = (f"{name} up to {limit:g}{unit}" for name, limit in zip(scale.classes, scale.limits, strict=False))
    return f"{measure} ({scale.name}): {', '.join(classes)}, then {scale.classes[-1]}."


RATING_KEYS = {
    **{(RatedBy.WIDTH, scale.name): _key(scale, "Crack width", " mm") for scale in CRACK_SCALES.values()},
    (RatedBy.EXTENT, SPALL_SCALE.name): _key(SPALL_SCALE, "Size across a spall", " mm"),
    **{
        (RatedBy.VOID_SHARE, scale.by_share.name): _key(scale.by_share, "Bugholes' share of the surface", "%")
        for scale in VOID_SCALES.values()
    },
}


@dataclass
class Method:
    models: set[str] = field(default_factory=set)
    rating_scales: set[tuple[RatedBy, str]] = field(default_factory=set)
    sought: Counter[Defect | Condition] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    days: set[datetime.date] = field(default_factory=set)

    def add(self, answer: Answer) -> None:
        self.models |= {f"{model.name} {model.version}" for model in answer.models}
        self.rating_scales |= {
            (defect.traits.rated_by, found.rating.scale) for defect, found in answer.defects.items() if found.rating
        }
        self.sought.update([*answer.defects, *(answer.also_seen or ())])
        self.counts.update(answers=1, unscaled=answer.scale is None and answer.status is not Status.UNDETERMINED)
        if review := answer.review:
            self.counts.update(checked=review.checked, rejected=len(review.rejected), excluded=len(review.excluded))
        if answer.photo.taken_at:
            self.days.add(answer.photo.taken_at.date())

    def describe(self, origins: Counter[Origin]) -> dict[str, Any]:
        words = {defect: defect.traits.title.lower() for defect in Defect} | {each: each.words for each in Condition}
        everywhere = {term for term, photos in self.sought.items() if photos == self.counts["answers"]}
        return {
            "models": sorted(self.models),
            "rating_scales": sorted({name for _, name in self.rating_scales}),
            "rating_keys": [key for scale, key in RATING_KEYS.items() if scale in self.rating_scales],
            "sought": [words[term] for term in words if term in everywhere],
            "not_sought": [words[term] for term in words if term not in everywhere],
            "origins": origins_in_words(origins),
            **{count: int(self.counts[count]) for count in ("checked", "rejected", "excluded", "unscaled")},
        }


def origins_in_words(origins: Counter[Origin]) -> str:
    return ", ".join(f"{count:,} {wording.ORIGINS.get(origin, origin)}" for origin, count in origins.most_common())
