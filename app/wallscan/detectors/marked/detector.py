"""The detector for one request with marked areas."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from wallscan.arrays import ByteImage, RgbImage
from wallscan.detectors.marked.marks import check_areas
from wallscan.detectors.methods import method_of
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
    if task is not Task.EFFLORESCENCE:
        raise BadOptionError(f"{AREAS_FIELD} is for efflorescence only, not for {task}.")
    areas, spread = parse_areas(training_areas), method_of(manifest).spread_marks
    if spread is None:
        raise BadOptionError(f"{manifest.name} cannot be fitted to marked areas. Choose another model.")
    return MarkedDetector(areas, partial(spread, manifest, detector))
