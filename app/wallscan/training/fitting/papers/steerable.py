"""Train ``steerable-lssvm`` and ``steerable-svm``."""

from itertools import product

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import balanced_accuracy_score

from wallscan.arrays import Array
from wallscan.detectors.steerable import DEFECTS, LABELS, WindowClassifier, summarise
from wallscan.learners.calibration import held_out_scores
from wallscan.learners.frozen import Scaling
from wallscan.learners.svm import LSSVM, SVM, OneVersusOne, majority
from wallscan.learners.weights import pack
from wallscan.progress import say
from wallscan.schema.manifest import Manifest
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.papers import photos
from wallscan.training.fitting.papers.patches import labelled_patches, turned
from wallscan.vocabulary import Label, Task

LEARNERS = {"steerable-lssvm": LSSVM, "steerable-svm": SVM}
R = 2.0  # the paper's best
PENALTIES = (0.5, 2.0, 8.0)
GAMMAS = (0.008, 0.025, 0.08)
PHOTOS_PER_KIND = 110
PATCHES_PER_CLASS = 900
SEARCH_PATCHES_PER_CLASS = 300

SUMMARY = """\
Cracks and spalls by the method of Hoang (2018): a median filter, a steerable filter, four projection integrals \
and one-versus-one {learner} machines on 200 x 200 windows at up to four scales. A 200 x 200 photo gets the \
paper's single-patch answer.

It sees only how dark lines and roughness are spread over a window, so it takes joints, cables, frames and graffiti \
for cracks, and any rough surface for a spall. Its masks show where the filter responds; do not read widths from them.
"""


def grid_search(learner: type[OneVersusOne], rows: Array, classes: Array, groups: Array | None = None) -> OneVersusOne:
    """The unfitted learner whose pairwise votes have the best mean recall on held-out folds."""
    candidates = [learner(penalty, gamma) for penalty, gamma in product(PENALTIES, GAMMAS)]
    recalls = Parallel()(delayed(_held_out_recall)(candidate, rows, classes, groups) for candidate in candidates)
    return candidates[int(np.argmax(recalls))]


def _held_out_recall(learner: OneVersusOne, rows: Array, classes: Array, groups: Array | None) -> float:
    decisions = held_out_scores(
        lambda fit, held: learner.machine(rows[fit], classes[fit]).decisions(rows[held]), classes, groups
    )
    return float(balanced_accuracy_score(classes, majority(decisions, classes.max() + 1)))


def fit(dataset: Dataset, job: Job) -> Fitted:
    samples = photos.choose_photos(dataset.train, DEFECTS, PHOTOS_PER_KIND, job.seed)
    cut = photos.each_photo(lambda sample, seed: labelled_patches(sample, seed, R), samples, job, "Cutting patches")
    found = np.bincount([patch.label for patches in cut for patch in patches], minlength=len(LABELS))
    photos.require_examples(found[-1], "intact wall")
    photos.require_examples(max(found[:3].sum(), found[3]), "a crack or of a spall")

    owned = [(owner, turn) for owner, patches in enumerate(cut) for patch in patches for turn in turned(patch)]
    owners, features = np.array([owner for owner, _ in owned]), np.array([patch.features for _, patch in owned])
    shown, classes = np.unique([patch.label for _, patch in owned], return_inverse=True)
    labels: list[Label] = [LABELS[index] for index in shown]
    if missing := [label for label in LABELS if label not in labels]:
        say(f"No photo shows {', '.join(missing)}; the model will never answer that.")
    photo_folds = photos.photo_folds(samples)
    folds, sources = photo_folds[owners], np.array([sample.source for sample in samples])[owners]
    scaling = Scaling.of(features)
    rows = scaling.apply(features)

    def balanced(among: Array, most: int) -> Array:
        # Intact wall is the most varied class, and one against three of cracks, so it is drawn as two classes.
        kinds = np.where((classes[among] == classes.max()) & (among % 2 == 1), -1, classes[among])
        most = min(most, 2 * int(np.median(np.unique(kinds, return_counts=True)[1])))
        return among[photos.balanced_rows(kinds, sources[among], most, job.seed)]

    say("Searching for the penalty and the kernel width.")
    trial = balanced(np.arange(len(rows)), SEARCH_PATCHES_PER_CLASS)
    learner = photos.resumable(
        job, "search", lambda: grid_search(LEARNERS[job.method], rows[trial], classes[trial], folds[trial])
    )

    def fit_windows(among: Array) -> WindowClassifier:
        used = balanced(among, PATCHES_PER_CLASS)
        learner.fit(
            rows[used],
            classes[used],
            np.unique([sample.group for sample in samples], return_inverse=True)[1][owners[used]],
        )
        return WindowClassifier(R, labels, scaling, learner.machine_, learner.calibration_)

    windows = fit_windows(np.arange(len(rows)))
    unseen_by = photos.fold_learners(fit_windows, classes, folds, windows)
    fold_of = dict(zip(samples, photo_folds, strict=True))

    def summaries(sample: Sample, seed: int) -> list[Array]:
        levels = unseen_by[fold_of[sample]].scan(sample.rgb())
        return [summarise(levels, defect) for defect in DEFECTS]

    summarised = photos.each_photo(summaries, samples, job, "Calibrating")
    presences = {
        defect.value: photos.calibrate_presence(samples, [both[index] for both in summarised], defect)
        for index, defect in enumerate(DEFECTS)
    }
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=[Task.CRACK_SPALL],
        labels=labels,
        extractor="steerable",
        parameters={"r": R, "learner": type(learner).__name__, **learner.get_params()},
        thresholds=dict.fromkeys(presences, 0.5),
        sources=dataset.sources(samples),
    )
    files = pack({"scaling": scaling, "machine": windows.machine, "window": windows.calibration, **presences})
    return Fitted(manifest, files, SUMMARY.format(learner=type(learner).__name__))
