"""Count each class before a fit, and name those with too few examples."""

from collections import Counter
from collections.abc import Sequence

from wallscan.progress import say
from wallscan.training.datasets.dataset import Dataset
from wallscan.vocabulary import Defect

MIN_TRAIN, MIN_VAL = 5, 1  # photos of a class


def take_census(dataset: Dataset, defects: Sequence[Defect]) -> list[str]:
    """Say the counts, and return the shortfalls that stop the fit. One defect with enough photos will do."""
    samples = dataset.train + dataset.val
    shown = [defect for defect in defects if any(sample.present.get(defect) for sample in samples)]
    shortfalls = {defect: text for defect in shown or defects if (text := _shortfall(dataset, defect))}
    if len(shortfalls) == len(shown or defects):
        return list(shortfalls.values())
    for defect, text in shortfalls.items():
        say(f"{text} Going on, but expect no gain on {defect}.")
    return []


def _shortfall(dataset: Dataset, defect: Defect) -> str | None:
    train, val = (Counter(sample.present.get(defect) for sample in side) for side in (dataset.train, dataset.val))
    say(f"{defect}: {train[True]} with and {train[False]} without in train, {val[True]} and {val[False]} in val.")
    # Outside its mask, a damaged photo shows sound wall too.
    is_outlined = sum(defect in sample.masked for sample in dataset.train) >= MIN_TRAIN
    for present in (True,) if is_outlined else (True, False):
        if train[present] < MIN_TRAIN or val[present] < MIN_VAL:
            return (
                f"Too few photos {'with' if present else 'without'} {defect}: {train[present]} to train on and "
                f"{val[present]} to validate on, where a class needs {MIN_TRAIN} and {MIN_VAL}."
            )
    return None
