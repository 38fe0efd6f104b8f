"""What every report has in common, and how it is filled from a site."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Protocol

from wallscan.schema.stored import STATUSES
from wallscan.site import ResolvedMap, ResolvedPhoto, Site


class Reader(Protocol):
    """Takes the photos and maps of a site one at a time."""

    def add(self, photo: ResolvedPhoto) -> None: ...
    def add_map(self, wall: ResolvedMap) -> None: ...


class Report(ABC):
    """A reader that makes one file."""

    def __init__(self) -> None:
        self.omitted: list[str] = []  # a message for each inspected photo that the format cannot hold
        self.missing_pictures = 0  # of photos that it would show, once it is finished

    @abstractmethod
    def add(self, photo: ResolvedPhoto) -> None: ...

    def add_map(self, wall: ResolvedMap) -> None:  # noqa: B027
        """Comes after its photos. A report that totals or draws takes it in their place."""

    @abstractmethod
    def finish(self) -> bytes: ...


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    maps: int = 0
    on_maps: int = 0
    not_aligned: int = 0
    reused: int = 0
    other_files: int = 0
    missing_pictures: int = 0
    unused_reviews: int = 0

    def describe(self) -> str:
        statuses = ", ".join(f"{status} {self.statuses[status]}" for status in STATUSES if self.statuses[status])
        counts = {
            "Wall maps": self.maps,
            "Photos on no map": self.maps and self.statuses.total() - self.on_maps,
            "Not checked for overlaps, because the file is gone or has changed": self.not_aligned,
            "Kept from an earlier run": self.reused,
            "Other files passed over": self.other_files,
            "Not shown, because the file is gone or has changed": self.missing_pictures,
            "Reviews whose photo is gone or has changed": self.unused_reviews,
        }
        others = "".join(f" {words}: {many}." for words, many in counts.items() if many)
        return f"Photos: {self.statuses.total()} ({statuses}).{others}"


def fill_reports(site: Site, reports: Collection[Reader]) -> Tally:
    """Resolve the site once for all of them."""
    tally = Tally(not_aligned=len(site.not_aligned))
    for resolved in site:
        if isinstance(resolved, ResolvedMap):
            tally.maps += 1
            tally.on_maps += len(resolved.frames)
            for report in reports:
                report.add_map(resolved)
            continue
        tally.statuses[resolved.status] += 1
        if resolved.error:
            tally.failures.append(f"{resolved.file}: not judged. {resolved.error}")
        for report in reports:
            report.add(resolved)
    return tally
