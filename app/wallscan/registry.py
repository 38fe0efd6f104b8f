"""Load and check model folders, and choose the model for a task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wallscan.detectors.methods import method_of, methods_by_model
from wallscan.errors import BadModelError, BadOptionError, UnknownModelError
from wallscan.evidence import Detector
from wallscan.measure.widths import width_model
from wallscan.schema.manifest import Manifest, newest_version, read_model, version_key
from wallscan.vocabulary import Task

# A link to the repository's `models` in a checkout; the folder itself in the wheel.
SHIPPED_MODELS = Path(__file__).parent / "models"


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    detector: Detector


def build_detector(manifest: Manifest, files: Mapping[str, bytes], threads: int) -> Detector:
    return method_of(manifest).load(manifest, files, threads)


def load_model(folder: Path, threads: int = 1) -> Model:
    """Check a model folder, load it and run it once."""
    manifest, files = read_model(folder)
    try:
        detector = build_detector(manifest, files, threads)
        detector.detect(np.full((200, 200, 3), 128, np.uint8), manifest.defects)
    except Exception as error:
        raise BadModelError(f"The model in {folder} does not run: {error!r}") from error
    return Model(manifest, detector)


def model_folders(roots: Iterable[Path]) -> list[Path]:
    """Every ``<name>/<version>`` below the roots. Hidden folders are unfinished writes."""
    folders = []
    for root in roots:
        if not root.is_dir():
            raise BadModelError(f"The models folder {root} does not exist.")
        folders += sorted(path for path in root.glob("[!.]*/[!.]*") if path.is_dir())
    return folders


def newest_shipped(name: str) -> Path:
    return newest_version(SHIPPED_MODELS / name)


class Registry:
    """The loaded models. ``defaults`` overrides a task's model with ``name`` or ``name:version``."""

    def __init__(self, models: Iterable[Model], defaults: Mapping[Task, str] | None = None) -> None:
        self.models = sorted(models, key=lambda model: (model.manifest.name, version_key(model.manifest.version)))
        names = [f"{model.manifest.name}:{model.manifest.version}" for model in self.models]
        if twice := {name for name in names if names.count(name) > 1}:
            raise BadModelError(f"Two folders hold {', '.join(sorted(twice))}. Remove or rename one.")
        self.defaults = {
            task: self.choose(task, name) for task in Task if (name := (defaults or {}).get(task) or self._best(task))
        }

    @classmethod
    def load(
        cls, extra_roots: Iterable[Path] = (), defaults: Mapping[Task, str] | None = None, threads: int = 1
    ) -> "Registry":
        """Load the shipped models and those below ``extra_roots``."""
        width_model()  # checked at the start like the others
        folders = model_folders([SHIPPED_MODELS, *extra_roots])
        return cls((load_model(folder, threads) for folder in folders), defaults)

    def find(self, wanted: str) -> Model:
        """The model called ``name:version``, or the newest version of ``name``."""
        for model in reversed(self.models):
            if wanted in (model.manifest.name, f"{model.manifest.name}:{model.manifest.version}"):
                return model
        loaded = ", ".join(f"{model.manifest.name}:{model.manifest.version}" for model in self.models)
        raise UnknownModelError(f"No model is called {wanted!r}. Loaded: {loaded}.")

    def choose(self, task: Task, wanted: str | None = None) -> Model:
        """The wanted model, which must serve ``task``, or the task's default."""
        if wanted is None:
            if task not in self.defaults:
                raise UnknownModelError(f"No model for {task} is loaded.")
            return self.defaults[task]
        model = self.find(wanted)
        if task not in model.manifest.tasks:
            raise BadOptionError(f"{wanted} is a model for {', '.join(model.manifest.tasks)}, not for {task}.")
        return model

    def _best(self, task: Task) -> str | None:
        names = [model.manifest.name for model in self.models if task in model.manifest.tasks]
        return next((name for name in (*methods_by_model(), *names) if name in names), None)
