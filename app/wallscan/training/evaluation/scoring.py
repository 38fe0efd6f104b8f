"""Run models over labelled photos with the code that serves."""

from collections.abc import Sequence

from wallscan.measure.quality import assess_quality
from wallscan.registry import Model
from wallscan.training.datasets.dataset import Sample
from wallscan.training.evaluation.scorecard import MIN_PHOTOS, Scorecard
from wallscan.training.progress import progress


def score(models: Sequence[Model], samples: Sequence[Sample]) -> list[Scorecard]:
    """One scorecard per model. Each photo is decoded once."""
    # A source too small to vote is left out, unless there is no other.
    min_photos = MIN_PHOTOS if len({sample.source for sample in samples}) > 1 else 1
    cards = [Scorecard(model.manifest.tasks, min_photos) for model in models]
    for sample in progress([each for each in samples if any(card.concerns(each) for card in cards)], "Scoring"):
        rgb = sample.rgb()
        usable = sample.label is None or assess_quality(rgb).usable  # only the label depends on it
        for model, card in zip(models, cards, strict=True):
            if card.concerns(sample):
                card.add(sample, model.detector.detect(rgb, list(card.outcomes)), usable)
    return cards
