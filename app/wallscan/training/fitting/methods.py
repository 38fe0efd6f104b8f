"""The methods that can be fitted, each called after its shipped model."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from wallscan.errors import BadOptionError
from wallscan.training.datasets.dataset import Dataset
from wallscan.training.fitting.fitted import Fitted, Job
from wallscan.vocabulary import TASK_DEFECTS, Defect, Task


@dataclass(frozen=True)
class Method:
    module: str  # below wallscan.training.fitting; imported late, as the network's needs torch
    defects: tuple[Defect, ...]

    def trainer(self) -> Callable[[Dataset, Job], Fitted]:
        try:
            fit: Callable[[Dataset, Job], Fitted] = import_module(f"wallscan.training.fitting.{self.module}").fit
        except ModuleNotFoundError as error:
            raise BadOptionError(f"This method needs {error.name}. Install wallscan's `train` extra.") from error
        return fit


_STEERABLE = Method("papers.steerable", Task.CRACK_SPALL.defects)
_COLOUR = Method("papers.colour", Task.EFFLORESCENCE.defects)

METHODS = {
    "wallnet": Method("network.fit", tuple(TASK_DEFECTS)),
    "steerable-lssvm": _STEERABLE,
    "steerable-svm": _STEERABLE,
    "gabor-ensemble": Method("papers.gabor", Task.BUGHOLE.defects),
    "rgb-svm": _COLOUR,
    "rgb-max-likelihood": _COLOUR,
    "rgb-forest": _COLOUR,
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise BadOptionError(f"No method is called {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
