"""Train ``rgb-svm``, ``rgb-max-likelihood`` and ``rgb-forest`` for photos that have no marked areas."""

import numpy as np

from wallscan.arrays import Array
from wallscan.detectors.colour import Table, pixel_probabilities, summarise, working_colours
from wallscan.features.colour import LEVELS, look_up
from wallscan.features.scales import resize
from wallscan.learners.colour_table import fit_colour_table
from wallscan.learners.weights import pack
from wallscan.schema.manifest import Manifest
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.papers import photos
from wallscan.vocabulary import Defect, Task

PHOTOS_PER_KIND = 80
PIXELS_PER_PHOTO = 200  # of each class
PIXELS_PER_CLASS = 2000
UNMASKED_PERCENTILES = (50, 90)  # of brightness: below the first is wall, above the second is deposit

LEARNERS = {
    "rgb-svm": "an RBF support vector machine",
    "rgb-max-likelihood": "Gaussian maximum likelihood with a reject threshold",
    "rgb-forest": "a random forest",
}
SUMMARY = """\
Efflorescence by the colour of each pixel, standardised within the photo and judged by {learner}. The classifier \
is stored as a table of all colours.

Colour alone cannot tell salt from white paint, sky, glare or pale mortar, so on an unmarked photo this model is a \
baseline and no more. The paper fits the classifier to areas marked in the same photo: send `training_areas` for that.
"""


def labelled_pixels(sample: Sample, seed: int) -> tuple[Array, Array, Array]:
    """Colours, whether each is deposit, and the share of the photo that each stands for (0 if only guessed)."""
    random = np.random.default_rng(seed)
    colours = working_colours(sample.rgb())
    height, width = colours.shape[:2]
    truth, weight = sample.outlines().get(Defect.EFFLORESCENCE), 1
    if truth:
        deposit, wall = (
            resize((mask & truth.known).view(np.uint8), width, height) > 0 for mask in (truth.mask, ~truth.mask)
        )
    elif sample.present[Defect.EFFLORESCENCE]:  # nobody outlined the deposit: take the whitest pixels for it
        whiteness = colours.min(axis=2)
        low, high = np.percentile(whiteness, UNMASKED_PERCENTILES)
        deposit, wall, weight = (whiteness >= high) & (whiteness > low), whiteness <= low, 0
    else:
        deposit, wall, weight = np.zeros((height, width), bool), np.ones((height, width), bool), 0
    places = [np.flatnonzero(mask) for mask in (wall, deposit)]
    chosen = [random.choice(place, min(PIXELS_PER_PHOTO, len(place)), replace=False) for place in places]
    counts = [len(each) for each in chosen]
    shares = [weight * len(place) / (max(count, 1) * wall.size) for place, count in zip(places, counts, strict=True)]
    return colours.reshape(-1, 3)[np.concatenate(chosen)], np.repeat([0, 1], counts), np.repeat(shares, counts)


def fit(dataset: Dataset, job: Job) -> Fitted:
    samples = photos.choose_photos(dataset.train, [Defect.EFFLORESCENCE], PHOTOS_PER_KIND, job.seed)
    drawn = photos.each_photo(labelled_pixels, samples, job, "Drawing pixels")
    photos.require_examples(sum(labels.sum() for _, labels, _ in drawn), "efflorescence")
    pixels, classes, shares = (np.concatenate(part) for part in zip(*drawn, strict=True))
    photos.require_examples(np.sum(classes == 0), "intact wall")
    owners = np.repeat(np.arange(len(drawn)), [len(labels) for _, labels, _ in drawn])
    photo_folds = photos.photo_folds(samples)
    folds, sources = photo_folds[owners], np.array([sample.source for sample in samples])[owners]

    def fit_table(among: Array) -> Array:
        used = among[photos.balanced_rows(classes[among], sources[among], PIXELS_PER_CLASS, job.seed)]
        return fit_colour_table(job.method, pixels[used], classes[used] == 1, groups=owners[used], seed=job.seed)

    table = fit_table(np.arange(len(pixels)))
    unseen_by = photos.fold_learners(fit_table, classes, folds, table)
    fold_of = dict(zip(samples, photo_folds, strict=True))

    def summary(sample: Sample, seed: int) -> Array:
        return summarise(pixel_probabilities(unseen_by[fold_of[sample]], sample.rgb()))

    summaries = photos.each_photo(summary, samples, job, "Calibrating")
    presence = photos.calibrate_presence(samples, summaries, Defect.EFFLORESCENCE)
    unseen = np.choose(folds, [look_up(each, pixels) for each in unseen_by])
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=[Task.EFFLORESCENCE],
        labels=list(Task.EFFLORESCENCE.labels),
        extractor="colour",
        parameters={"method": job.method, "levels": LEVELS},
        thresholds={Defect.EFFLORESCENCE.value: 0.5, "pixel": _best_pixel_threshold(unseen, classes, shares)},
        sources=dataset.sources(samples),
    )
    files = pack({"table": Table(table), Defect.EFFLORESCENCE: presence})
    return Fitted(manifest, files, SUMMARY.format(learner=LEARNERS[job.method]))


def _best_pixel_threshold(probabilities: Array, classes: Array, shares: Array) -> float:
    """The one with the best intersection over union on the outlined photos; 0.5 if there are none."""
    deposit, wall = (
        np.bincount(probabilities, shares * (classes == label), 256)[::-1].cumsum()[::-1] for label in (1, 0)
    )
    if not deposit[0]:
        return 0.5
    return round((int(np.argmax((deposit / (deposit[0] + wall))[1:])) + 0.5) / 255, 3)
