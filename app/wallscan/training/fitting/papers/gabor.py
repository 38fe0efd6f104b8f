"""Train ``gabor-ensemble``."""

from typing import NamedTuple

import cv2
import numpy as np
from joblib import parallel_config

from wallscan.arrays import Array
from wallscan.detectors.gabor import WindowClassifier, depth, grey_pyramid, summarise
from wallscan.features.gabor import SIDE
from wallscan.features.scales import resize, window_grid
from wallscan.features.texture import NAMES, texture_features
from wallscan.learners.committee import Points
from wallscan.learners.frozen import Scaling
from wallscan.learners.voting import CumulativeVotingSelector, VotingEnsemble
from wallscan.learners.weights import pack
from wallscan.progress import say
from wallscan.schema.manifest import Manifest
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.papers import photos
from wallscan.vocabulary import Defect, Task

VARIABLES = 20  # the paper's choice
SELECTION_ROUNDS = 60
MEMBERS = 21
PHOTOS_PER_KIND = 40
PATCHES_PER_CLASS = 1000
PATCHES_PER_LEVEL = 12  # of one photo and class
VOID_SHARES = (0.025, 0.5)  # of a window; an outline that fills it marks a field, not a void
VISIBLE_DEPTH = 0.125  # as a share of the wall's brightness
CORE = slice(SIDE // 4, -SIDE // 4)  # windows overlap by half, so their cores tile the photo

SUMMARY = """\
Bugholes by Gabor and run-length features of 20 x 20 windows at two scales. Cumulative voting chose {variables} of \
the 108 variables ({gabor} of them Gabor), and each of the {members} members is the best of seven classifiers on its \
own resample.

It looks for dark spots of about 8 to 60 pixels, or proportionally more above 13 megapixels. It cannot tell a void \
from a tie hole, a stain or a dark stone, and it does not know whether the wall is concrete.
"""


def labelled_patches(sample: Sample, seed: int) -> tuple[Array, Array]:
    """Windows with a void at their middle, and windows with none. Half of those have something dark there."""
    random = np.random.default_rng(seed)
    truth, present = sample.outlines().get(Defect.BUGHOLE), sample.present.get(Defect.BUGHOLE, False)
    patches, classes = [], []
    for grey in grey_pyramid(sample.rgb()):
        darkness = _windows(cv2.blur(depth(grey), (3, 3)))[:, CORE, CORE].max(axis=(1, 2))
        void, sound = np.zeros(len(darkness), bool), np.ones(len(darkness), bool)
        if truth:
            marked, unknown = (
                _windows(resize(mask.astype(np.float32), *grey.shape[::-1])) for mask in (truth.mask, ~truth.known)
            )
            share = marked.mean(axis=(1, 2))
            void = (marked[:, CORE, CORE].sum(axis=(1, 2)) >= VOID_SHARES[0] * SIDE**2) & (share <= VOID_SHARES[1])
            void &= darkness >= VISIBLE_DEPTH
            sound = (share == 0) & (unknown.mean(axis=(1, 2)) < VOID_SHARES[0])
        elif present:  # nobody outlined the voids: take the darkest spots for them
            void = darkness >= max(0.75 * darkness.max(), VISIBLE_DEPTH)
            sound = darkness < min(0.25 * darkness.max(), VISIBLE_DEPTH)
        dark = sound & (darkness >= VISIBLE_DEPTH)
        windows = _windows(grey)
        for label, wanted, most in ((1, void, 2), (0, sound, 0.5), (0, dark, 0.5)):
            chosen = random.permutation(np.flatnonzero(wanted))[: int(most * PATCHES_PER_LEVEL)]
            patches.append(windows[chosen])
            classes += [label] * len(chosen)
    return np.concatenate(patches), np.array(classes, np.intp)


def _windows(image: Array) -> Array:
    return window_grid(image, SIDE).reshape(-1, SIDE, SIDE)


def fit(dataset: Dataset, job: Job) -> Fitted:
    samples = photos.choose_photos(dataset.train, [Defect.BUGHOLE], PHOTOS_PER_KIND, job.seed)
    cut = photos.each_photo(labelled_patches, samples, job, "Cutting patches")
    classes = np.array([label for _, labels in cut for label in labels], np.intp)
    photos.require_examples(np.sum(classes == 1), "a bughole")
    photos.require_examples(np.sum(classes == 0), "intact wall")
    owners = np.repeat(np.arange(len(cut)), [len(labels) for _, labels in cut])
    photo_folds = photos.photo_folds(samples)
    sources = np.array([sample.source for sample in samples])[owners]
    used = photos.balanced_rows(classes, sources, min(PATCHES_PER_CLASS, 2 * np.bincount(classes).min()), job.seed)
    features = texture_features(np.concatenate([patches for patches, _ in cut])[used])
    classes, folds = classes[used], photo_folds[owners[used]]

    say(f"Selecting {VARIABLES} variables over {SELECTION_ROUNDS} rounds.")
    selector = CumulativeVotingSelector(VARIABLES, SELECTION_ROUNDS, random_state=job.seed)
    with parallel_config(n_jobs=job.threads):
        kept = photos.resumable(
            job, "select", lambda: selector.fit(Scaling.of(features).apply(features), classes).get_support()
        )
    variables = np.flatnonzero(kept).tolist()
    scaling = Scaling.of(features[:, variables])
    rows = scaling.apply(features[:, variables])

    def fit_ensemble(among: Array) -> VotingEnsemble:
        with parallel_config(n_jobs=job.threads):
            return VotingEnsemble(MEMBERS, random_state=job.seed).fit(rows[among], classes[among])

    def frozen(ensemble: VotingEnsemble) -> WindowClassifier:
        members = [played.member for played in ensemble.rounds_]
        return WindowClassifier(variables, scaling, ensemble.points_, members, ensemble.calibration_)

    ensemble = fit_ensemble(np.arange(len(rows)))
    unseen_by = [frozen(each) for each in photos.fold_learners(fit_ensemble, classes, folds, ensemble)]
    fold_of = dict(zip(samples, photo_folds, strict=True))

    def summary(sample: Sample, seed: int) -> Array:
        return summarise(unseen_by[fold_of[sample]].logits(grey_pyramid(sample.rgb())[0]))

    presence = photos.calibrate_presence(
        samples, photos.each_photo(summary, samples, job, "Calibrating"), Defect.BUGHOLE
    )
    names = [NAMES[variable] for variable in variables]
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=[Task.BUGHOLE],
        labels=list(Task.BUGHOLE.labels),
        extractor="gabor",
        parameters={"variables": variables, "names": names, "members": [played.kind for played in ensemble.rounds_]},
        thresholds={Defect.BUGHOLE.value: 0.5},
        sources=dataset.sources(samples),
    )
    parts: dict[str, NamedTuple] = {
        "scaling": scaling,
        "training": Points(ensemble.points_),
        "window": ensemble.calibration_,
        "bughole": presence,
    }
    files = pack({**parts, **{f"member{number}": played.member for number, played in enumerate(ensemble.rounds_)}})
    gabor = sum(name.startswith("Gabor") for name in names)
    return Fitted(manifest, files, SUMMARY.format(variables=len(variables), gabor=gabor, members=MEMBERS))
