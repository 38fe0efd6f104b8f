"""Align the photos of each element, and keep the outcome, so that a report needs neither them nor the time."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from zipfile import BadZipFile

from pydantic import BaseModel

from wallscan.align import Alignment, Features, align, find_features
from wallscan.arrays import Array
from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.overlap.layout import Link
from wallscan.overlap.links import Pair, find_links
from wallscan.schema.answer import Answer
from wallscan.storage.whole import write_whole
from wallscan.survey.store import ALIGNMENT, Survey, read_record, write_record

LINKS = "links.json"


class Aligned(BaseModel):
    """One element. ``links`` and ``refused`` name photos by their positions in ``photos``."""

    photos: list[str]  # their checksums, sorted
    links: list[Link] = []
    refused: list[Pair] = []


class _Record(BaseModel):
    format_version: Literal[1] = 1
    elements: dict[str, Aligned] = {}


def stored_features(survey: Survey, sha256: str) -> Features | None:
    with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile):
        return Features.from_bytes(survey.features_path(sha256).read_bytes())
    return None


def stored_links(survey: Survey) -> dict[str, Aligned]:
    """By element. A survey of wallscan 0.1.0 has none."""
    return (read_record(_Record, survey.out / ALIGNMENT / LINKS) or _Record()).elements


def names_by_photo(survey: Survey) -> dict[str, dict[str, list[str]]]:
    """For each element and checksum, the names of the files: copies have the same."""
    names: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, photo in sorted(survey.photos.items()):
        if photo.sha256:
            names[photo.element][photo.sha256].append(name)
    return names


def without_findings(survey: Survey, name: str) -> Answer:
    answer = survey.result(name).answer
    if answer is None:
        raise SurveyError(f"The result of {survey.photos[name].file} is damaged. Run the survey again.")
    return answer.model_copy(update={"defects": {}})


def align_survey(survey: Survey, limits: Limits, parallelism: int, run: Callable[..., Any] = operator.call) -> None:
    """Bring the links up to date with the results. ``run(job, *arguments)`` may do a job elsewhere."""
    earlier, elements = {}, names_by_photo(survey)
    with suppress(SurveyError):  # a damaged record is made again
        earlier = stored_links(survey)
    record = _Record()
    with ThreadPoolExecutor(parallelism) as threads:
        aligner = _Aligner(survey, limits, threads, run, dict(_outcomes(earlier)))
        for element, names in elements.items():
            unchanged = element in earlier and earlier[element].photos == sorted(names)
            record.elements[element] = earlier[element] if unchanged else aligner.align(names)
    if record.elements != earlier:
        write_record(survey.out / ALIGNMENT / LINKS, record)
    wanted = {survey.features_path(sha256) for names in elements.values() for sha256 in names}
    for path in set((survey.out / ALIGNMENT).glob("*.npz")) - wanted:
        path.unlink()


def _outcomes(elements: dict[str, Aligned]) -> Iterator[tuple[tuple[str, str], Link | None]]:
    for each in elements.values():
        yield from (((each.photos[first], each.photos[second]), None) for first, second in each.refused)
        yield from (((each.photos[link.first], each.photos[link.second]), link) for link in each.links)


@dataclass
class _Aligner:
    survey: Survey
    limits: Limits
    threads: ThreadPoolExecutor
    run: Callable[..., Any]
    known: dict[tuple[str, str], Link | None] = field(default_factory=dict)  # by both checksums

    def align(self, names: dict[str, list[str]]) -> Aligned:
        answers, descriptors = [], []
        for _, (name, *_) in sorted(names.items()):
            with suppress(WallscanError):  # such a photo stays separate
                answer = without_findings(self.survey, name)
                descriptors.append(self._features(name, answer).keypoints.descriptors)
                answers.append(answer)
        aligned = Aligned(photos=[answer.photo.sha256 for answer in answers])

        def link(pair: Pair, guess: Array | None) -> Link | None:
            first, second = checksums = aligned.photos[pair[0]], aligned.photos[pair[1]]
            if known := self.known.get(checksums):
                return known._replace(first=pair[0], second=pair[1])
            found = None
            if checksums not in self.known or guess is not None:
                stored = (self.survey.features_path(each).read_bytes() for each in (first, second))
                found = self.run(_link_stored, pair, *stored, guess)
            if found is None:
                aligned.refused.append(pair)
            return found

        aligned.links = find_links(
            answers, descriptors, lambda pairs: list(self.threads.map(link, pairs, pairs.values()))
        )
        aligned.refused.sort()
        return aligned

    def _features(self, name: str, answer: Answer) -> Features:
        """Those that came with the answer, or else the photo's."""
        features = stored_features(self.survey, answer.photo.sha256)
        if features is None:
            features = find_features(self.survey.photo(name, self.limits).rgb, answer.cards or ())
            write_whole(self.survey.features_path(answer.photo.sha256), features.to_bytes())
        return features


def _link_stored(pair: Pair, first: bytes, second: bytes, guess: Array | None) -> Link | None:
    found = align(Features.from_bytes(first), Features.from_bytes(second), guess)
    return Link.of(*pair, found) if isinstance(found, Alignment) else None
