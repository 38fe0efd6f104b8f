"""Train the learned model anew, or fine-tune the shipped one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files as package_files

import numpy as np
import torch

from wallscan.detectors import network
from wallscan.detectors.network.fusion import Fusion, opinions
from wallscan.detectors.network.networks import ENCODER_FILE, Networks
from wallscan.detectors.network.views import overview
from wallscan.registry import SHIPPED_MODELS, model_folders
from wallscan.schema.manifest import DataSource, Manifest, read_model
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.network.calibration import FIRST_FUSIONS, calibrated
from wallscan.training.fitting.network.coarse import lesson_odds, lesson_of, train_coarse
from wallscan.training.fitting.network.crops import CropSampler
from wallscan.training.fitting.network.descent import Schedule
from wallscan.training.fitting.network.examples import Example, close_ups_of, example_of
from wallscan.training.fitting.network.fine import train_fine
from wallscan.training.fitting.network.retention import completed
from wallscan.training.fitting.network.tokens import TokenCache
from wallscan.training.fitting.network.variations import variations
from wallscan.training.fitting.network.weights import TRAINABLE_FILE, Trainable
from wallscan.training.progress import progress
from wallscan.vocabulary import TASK_DEFECTS, Defect, Label, Task

# The coarse head's schedule, then the fine network's.
FROM_SCRATCH = Schedule(2500, 2e-3, 0.3), Schedule(12000, 3e-3, 0.08)
FINE_TUNING = Schedule(150, 3e-4, 0), Schedule(600, 6e-4, 0)
FINE_TUNING_PHOTOS = 50  # the steps above are for so many, and grow with the root of the number


def fit(dataset: Dataset, job: Job) -> Fitted:
    torch.set_num_threads(job.threads)
    torch.manual_seed(job.seed)
    model, examples, sources = Trainable(), examples_of(dataset.train, job.seed), dataset.sources(dataset.train)
    if job.from_scratch:
        encoder, schedules, fusions = new_encoder(job), FROM_SCRATCH, FIRST_FUSIONS
        cache = TokenCache(encoder, job.workspace, job.threads)
    else:
        manifest, files = read_model([f for f in model_folders([SHIPPED_MODELS]) if f.parent.name == job.method][-1])
        base, encoder = network.load(manifest, files, job.threads), files[ENCODER_FILE]
        cache, fusions = TokenCache(encoder, job.workspace, job.threads), dict(base.fusions)
        model.restore(files[TRAINABLE_FILE])
        examples = [completed(each, base, cache.read(each.rgb)) for each in progress(examples, "Encoding photos")]
        growth = (len(dataset.train) / FINE_TUNING_PHOTOS) ** 0.5
        schedules = tuple(replace(each, steps=round(each.steps * growth)) for each in FINE_TUNING)  # type: ignore[assignment]
        sources += manifest.sources  # the weights keep the terms of what they started from
    train_networks(model, [*examples, *variations(examples, job.seed)], cache, schedules, job)
    return assemble(model, encoder, fusions, dataset.val, cache, sources, job)


def examples_of(samples: Sequence[Sample], seed: int) -> list[Example]:
    rng = np.random.default_rng(seed)
    return [
        example
        for sample in progress(samples, "Reading photos")
        for example in (example_of(sample), *close_ups_of(sample, rng))
    ]


def assemble(
    model: Trainable,
    encoder: bytes,
    fusions: Mapping[Defect, Fusion],
    val: Sequence[Sample],
    cache: TokenCache,
    sources: list[DataSource],
    job: Job,
) -> Fitted:
    """Export the networks, and calibrate them as exported."""
    files = model.files() | {ENCODER_FILE: encoder}
    networks, heard = Networks(files, job.threads), []
    for sample in progress(val, "Calibrating"):
        view = overview(sample.rgb())
        look = networks.look(view, cache.read(view))
        heard.append({defect: opinions(look, defect) for defect in TASK_DEFECTS})
    fitted = {}
    for defect in TASK_DEFECTS:
        known = [index for index, sample in enumerate(val) if defect in sample.present]
        fitted[defect] = calibrated(
            fusions[defect],
            defect,
            np.array([heard[index][defect] for index in known]),
            np.array([val[index].present[defect] for index in known], bool),
            [val[index].source for index in known],
        ).model_dump()
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=list(Task),
        labels=[label for label in Label if label is not Label.UNDETERMINED],
        extractor="network",
        parameters={"encoder": "facebook/dinov2-small, 8-bit", "fusion": fitted},
        thresholds=dict.fromkeys(TASK_DEFECTS, 0.5),
        sources=sources,
    )
    return Fitted(manifest, files, (package_files(__package__) / "summary.md").read_text(encoding="utf-8"))


def new_encoder(job: Job) -> bytes:
    from wallscan.training.fitting.network.encoder import export_encoder  # fine-tuning needs no transformers

    path = job.workspace / ENCODER_FILE
    if not path.exists():
        export_encoder(path.with_suffix(".draft"))
        path.with_suffix(".draft").replace(path)
    return path.read_bytes()


def train_networks(
    model: Trainable, varied: list[Example], cache: TokenCache, schedules: Sequence[Schedule], job: Job
) -> None:
    coarse, fine = (replace(schedule, seed=job.seed) for schedule in schedules)
    lessons = [lesson_of(example, cache(example.rgb)) for example in progress(varied, "Encoding views")]
    train_coarse(model.head, lessons, lesson_odds(varied), coarse, job.workspace / "head.pt")
    sampler = CropSampler(varied, [lesson.tokens for lesson in lessons])
    train_fine(model.fine, sampler, fine, job.workspace / "fine.pt")
