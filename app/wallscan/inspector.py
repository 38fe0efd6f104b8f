"""The use cases, the same behind HTTP, the command line and Python."""

import base64
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from wallscan.detectors.marked import marked_detector
from wallscan.evidence import Evidence
from wallscan.limits.sizes import Limits
from wallscan.measure.blanking import blank_evidence
from wallscan.measure.findings import describe_defect
from wallscan.measure.marker import find_cards
from wallscan.measure.quality import assess_quality
from wallscan.measure.scale import calibrate
from wallscan.photo import Photo, decode_photo
from wallscan.registry import Model, Registry
from wallscan.report.overlay import draw_overlay, encode_jpeg
from wallscan.schema.answer import Answer, Classification, Inspection, ModelRef, PhotoInfo
from wallscan.schema.areas import Areas
from wallscan.schema.options import Options
from wallscan.vocabulary import Label, Task

PhotoSource: TypeAlias = Photo | bytes | str | PathLike[str]
NO_OPTIONS = Options()


class Inspector:
    """Finds and measures defects in photos. Its methods may be called from several threads at once."""

    def __init__(self, registry: Registry | None = None) -> None:
        self.registry = registry or Registry.load()

    def inspect(
        self, photo: PhotoSource, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Inspection:
        """Look for all four defects. ``options.model`` replaces the default for the tasks that it serves."""
        served = self.registry.find(options.model).manifest.tasks if options.model else []
        models = {
            task: self._model(
                task, options.model if task in served else None, training_areas if task is Task.EFFLORESCENCE else None
            )
            for task in Task
        }
        answer, _ = _examine(_open(photo), models, options)
        return Inspection(**dict(answer), labels=[defect for defect, found in answer.defects.items() if found.present])

    def classify(
        self, task: Task | str, photo: PhotoSource, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        """Give the photo one of the task's labels. ``training_areas`` fits efflorescence to this photo alone."""
        task = Task(task)
        models = {task: self._model(task, options.model, training_areas)}
        answer, evidence = _examine(_open(photo), models, options)
        label = evidence[task].label(task)
        if label is Label.INTACT and not answer.quality.usable:
            label = Label.UNDETERMINED
        return Classification(**dict(answer), label=label, probabilities=evidence[task].probabilities(task))

    def _model(self, task: Task, wanted: str | None, training_areas: Areas | None) -> Model:
        model = self.registry.choose(task, wanted)
        if training_areas is None:
            return model
        return Model(model.manifest, marked_detector(task, model.manifest, model.detector, training_areas))


def _open(source: PhotoSource) -> Photo:
    if isinstance(source, Photo):
        return source
    return decode_photo(source if isinstance(source, bytes) else Limits().read(Path(source)))


def _examine(photo: Photo, models: Mapping[Task, Model], options: Options) -> tuple[Answer, dict[Task, Evidence]]:
    height, width = photo.rgb.shape[:2]
    cards = find_cards(photo.rgb)
    outlines = [card.outline_px for card in cards]
    calibration = calibrate(width, height, cards, options)
    evidence: dict[Task, Evidence] = {}
    for first, model in models.items():
        if first not in evidence:
            tasks = [task for task in models if models[task] is model]
            seen = model.detector.detect(photo.rgb, [defect for task in tasks for defect in task.defects])
            evidence |= dict.fromkeys(tasks, blank_evidence(seen, outlines, width, height) if cards else seen)
    used = dict.fromkeys((model.manifest.name, model.manifest.version) for model in models.values())
    answer = Answer(
        photo=PhotoInfo(width=width, height=height, sha256=photo.sha256),
        models=[ModelRef(name=name, version=version) for name, version in used],
        reference=options.reference,
        quality=assess_quality(photo.rgb),
        scale=calibration.scale,
        scale_note=calibration.note,
        cards=[outline.round(1).tolist() for outline in outlines] or None,
        defects={
            defect: describe_defect(photo, defect, evidence[task].defects[defect], calibration, options)
            for task in models
            for defect in task.defects
        },
    )
    if options.overlay:
        answer.overlay_jpeg = base64.b64encode(encode_jpeg(draw_overlay(photo.rgb, answer))).decode()
    return answer, evidence
