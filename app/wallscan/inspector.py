"""The use cases, the same behind HTTP, the command line and Python."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version

from wallscan.compare import Visit, compare_visits, scale_later_visit
from wallscan.detectors.marked.detector import marked_detector
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.measure.blanking import blank_evidence
from wallscan.measure.findings import describe_defect
from wallscan.measure.labels import with_crack_spall_labels
from wallscan.measure.marker import find_cards
from wallscan.measure.quality import assess_quality, set_scale
from wallscan.measure.scale import choose_scale
from wallscan.measure.widths import width_model
from wallscan.overlay.drawing import overlay_base64
from wallscan.photo import Photo
from wallscan.photo.decode import PhotoSource, open_photo
from wallscan.photo.thumbnail import thumbnail_base64
from wallscan.registry import Model, Registry
from wallscan.schema.answer import Answer, Classification, Gps, Inspection, ModelRef, Origin, PhotoInfo, Status
from wallscan.schema.areas import Areas
from wallscan.schema.comparison import Comparison
from wallscan.schema.options import Options, RatingScales, checked_options, checked_task
from wallscan.vocabulary import Defect, Label, Task

NO_OPTIONS = Options()
VERSION = version("wallscan")


class Inspector:
    """Finds and measures defects in photos. Its methods may be called from several threads at once."""

    def __init__(self, registry: Registry | None = None) -> None:
        self.registry = registry or Registry.load()

    def inspect(
        self, photo: PhotoSource, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Inspection:
        """Look for every defect. ``options.model`` replaces the default for the tasks that it serves."""
        options = checked_options(options)
        served = self.registry.find(options.model).manifest.tasks if options.model else []
        models = {
            task: self._model(
                task, options.model if task in served else None, training_areas if task is Task.EFFLORESCENCE else None
            )
            for task in Task
        }
        finders = {defect: model for task, model in models.items() for defect in task.defects}
        for model in models.values():  # a defect of no task goes to the first of these models that knows it
            finders |= {defect: model for defect in model.manifest.defects if defect not in finders}
        answer, _ = examine(open_photo(photo), finders, options, training_areas is not None)
        return Inspection(**dict(answer), labels=[defect for defect, found in answer.defects.items() if found.present])

    def classify(
        self, task: Task | str, photo: PhotoSource, options: Options = NO_OPTIONS, training_areas: Areas | None = None
    ) -> Classification:
        """Give the photo one of the task's labels. ``training_areas`` fits efflorescence to this photo alone."""
        task, options = checked_task(task), checked_options(options)
        finders = dict.fromkeys(task.defects, self._model(task, options.model, training_areas))
        answer, (evidence,) = examine(open_photo(photo), finders, options, training_areas is not None)
        label = Label.UNDETERMINED if answer.status is Status.UNDETERMINED else evidence.label(task)
        return Classification(**dict(answer), label=label, probabilities=evidence.probabilities(task))

    def compare(self, before: PhotoSource, after: PhotoSource, options: Options = NO_OPTIONS) -> Comparison:
        """Inspect two photos of one wall, and say what has changed. The scale options apply to ``before``."""
        options, first, second = checked_options(options), open_photo(before), open_photo(after)
        later = options.unscaled().model_copy(update={"overlay": False})  # drawn below, once it has its scale
        visits = (Visit.of(photo.rgb, self.inspect(photo, own)) for photo, own in ((first, options), (second, later)))
        comparison = compare_visits(*visits)
        scale_later_visit(comparison)
        if options.overlay:
            comparison.after.overlay_jpeg = overlay_base64(second.rgb, comparison.after)
        return comparison

    def fingerprint(self, model: str | None = None) -> str:
        """Changes with wallscan's version and with the models, of which ``model`` replaces some."""
        models = [self.registry.choose(task) for task in Task] + ([self.registry.find(model)] if model else [])
        facts = [VERSION, width_model().model_dump_json(), *(each.manifest.model_dump_json() for each in models)]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()

    def _model(self, task: Task, wanted: str | None, training_areas: Areas | None) -> Model:
        model = self.registry.choose(task, wanted)
        if training_areas is None:
            return model
        manifest = model.manifest.model_copy(update={"defects": task.defects})
        return Model(manifest, marked_detector(task, model.manifest, model.detector, training_areas))


def _describe_photo(photo: Photo, with_metadata: bool) -> PhotoInfo:
    described = PhotoInfo(width=photo.rgb.shape[1], height=photo.rgb.shape[0], sha256=photo.sha256)
    if with_metadata:
        described.taken_at = photo.metadata.taken_at
        described.gps = Gps(**photo.metadata.gps._asdict()) if photo.metadata.gps else None
    return described


def examine(
    photo: Photo, finders: Mapping[Defect, Model], options: Options, painted: bool = False
) -> tuple[Answer, list[Evidence]]:
    """Run each model once, for the defects that it is to find. ``painted``: a person marked areas of a wall in it."""
    height, width = photo.rgb.shape[:2]
    cards = find_cards(photo.rgb)
    outlines = [card.outline_px for card in cards]
    covered = [outline.round(1).tolist() for outline in outlines]
    described = _describe_photo(photo, options.metadata)
    scale, scale_note = choose_scale(described, options, cards, covered, photo.metadata)
    models = list({id(model): model for model in finders.values()}.values())
    asked = [[defect for defect in finders if finders[defect] is model] for model in models]
    evidence = [model.detector.detect(photo.rgb, defects) for model, defects in zip(models, asked, strict=True)]
    shows_wall = painted or all(seen.shows_wall for seen in evidence)
    if not shows_wall:
        evidence = [
            Evidence(dict.fromkeys(seen.defects, DefectEvidence(0)), also_seen=dict.fromkeys(seen.also_seen, 0))
            for seen in evidence
        ]
    elif cards:
        evidence = [blank_evidence(seen, outlines, width, height) for seen in evidence]
    found = {defect: seen for seen, defects in zip(evidence, asked, strict=True) for defect in defects}
    used = dict.fromkeys((model.manifest.name, model.manifest.version) for model in models)
    answer = Answer(
        photo=described,
        models=[ModelRef(name=name, version=version) for name, version in used],
        wallscan_version=VERSION,
        reference=options.reference,
        quality=assess_quality(photo.rgb, shows_wall),
        rating_scales=RatingScales(crack_rating=options.crack_rating, bughole_rating=options.bughole_rating),
        cards=covered or None,
        defects={defect: describe_defect(photo, defect, found[defect], scale, options) for defect in finders},
        also_seen=next((dict(seen.also_seen) for seen in evidence if seen.also_seen), None),
    )
    set_scale(answer, scale, scale_note)
    for region in answer.defects[Defect.EFFLORESCENCE].regions if painted else []:
        region.origin = Origin.PAINTED
    if options.overlay:
        answer.overlay_jpeg = overlay_base64(photo.rgb, answer)
    if options.thumbnail:
        answer.thumbnail_jpeg = thumbnail_base64(photo.rgb)
    return answer, [with_crack_spall_labels(seen, answer.defects) for seen in evidence]
