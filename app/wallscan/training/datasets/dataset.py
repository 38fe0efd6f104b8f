"""Labelled photos, whatever tool or corpus they came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from wallscan.arrays import Mask, RgbImage
from wallscan.photo import decode_photo
from wallscan.schema.manifest import DataSource
from wallscan.training.datasets.photo_files import photo_bytes
from wallscan.vocabulary import Defect, Label, Target


@dataclass(frozen=True)
class Truth:
    """What the labels say of one defect at each pixel."""

    mask: Mask  # the defect is here
    known: Mask  # ``mask`` can be trusted here
    boxed: Mask  # the defect is somewhere in here; not ``known``

    @classmethod
    def of(cls, mask: Mask) -> "Truth":
        """An outline that leaves no pixel in doubt."""
        return cls(mask, np.ones(mask.shape, bool), np.zeros(mask.shape, bool))


@dataclass(frozen=True, eq=False)
class Sample:
    """One labelled photo. A defect or condition that is missing from ``present`` is unknown, not absent."""

    path: Path
    source: str
    group: str  # photos that may show the same wall
    present: Mapping[Target, bool]
    label: Label | None = None  # the crack-spall class, where one is clear
    masked: frozenset[Defect] = frozenset()  # outlined pixel by pixel, and not only in boxes
    read_truths: Callable[[], dict[Defect, Truth]] = dict
    tags: frozenset[str] = frozenset()

    def rgb(self) -> RgbImage:
        return decode_photo(photo_bytes(self.path)).rgb

    def truths(self) -> dict[Defect, Truth]:
        """Of each defect that has outlines or boxes, at the upright photo's size."""
        return self.read_truths()

    def outlines(self) -> dict[Defect, Truth]:
        """The truths of the defects in ``masked``: those that a mask can be compared with."""
        return {defect: truth for defect, truth in self.truths().items() if defect in self.masked}


@dataclass(frozen=True)
class Dataset:
    """Photos to fit on and photos to choose on; no group is in both."""

    train: list[Sample]
    val: list[Sample]
    credits: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # source: credit, licence
    test: list[Sample] = field(default_factory=list)  # an export's own test folder; no trainer reads it
    came_split: bool = False  # the sides are the folder's own, not drawn by wallscan

    def where(self, wanted: Callable[[Sample], bool]) -> "Dataset":
        train, val, test = (list(filter(wanted, side)) for side in (self.train, self.val, self.test))
        return replace(self, train=train, val=val, test=test)

    def sources(self, used: Iterable[Sample]) -> list[DataSource]:
        sources = []
        for name, photos in sorted(Counter(sample.source for sample in used).items()):
            credit, licence = self.credits.get(name, ("", ""))
            sources.append(DataSource(name=name, photos=photos, credit=credit, licence=licence))
        return sources
