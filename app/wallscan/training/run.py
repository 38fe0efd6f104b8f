"""One run of ``wallscan train``: read, fit, score, publish."""

import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import joblib

from wallscan.errors import BadOptionError
from wallscan.registry import Model, build_detector
from wallscan.training.dataset import Dataset
from wallscan.training.fitted import Job
from wallscan.training.methods import find_method
from wallscan.training.naming import choose_name, choose_version
from wallscan.training.progress import say
from wallscan.training.publish import publish
from wallscan.training.readers.index import read_index
from wallscan.training.scoring import score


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
    threads: int = 1

    def command(self, job: Job) -> str:
        """The command that repeats the run, without this machine's paths."""
        words = ["wallscan", "train", self.method, self.data.resolve().name, "--out", "models"]
        words += ["--name", job.name, "--version", job.version, "--seed", str(self.seed)]
        words += ["--from-scratch"] * self.from_scratch
        words += [word for source in self.leave_out for word in ("--leave-out", source)]
        return shlex.join(words)


def train(order: Order) -> Path:
    """Fit a model and return its new folder. The same order resumes a run that was killed."""
    fit = find_method(order.method).trainer()
    name = choose_name(order.out, order.method, order.name)
    version = choose_version(order.out, name, order.version)
    dataset = _leave_out(read_index(order.data), order.leave_out)
    workspace = order.workspace or order.out / f".{name}-{_fingerprint(order, dataset)}"
    if workspace.exists():
        say(f"Resuming from {workspace}.")
    workspace.mkdir(parents=True, exist_ok=True)
    job = Job(order.method, name, version, workspace, order.seed, order.threads, order.from_scratch)

    say(f"Fitting {name} {version}: {len(dataset.train)} photos to train on, {len(dataset.val)} to validate on.")
    fitted = fit(dataset, job)
    model = Model(fitted.manifest, build_detector(fitted.manifest, fitted.files, job.threads))
    (card,) = score([model], dataset.val)
    sources = fitted.manifest.sources or dataset.sources(filter(card.concerns, dataset.train))
    folder = publish(order.out, fitted, card.figures(), sources, order.command(job))
    if order.workspace is None:
        shutil.rmtree(workspace)
    return folder


def _leave_out(dataset: Dataset, sources: tuple[str, ...]) -> Dataset:
    """Drop sources from both sides, since trainers choose their thresholds on ``val``."""
    known = sorted({sample.source for sample in dataset.train + dataset.val})
    if unknown := sorted(set(sources) - set(known)):
        raise BadOptionError(f"No source is called {', '.join(unknown)}. The sources are {', '.join(known)}.")
    train, val = ([each for each in side if each.source not in sources] for side in (dataset.train, dataset.val))
    return replace(dataset, train=train, val=val)


def _fingerprint(order: Order, dataset: Dataset) -> str:
    """Changes with the options and the photos, so that a run never resumes another's work."""
    photos = [
        [(str(each.path.resolve()), each.path.stat().st_mtime_ns, sorted(each.present.items())) for each in side]
        for side in (dataset.train, dataset.val)
    ]
    return str(joblib.hash(repr((order.method, order.seed, order.from_scratch, photos))))[:12]
