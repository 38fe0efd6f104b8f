"""Where a survey's photos are inspected: in this process, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from wallscan.errors import BadSettingError, SurveyError
from wallscan.inspector import Inspector
from wallscan.limits.memory import MemoryPlan, working_bytes
from wallscan.limits.sizes import Limits
from wallscan.photo import count_pixels, decode_photo
from wallscan.schema.answer import Inspection
from wallscan.schema.areas import Areas
from wallscan.schema.options import Options
from wallscan.settings import Settings

T = TypeVar("T")

CLUSTER_WAIT_S = 30


class Workers(Protocol):
    limits: Limits
    parallelism: int

    def fingerprint(self, model: str | None) -> str:
        """Changes with wallscan's version and with the models, of which ``model`` replaces some."""

    def inspect(self, content: bytes, options: Options, training_areas: Areas | None = None) -> Inspection:
        """May be called from ``parallelism`` threads at once."""

    def run(self, job: Callable[..., T], *arguments: object) -> T:
        """Call a top-level function on a worker."""


class LocalWorkers:
    def __init__(self, settings: Settings, inspector: Inspector | None = None) -> None:
        plan = MemoryPlan.within(settings.memory_mib)
        self.limits, self.parallelism = plan.tighten(settings.limits), settings.cpus
        self._inspector = inspector or Inspector(settings.load_registry())
        self._share_bytes, self._one_large_photo = plan.work_bytes / settings.cpus, threading.Lock()
        self._fingerprints: dict[str | None, str] = {}

    def fingerprint(self, model: str | None) -> str:
        if model not in self._fingerprints:
            self._fingerprints[model] = self._inspector.fingerprint(model)
        return self._fingerprints[model]

    def inspect(self, content: bytes, options: Options, training_areas: Areas | None = None) -> Inspection:
        large = working_bytes(count_pixels(content, self.limits)) > self._share_bytes
        with self._one_large_photo if large else nullcontext():
            return self._inspector.inspect(decode_photo(content, self.limits), options, training_areas)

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

    def inspect(self, content: bytes, options: Options, training_areas: Areas | None = None) -> Inspection:
        return self.run(_inspect_on_worker, content, options, training_areas, self.fingerprint(options.model))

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


def _inspect_on_worker(content: bytes, options: Options, training_areas: Areas | None, fingerprint: str) -> Inspection:
    if _fingerprint_on_worker(options.model) != fingerprint:
        raise SurveyError("The workers differ in their wallscan version or models. Make them the same and resume.")
    return _on_worker().inspect(content, options, training_areas)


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
