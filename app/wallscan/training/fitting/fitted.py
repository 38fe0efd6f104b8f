"""What every trainer takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wallscan.schema.manifest import Manifest
from wallscan.training.datasets.dataset import Sample


@dataclass(frozen=True)
class Job:
    """One run of ``wallscan train``. A trainer resumes from what it left in ``workspace``."""

    method: str  # the shipped model whose method is fitted
    name: str
    version: str
    workspace: Path
    seed: int = 0
    threads: int = 1
    from_scratch: bool = False  # the network only: do not start from the shipped weights
    not_walls: Sequence[Sample] = ()  # the network only: photos that show no wall


@dataclass(frozen=True)
class Fitted:
    """A model in memory. ``summary`` opens its card: what the method is, and its limits."""

    manifest: Manifest
    files: dict[str, bytes]
    summary: str
