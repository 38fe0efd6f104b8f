"""What the three trainers share: choosing photos, reading them in parallel, and calibrating on them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TypeVar

import numpy as np
from joblib import Memory, Parallel, delayed

from wallscan.arrays import Array
from wallscan.errors import BadDatasetError
from wallscan.learners.calibration import FOLDS, calibrate
from wallscan.learners.frozen import Calibration
from wallscan.progress import progress
from wallscan.training.datasets.dataset import Sample
from wallscan.training.fitting.fitted import Job
from wallscan.vocabulary import Defect

Result = TypeVar("Result")
Learner = TypeVar("Learner")

MIN_EXAMPLES = 6  # of a class: two for each calibration fold
MIN_PHOTOS = 5  # with and without the defect, to calibrate a photo's probability
MIN_VOTING_PHOTOS = 20  # a source with fewer has less than a full say


def choose_photos(samples: Sequence[Sample], defects: Collection[Defect], most: int, seed: int) -> list[Sample]:
    """Up to ``most`` photos of each source and kind. Fewer sources give more each, so a user's photos all count."""
    kinds = defaultdict(list)
    for index in np.random.default_rng(seed).permutation(len(samples)):
        sample = samples[index]
        if any(defect in sample.present for defect in defects):
            kinds[sample.source, *(sample.present.get(defect) for defect in defects)].append(sample)
    most = max(most, 10 * most // max(len(kinds), 1))
    return [sample for kind in kinds.values() for sample in kind[:most]]


def resumable(job: Job, step: str, work: Callable[[], Result]) -> Result:
    """Do the work, unless an interrupted run in this workspace already did."""
    result: Result = Memory(job.workspace, verbose=0).cache(_run, ignore=["work"])((job.method, job.seed, step), work)
    return result


def _run(key: Hashable, work: Callable[[], Result]) -> Result:
    return work()


def each_photo(work: Callable[[Sample, int], Result], samples: Sequence[Sample], job: Job, doing: str) -> list[Result]:
    """``work(sample, seed)`` for each photo, in order."""
    seeds = np.random.SeedSequence(job.seed).generate_state(len(samples)).tolist()
    calls = (delayed(work)(sample, seed) for sample, seed in zip(progress(samples, doing), seeds, strict=True))
    return resumable(job, doing, lambda: list(Parallel(job.threads, prefer="threads")(calls)))


def photo_folds(samples: Sequence[Sample]) -> Array:
    """A fold per photo. A group stays in one fold, and each kind of photo is spread over all of them."""
    ordered = sorted(samples, key=lambda sample: (sample.source, sorted(sample.present.items()), sample.label or ""))
    folds = {group: number % FOLDS for number, group in enumerate(dict.fromkeys(sample.group for sample in ordered))}
    return np.array([folds[sample.group] for sample in samples])


def fold_learners(fit: Callable[[Array], Learner], classes: Array, folds: Array, whole: Learner) -> list[Learner]:
    """For each fold, a learner fitted on the rows outside it; ``whole`` if those lack a class."""
    outside = [np.flatnonzero(folds != fold) for fold in range(FOLDS)]
    return [fit(rows) if set(classes[rows]) == set(classes) else whole for rows in outside]


def balanced_rows(classes: Array, sources: Array, most: int, seed: int) -> Array:
    """Row numbers: up to ``most`` per class, with a large source's share cut to the root of its size."""
    random = np.random.default_rng(seed)
    chosen = []
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        _, source, sizes = np.unique(sources[rows], return_inverse=True, return_counts=True)
        chance = sizes[source] ** -0.5
        chosen.append(random.choice(rows, min(most, len(rows)), replace=False, p=chance / chance.sum()))
    return np.concatenate(chosen)


def require_examples(found: int, what: str) -> None:
    if found < MIN_EXAMPLES:
        raise BadDatasetError(
            f"The photos give {found} examples of {what}; this method needs {MIN_EXAMPLES}. Label more."
        )


def calibrate_presence(samples: Sequence[Sample], summaries: Sequence[Array], defect: Defect) -> Calibration:
    """From a photo's summary to the chance of the defect. Both answers weigh the same, and so do the sources.

    Without photos of both kinds, the summary's first entry, which is a logit, is used as it stands.
    """
    judged = [index for index, sample in enumerate(samples) if defect in sample.present]
    kinds = [(samples[index].source, samples[index].present[defect]) for index in judged]
    present = np.array([found for _, found in kinds], np.intp)
    if np.bincount(present, minlength=2).min() < MIN_PHOTOS:
        return Calibration(np.eye(len(summaries[0]), 1), np.zeros(1))
    sizes = Counter(kinds)
    weights = np.array([1 / max(sizes[kind], MIN_VOTING_PHOTOS) for kind in kinds])
    weights *= len(kinds) / (2 * np.bincount(present, weights))[present]
    return calibrate(np.array(summaries)[judged], present, weights)
