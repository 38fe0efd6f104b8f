"""Where a survey's photos are inspected: in this process, or on a Dask cluster."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol, TypeVar

from wallscan.align import find_features
from wallscan.errors import BadSettingError, SurveyError
from wallscan.inspector import Inspector
from wallscan.limits.memory import MemoryPlan, working_bytes
from wallscan.limits.sizes import Limits
from wallscan.photo import count_pixels, decode_photo
from wallscan.schema.answer import Inspection
from wallscan.schema.options import Options
from wallscan.settings import Settings
from wallscan.vocabulary import Task

T = TypeVar("T")

CLUSTER_WAIT_S = 30


class Inspected(NamedTuple):
    answer: Inspection
    features: bytes  # to align the photo by, taken while it is decoded


class Workers(Protocol):
    limits: Limits
    parallelism: int

    def fingerprint(self, model: str | None) -> str:
        """Changes with wallscan's version and with the models, of which ``model`` replaces some."""

    def inspect(self, content: bytes, options: Options) -> Inspected:
        """May be called from ``parallelism`` threads at once."""

    def run(self, job: Callable[..., T], *arguments: object) -> T:
        """Call a top-level function on a worker."""


class LocalWorkers:
    def __init__(self, settings: Settings) -> None:
        plan = MemoryPlan.within(settings.memory_mib)
        self.limits, self.parallelism = plan.tighten(settings.limits), settings.cpus
        self._inspector, self._version = Inspector(settings.load_registry()), version("wallscan")
        self._share_bytes, self._one_large_photo = plan.work_bytes / settings.cpus, threading.Lock()

    def fingerprint(self, model: str | None) -> str:
        registry = self._inspector.registry
        models = [registry.choose(task) for task in Task] + ([registry.find(model)] if model else [])
        facts = [self._version, *(each.manifest.model_dump_json() for each in models)]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()

    def answer(self, content: bytes, options: Options) -> Inspection:
        """Of a photo that stands alone."""
        return self._inspector.inspect(decode_photo(content, self.limits), options)

    def inspect(self, content: bytes, options: Options) -> Inspected:
        large = working_bytes(count_pixels(content, self.limits)) > self._share_bytes
        with self._one_large_photo if large else nullcontext():
            photo = decode_photo(content, self.limits)
            answer = self._inspector.inspect(photo, options)
            return Inspected(answer, find_features(photo.rgb, answer.cards or ()).to_bytes())

    def run(self, job: Callable[..., T], *arguments: object) -> T:
        return job(*arguments)


class DaskWorkers:
    """Sends each photo's bytes with its task: workers need no shared disk, and a lost task is simply run again."""

    def __init__(self, client: Any, limits: Limits) -> None:
        self._client, self.limits = client, limits
        self.parallelism = 2 * sum(client.nthreads().values())  # one photo travels while another is inspected
        self._fingerprints: dict[str | None, str] = {}

    def fingerprint(self, model: str | None) -> str:
        if model not in self._fingerprints:
            self._fingerprints[model] = self.run(_fingerprint_on_worker, model)
        return self._fingerprints[model]

    def inspect(self, content: bytes, options: Options) -> Inspected:
        return self.run(_inspect_on_worker, content, options, self.fingerprint(options.model))

    def run(self, job: Callable[..., T], *arguments: object) -> T:
        try:
            return self._client.submit(job, *arguments, pure=False).result()  # type: ignore[no-any-return]
        except Exception as error:
            if self._client.status != "running":
                raise SurveyError("The Dask scheduler is gone. Run the survey again to resume.") from error
            raise


_loading = threading.Lock()


@cache
def _load_on_worker() -> LocalWorkers:
    return LocalWorkers(Settings.from_environment().model_copy(update={"cpus": 1}))  # Dask gives a task one thread


def _on_worker() -> LocalWorkers:
    with _loading:
        return _load_on_worker()


def _fingerprint_on_worker(model: str | None) -> str:
    return _on_worker().fingerprint(model)


def _inspect_on_worker(content: bytes, options: Options, fingerprint: str) -> Inspected:
    if _fingerprint_on_worker(options.model) != fingerprint:
        raise SurveyError("The workers differ in their wallscan version or models. Make them the same and resume.")
    return _on_worker().inspect(content, options)


@contextmanager
def open_workers(scheduler: str | None, settings: Settings) -> Iterator[Workers]:
    if scheduler is None:
        yield LocalWorkers(settings)
        return
    if not find_spec("distributed"):
        raise BadSettingError("--scheduler needs Dask. Install wallscan's extra `dask`, here and on the workers.")
    import dask.config
    import distributed

    with (
        dask.config.set({"distributed.admin.large-graph-warning-threshold": 2 * settings.max_bytes}),
        distributed.Client(scheduler, timeout=CLUSTER_WAIT_S, set_as_default=False) as client,
    ):
        client.wait_for_workers(1, CLUSTER_WAIT_S)
        yield DaskWorkers(client, settings.limits)
