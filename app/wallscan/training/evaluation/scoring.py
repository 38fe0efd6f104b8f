"""Run models over labelled photos with the code that serves."""

from collections.abc import Sequence

from wallscan.inspector import examine
from wallscan.photo import Photo
from wallscan.progress import progress
from wallscan.registry import Model
from wallscan.schema.options import Options
from wallscan.training.datasets.dataset import Sample
from wallscan.training.evaluation.scorecard import MIN_PHOTOS, Scorecard
from wallscan.vocabulary import Condition


def score(models: Sequence[Model], samples: Sequence[Sample]) -> list[Scorecard]:
    """One scorecard per model. Each photo is decoded once."""
    # A source too small to vote is left out, unless there is no other.
    min_photos = MIN_PHOTOS if len({sample.source for sample in samples}) > 1 else 1
    cards = [Scorecard(model.manifest.defects, min_photos) for model in models]
    for sample in progress([each for each in samples if any(_is_scored(each, card) for card in cards)], "Scoring"):
        photo = Photo(sample.rgb(), sha256="")
        for model, card in zip(models, cards, strict=True):
            if _is_scored(sample, card):
                answer, (evidence,) = examine(photo, dict.fromkeys(card.defects, model), Options(marker=False))
                card.add(sample, evidence, answer.quality.usable)
    return cards


def _is_scored(sample: Sample, card: Scorecard) -> bool:
    """Only its answer tells whether a model judges the conditions."""
    return card.concerns(sample) or not sample.present.keys().isdisjoint(Condition)
