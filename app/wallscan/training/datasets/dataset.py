"""Labelled photos, whatever tool or corpus they came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from wallscan.arrays import ByteImage, Mask, RgbImage
from wallscan.photo import decode_photo
from wallscan.schema.manifest import DataSource
from wallscan.vocabulary import Defect, Label

# A flags image marks each defect with its bit, and "unknown here" with that bit times 16.
DEFECT_BITS = {Defect.CRACK: 1, Defect.SPALL: 2, Defect.BUGHOLE: 4, Defect.EFFLORESCENCE: 8}


@dataclass(frozen=True)
class Truth:
    """Where a defect is, and where that is known at all."""

    mask: Mask
    known: Mask


@dataclass(frozen=True, eq=False)
class Sample:
    """One labelled photo. A defect that is missing from ``present`` is unknown, not absent."""

    path: Path
    source: str
    group: str  # photos that may show the same wall
    present: Mapping[Defect, bool]
    label: Label | None = None  # the crack-spall class, where one is clear
    masked: frozenset[Defect] = frozenset()
    read_flags: Callable[[], ByteImage] | None = None
    tags: frozenset[str] = frozenset()

    def rgb(self) -> RgbImage:
        return decode_photo(self.path.read_bytes()).rgb

    def truths(self) -> dict[Defect, Truth]:
        """Pixel truth of each defect in ``masked``, at the upright photo's size."""
        if self.read_flags is None:
            return {}
        flags = self.read_flags()
        return {
            defect: Truth(flags & bit > 0, flags & (bit << 4) == 0)
            for defect, bit in DEFECT_BITS.items()
            if defect in self.masked
        }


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
