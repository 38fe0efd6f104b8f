"""Efflorescence by a classifier that is fitted to areas marked in the same photo."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from wallscan.arrays import ByteImage, RgbImage
from wallscan.detectors.marked.colours import heat_by_colour
from wallscan.detectors.marked.likeness import heat_by_likeness
from wallscan.detectors.marked.marks import check_areas
from wallscan.detectors.network import NetworkDetector
from wallscan.errors import BadOptionError
from wallscan.evidence import DefectEvidence, Detector, Evidence
from wallscan.schema.areas import AREAS_FIELD, Areas, TrainingArea, parse_areas
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect, Task


@dataclass(frozen=True)
class MarkedDetector:
    areas: Sequence[TrainingArea]
    heat: Callable[[RgbImage, Sequence[TrainingArea]], ByteImage]

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        """The inspector has marked a deposit, so the question is only how far it reaches."""
        check_areas(self.areas, rgb)
        return Evidence({Defect.EFFLORESCENCE: DefectEvidence(1.0, self.heat(rgb, self.areas))})


def marked_detector(task: Task, manifest: Manifest, detector: Detector, training_areas: Areas) -> MarkedDetector:
    """A colour model lends its method, and the network its view of the photo."""
    if task is not Task.EFFLORESCENCE:
        raise BadOptionError(f"{AREAS_FIELD} is for efflorescence only, not for {task}.")
    areas = parse_areas(training_areas)
    if isinstance(detector, NetworkDetector):
        return MarkedDetector(areas, partial(heat_by_likeness, detector.coarse_view))
    if manifest.extractor == "colour" and "method" in manifest.parameters:
        return MarkedDetector(areas, partial(heat_by_colour, manifest.parameters["method"]))
    raise BadOptionError(f"{manifest.name} cannot be fitted to marked areas. Choose another model.")
