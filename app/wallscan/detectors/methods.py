"""The one registry of methods: how each is loaded, trained, and fitted to marked areas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wallscan.arrays import ByteImage, RgbImage
from wallscan.detectors import colour, gabor, steerable
from wallscan.detectors.marked.colours import heat_by_colour
from wallscan.detectors.marked.likeness import heat_by_likeness
from wallscan.detectors.network import NetworkDetector
from wallscan.errors import BadModelError, BadOptionError
from wallscan.evidence import Detector
from wallscan.schema.areas import TrainingArea
from wallscan.schema.manifest import Manifest
from wallscan.vocabulary import Defect, Task


@dataclass(frozen=True)
class Method:
    load: Callable[[Manifest, Mapping[str, bytes], int], Detector]  # the last is the number of threads
    trainer: str  # the module that has its `fit(dataset, job)`; serving never imports it
    models: tuple[str, ...]  # the names that `wallscan train` takes, best first
    defects: tuple[Defect, ...]
    # A deposit's heat map from areas marked in one photo, given the model's manifest and its own kind of detector.
    spread_marks: Callable[[Manifest, Any, RgbImage, Sequence[TrainingArea]], ByteImage] | None = None


# By a manifest's `extractor`, best on real photos first.
METHODS = {
    "network": Method(
        NetworkDetector,
        "wallscan.training.fitting.network.fit",
        ("wallnet", "wallnet-lite"),
        tuple(Defect),
        lambda _, detector, rgb, areas: heat_by_likeness(detector.scene, rgb, areas),
    ),
    "steerable": Method(
        steerable.load,
        "wallscan.training.fitting.papers.steerable",
        ("steerable-lssvm", "steerable-svm"),
        Task.CRACK_SPALL.defects,
    ),
    "gabor": Method(gabor.load, "wallscan.training.fitting.papers.gabor", ("gabor-ensemble",), Task.BUGHOLE.defects),
    "colour": Method(
        colour.load,
        "wallscan.training.fitting.papers.colour",
        ("rgb-svm", "rgb-max-likelihood", "rgb-forest"),
        Task.EFFLORESCENCE.defects,
        lambda manifest, _, rgb, areas: heat_by_colour(manifest.parameters["method"], rgb, areas),
    ),
}


def method_of(manifest: Manifest) -> Method:
    if manifest.extractor not in METHODS:
        raise BadModelError(f"{manifest.name} needs the method {manifest.extractor!r}, which this wallscan lacks.")
    return METHODS[manifest.extractor]


def methods_by_model() -> dict[str, Method]:
    """Best first."""
    return {name: method for method in METHODS.values() for name in method.models}


def method_to_train(name: str) -> Method:
    if name not in (methods := methods_by_model()):
        raise BadOptionError(f"No method is called {name!r}. Choose from {', '.join(methods)}.")
    return methods[name]
