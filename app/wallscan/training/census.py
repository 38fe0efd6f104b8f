"""Count each class before a fit, and name those with too few examples."""

from collections.abc import Sequence

from wallscan.training.dataset import Dataset, Sample
from wallscan.training.methods import Method
from wallscan.training.progress import say
from wallscan.vocabulary import Defect

MIN_TRAIN, MIN_VAL = 5, 1  # photos of a class


def take_census(dataset: Dataset, method: Method) -> list[str]:
    """Say the counts, and return the shortfalls that stop the fit."""
    shortfalls, labelled = {}, []
    for defect in method.defects:
        train, val = (_count(side, defect, method.needs_masks) for side in (dataset.train, dataset.val))
        if any(train + val):
            labelled.append(defect)
            say(f"{defect}: {train[0]} photos with and {train[1]} without in train; {val[0]} and {val[1]} in val.")
        # Outside its mask, a damaged photo shows sound wall too.
        shows_sound_wall = any(defect in sample.masked for sample in dataset.train)
        kinds = [f"{defect} outlined" if method.needs_masks else f"{defect}", f"no {defect}"][: 2 - shows_sound_wall]
        for kind, to_train, to_validate in zip(kinds, train, val, strict=False):
            if to_train < MIN_TRAIN or to_validate < MIN_VAL:
                shortfalls[defect] = (
                    f"Too few photos with {kind}: {to_train} to train on and {to_validate} to validate on. "
                    f"A class needs {MIN_TRAIN} and {MIN_VAL}, and near-duplicates stay on one side."
                )
                break
    if method.needs_every_defect or len(shortfalls) == len(method.defects):
        relevant = method.defects if method.needs_every_defect or not labelled else labelled
        return [shortfalls[defect] for defect in relevant if defect in shortfalls]
    for defect in labelled:
        if defect in shortfalls:
            say(f"{shortfalls[defect]} Going on, but expect no gain on {defect}.")
    return []


def _count(samples: Sequence[Sample], defect: Defect, masked_only: bool) -> tuple[int, int]:
    known = [each for each in samples if defect in each.present]
    damaged = sum(each.present[defect] and (defect in each.masked or not masked_only) for each in known)
    return damaged, sum(not each.present[defect] for each in known)
