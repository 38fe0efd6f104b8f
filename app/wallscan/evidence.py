"""What every detection method returns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from wallscan.arrays import ByteImage, RgbImage
from wallscan.vocabulary import Condition, Defect, Label, Task

HEAT_THRESHOLD = 128


@dataclass(frozen=True)
class DefectEvidence:
    """One defect in one photo.

    ``heat`` holds pixel probabilities times 255 on any grid that spans the whole photo; the mask
    is its bilinear enlargement from ``HEAT_THRESHOLD`` up. It is None when the defect is absent.
    """

    probability: float
    heat: ByteImage | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.probability <= 1:
            raise ValueError(f"{self.probability} is not a probability.")
        if self.heat is not None and (self.heat.dtype != np.uint8 or self.heat.max() < HEAT_THRESHOLD):
            raise ValueError("A present defect needs a uint8 heat map that marks at least one pixel.")

    @property
    def present(self) -> bool:
        return self.heat is not None


@dataclass(frozen=True)
class Evidence:
    """A method's view of one photo. ``crack_spall`` spreads 1 over that task's five labels."""

    defects: Mapping[Defect, DefectEvidence]
    crack_spall: Mapping[Label, float] = field(default_factory=dict)
    also_seen: Mapping[Condition, float] = field(default_factory=dict)
    shows_wall: bool = True

    def probabilities(self, task: Task) -> dict[Label, float]:
        if task is Task.CRACK_SPALL:
            return {label: self.crack_spall[label] for label in task.labels}
        probability = self.defects[task.defects[0]].probability
        return dict(zip(task.labels, (probability, 1 - probability), strict=True))

    def label(self, task: Task) -> Label:
        """The most probable label among those that agree with the masks."""
        probabilities = self.probabilities(task)
        found = [label for label in task.labels if label.defect and self.defects[label.defect].present]
        return max(found, key=probabilities.__getitem__, default=Label.INTACT)


class Detector(Protocol):
    """A method with its weights loaded. ``detect`` may be called from several threads at once."""

    def detect(self, rgb: RgbImage, defects: Collection[Defect]) -> Evidence:
        """Judge an upright photo. The answer holds at least ``defects``."""
        ...
