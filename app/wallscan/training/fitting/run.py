"""One run of ``wallscan train``: read, fit, score, publish."""

import hashlib
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from wallscan.detectors.methods import Method, method_to_train
from wallscan.errors import BadOptionError
from wallscan.progress import say
from wallscan.registry import Model, build_detector
from wallscan.training.datasets.dataset import Dataset, Sample
from wallscan.training.datasets.intake import load_dataset
from wallscan.training.datasets.labels import parse_aliases
from wallscan.training.datasets.readers.folder import Folder
from wallscan.training.datasets.readers.masks import UNNAMED
from wallscan.training.evaluation.scoring import score
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.training.fitting.naming import choose_name, choose_version
from wallscan.training.fitting.publish import publish


@dataclass(frozen=True)
class Order:
    """What the user asked for; the fields are the command's options."""

    method: str
    data: Path
    out: Path
    name: str | None = None
    version: str | None = None
    seed: int = 0
    workspace: Path | None = None
    from_scratch: bool = False
    leave_out: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    threads: int = 1
    not_walls: Path | None = None

    def command(self, job: Job) -> str:
        """The command that repeats the run, without this machine's paths."""
        words = ["wallscan", "train", self.method, self.data.resolve().name, "--out", "models"]
        words += ["--name", job.name, "--version", job.version, "--seed", str(self.seed)]
        words += ["--from-scratch"] * self.from_scratch
        words += [word for source in self.leave_out for word in ("--leave-out", source)]
        words += [word for label in self.labels for word in ("--label", label)]
        words += ["--not-walls", self.not_walls.resolve().name] if self.not_walls else []
        return shlex.join(words)


def train(order: Order) -> Path:
    """Fit a model and return its new folder. The same order resumes a run that was killed."""
    method = method_to_train(order.method)
    fit = _trainer(method)
    name = choose_name(order.out, order.method, order.name)
    version = choose_version(order.out, name, order.version)
    # Black and white masks that nothing names can only show the defect of a method that knows one.
    aliases = {UNNAMED: method.defects[0].value} if len(method.defects) == 1 else {}
    dataset = load_dataset(order.data, aliases | parse_aliases(order.labels), order.seed, order.leave_out, method)
    workspace = _workspace(order, name)
    job = Job(order.method, name, version, workspace, order.seed, order.threads, order.from_scratch, _not_walls(order))

    say(f"Fitting {name} {version}: {len(dataset.train)} photos to train on, {len(dataset.val)} to validate on.")
    fitted = fit(dataset, job)
    model = Model(fitted.manifest, build_detector(fitted.manifest, fitted.files, job.threads))
    (card,) = score([model], dataset.val)
    sources = fitted.manifest.sources or dataset.sources(filter(card.concerns, dataset.train))
    folder = publish(order.out, fitted, card.figures(), sources, order.command(job))
    if order.workspace is None:
        shutil.rmtree(workspace)
    return folder


def _trainer(method: Method) -> Callable[[Dataset, Job], Fitted]:
    try:
        fit: Callable[[Dataset, Job], Fitted] = import_module(method.trainer).fit
    except ModuleNotFoundError as error:
        raise BadOptionError(f"This method needs {error.name}. Install wallscan's `train` extra.") from error
    return fit


def _not_walls(order: Order) -> list[Sample]:
    if order.not_walls is None:
        return []
    if not (photos := Folder(order.not_walls).pictures):
        raise BadOptionError(f"{order.not_walls} holds no photo.")
    return [Sample(path, order.not_walls.resolve().name, path.name, {}) for path in photos]


def _workspace(order: Order, name: str) -> Path:
    """Hidden, so that a service on the same models folder does not take it for a model."""
    fingerprint = _fingerprint(order)
    workspace = order.workspace or order.out / f".{name}-{fingerprint}"
    mark = workspace / f"{order.method}.run"
    if not mark.exists():
        workspace.mkdir(parents=True, exist_ok=True)
        mark.write_text(fingerprint)
    elif mark.read_text() == fingerprint:
        say(f"Resuming from {workspace}.")
    else:
        raise BadOptionError(f"{workspace} holds work on other photos or options. Empty it, or choose another.")
    return workspace


def _fingerprint(order: Order) -> str:
    """Changes with the options and with any photo or label, so that a run never resumes another's work."""
    folder = Folder(order.data)
    outputs = [path.resolve() for path in (order.out, order.workspace) if path]
    inputs = [path for path in folder.files if not any(map(path.resolve().is_relative_to, outputs))]
    files = [(folder.name(path), path.stat().st_mtime_ns) for path in inputs if path.exists()]
    options = order.method, order.seed, order.from_scratch, order.leave_out, order.labels, order.not_walls
    return hashlib.sha256(repr((options, files)).encode()).hexdigest()[:12]
