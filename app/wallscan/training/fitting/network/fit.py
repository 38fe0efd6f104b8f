"""Fine-tune a shipped network, or train one anew."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files as package_files

import torch

from wallscan.detectors.network.networks import Networks
from wallscan.detectors.network.parameters import NOT_A_WALL, Outlining, Parameters, Presence
from wallscan.registry import newest_shipped
from wallscan.schema.manifest import DataSource, Manifest, read_model
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.network import not_a_wall
from wallscan.training.fitting.network.architectures import STUDENTS, Student
from wallscan.training.fitting.network.calibration import calibrate
from wallscan.training.fitting.network.distillation import distil
from wallscan.training.fitting.network.export import SCENE_SCORES, decoder_graph, detail_graph, encoder_graph
from wallscan.training.fitting.network.loop import Schedule
from wallscan.training.fitting.network.model import TUNABLE_FILE, Tunable
from wallscan.training.fitting.network.states import TRACED
from wallscan.training.fitting.network.stored_views import StoredViews
from wallscan.training.fitting.network.tokens import TokenCache
from wallscan.training.fitting.network.tuning import Tuning
from wallscan.vocabulary import TARGETS, Defect, Geometry, Label, Task

# Views and steps are for so many photos, and grow with the root of their number.
USUAL_PHOTOS, USUAL_VIEWS = 50, 300
MAP_TUNING, HEAD_TUNING = Schedule(100, 8, 2e-4, weight_decay=0), Schedule(100, 16, 2e-4, weight_decay=0)
NEW_HEAD_VIEWS, NEW_HEAD = 630, Schedule(60, 16, 1.5e-3, weight_decay=0.3)  # a longer one learns the photos by heart
VIEWS_PER_OTHER_PHOTO = 10
ORIGINS = {
    False: "These weights were fine-tuned from {base}, with its encoder frozen.",
    True: "These weights began as {base}, and learned from a DINOv2-large teacher that was fitted to the same photos.",
}

BY_SCENE = Presence(weights=(0.25,) * SCENE_SCORES, bias=0)
# The cells are about one small defect. In a large photo only the detail network sees a void, so it decides.
PRESENCES = {
    Geometry.LINE: Presence(weights=(*BY_SCENE.weights, 0.25), bias=0, detail_cells=(150,)),
    Geometry.VOID: Presence(weights=(0,) * SCENE_SCORES + (1,), bias=0, detail_cells=(12,)),
}
# Chosen on the corpus's validation masks, by the figures of `wallscan evaluate`.
OUTLININGS = {
    Geometry.LINE: Outlining(detail_share=1, gap=0.02, crumb_cells=24, crumb_extent=0.03, crumb_peak=0.7),
    Geometry.VOID: Outlining(detail_share=1, bias=0.8, crumb_cells=6),
    Geometry.AREA: Outlining(bias=0.6, gap=0.02, hole_share=0.1, crumb_extent=0.02, crumb_share=0.02, crumb_peak=1),
    Geometry.PLACE: Outlining(gap=0.04, hole_share=1, crumb_extent=0.02, crumb_share=0.1),
}


def fit(dataset: Dataset, job: Job) -> Fitted:
    torch.set_num_threads(job.threads)
    torch.manual_seed(job.seed)
    student, sources = STUDENTS[job.method], dataset.sources([*dataset.train, *job.not_walls])
    if job.from_scratch:
        network, parameters, base = distil(student, dataset.train, job), first_parameters(student), student.published
        model, encoder = network.tunable, encoder_graph(network.encoder)
    else:
        manifest, files = read_model(newest_shipped(job.method))
        parameters, base = Parameters.model_validate(manifest.parameters), f"{manifest.name} {manifest.version}"
        model, encoder = Tunable(student.token_channels, student.decoder_width), files[parameters.graphs.encoder]
        model.restore(files[TUNABLE_FILE])
        sources += manifest.sources  # the weights keep the terms of what they started from
    tokens = TokenCache(encoder, job.workspace / "tokens", job.threads)
    _tune(model, dataset, tokens, job)
    origin = ORIGINS[job.from_scratch].format(base=base)
    return assemble(model, encoder, parameters, tokens, dataset.val, sources, origin, job)


def _tune(model: Tunable, dataset: Dataset, tokens: TokenCache, job: Job) -> None:
    growth = (len(dataset.train) / USUAL_PHOTOS) ** 0.5

    def grown(schedule: Schedule) -> Schedule:
        return replace(schedule, steps=max(1, round(growth * schedule.steps)))

    count = round(growth * (NEW_HEAD_VIEWS if job.from_scratch else USUAL_VIEWS))
    views = StoredViews(dataset.train, count, job.workspace / "views", job.seed)
    tuning = Tuning(views, tokens, job.workspace, job.seed)
    if not job.from_scratch:
        tuning.tune_maps(model, grown(MAP_TUNING))
    tuning.train_head(model.head, grown(NEW_HEAD if job.from_scratch else HEAD_TUNING), is_new=job.from_scratch)
    if job.not_walls:
        count = VIEWS_PER_OTHER_PHOTO * len(job.not_walls)
        others = StoredViews(job.not_walls, count, job.workspace / "not-walls", job.seed)
        not_a_wall.fit_not_a_wall(model.not_a_wall, views, others, tokens)


def assemble(
    model: Tunable,
    encoder: bytes,
    parameters: Parameters,
    tokens: TokenCache,
    val: Sequence[Sample],
    sources: list[DataSource],
    origin: str,
    job: Job,
) -> Fitted:
    """Export the networks, and calibrate them as exported. ``origin`` tells the card how the weights came about."""
    names = parameters.graphs
    files = {
        names.encoder: encoder,
        names.decoder: decoder_graph(model),
        names.detail: detail_graph(model),
        TUNABLE_FILE: model.to_bytes(),
    }
    presence = calibrate(parameters, Networks(parameters, files, job.threads), tokens, val)
    manifest = Manifest(
        name=job.name,
        version=job.version,
        tasks=list(Task),
        defects=list(Defect),
        labels=[label for label in Label if label is not Label.UNDETERMINED],
        extractor="network",
        parameters=parameters.model_copy(update={"presence": presence}).model_dump(mode="json"),
        thresholds={**dict.fromkeys(Defect, 0.5), NOT_A_WALL: not_a_wall.THRESHOLD},
        sources=sources,
    )
    summary = (package_files(__package__) / "summary.md").read_text(encoding="utf-8")
    return Fitted(manifest, files, summary.format(encoder=parameters.encoder, origin=origin))


def first_parameters(student: Student) -> Parameters:
    """Those that a new network starts with, by each defect's geometry. Fine-tuning keeps its base's."""
    return Parameters(
        encoder=student.published,
        views=student.views,
        scene_outputs=list(TARGETS),
        detail_outputs=list(TRACED),
        presence=dict.fromkeys(TARGETS, BY_SCENE) | {defect: PRESENCES[defect.traits.geometry] for defect in TRACED},
        outlining={defect: OUTLININGS[defect.traits.geometry] for defect in Defect},
    )
