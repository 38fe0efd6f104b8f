"""Make reports from a survey's stored answers and reviews. No model runs."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.overlap.wall_map import WallMap
from wallscan.report.entry import STATUSES, Entry, MapEntry, Report
from wallscan.report.map_files import map_files
from wallscan.report.overlay import overlay_jpeg
from wallscan.report.pdf import PdfReport
from wallscan.report.quantities import QuantitiesReport
from wallscan.report.spreadsheet import CsvReport
from wallscan.review.entries import reviewed_entry
from wallscan.storage.whole import write_whole
from wallscan.survey.store import FINDINGS, MAPS, QUANTITIES, REPORT, SUMMARY, Result, Survey
from wallscan.survey.summary import SummaryReport
from wallscan.survey.wall_maps import grouped_photos, map_entry

REPORT_PHOTOS = 50


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    maps: int = 0
    on_maps: int = 0
    reused: int = 0
    other_files: int = 0
    missing_pictures: int = 0
    unused_reviews: int = 0

    def describe(self) -> str:
        statuses = ", ".join(f"{status} {self.statuses[status]}" for status in STATUSES if self.statuses[status])
        counts = {
            "Wall maps": self.maps,
            "Photos on no map": self.maps and self.statuses.total() - self.on_maps,
            "Kept from an earlier run": self.reused,
            "Other files passed over": self.other_files,
            "Not shown, because the file is gone or has changed": self.missing_pictures,
            "Reviews whose photo is gone or has changed": self.unused_reviews,
        }
        others = "".join(f" {words}: {many}." for words, many in counts.items() if many)
        return f"Photos: {self.statuses.total()} ({statuses}).{others}"


def write_up(survey: Survey, limits: Limits, report_photos: int = REPORT_PHOTOS, overlays: bool = False) -> Tally:
    """Write the survey's own tables, maps and PDF. Draw the overlays that are out of date, and if asked the rest."""
    reports = {
        FINDINGS: CsvReport(every_photo=False),
        QUANTITIES: QuantitiesReport(),
        SUMMARY: SummaryReport(),
        REPORT: PdfReport(survey.title_page),
    }

    def write_map(wall: MapEntry) -> None:
        for name, content in map_files(wall).items():
            write_whole(survey.out / MAPS / name, content)

    survey.remove_maps()
    tally = fill_reports(survey, reports.values(), limits, report_photos, write_map)
    for name, report in reports.items():
        write_whole(survey.out / name, report.finish())
    for name in survey.photos:
        if _needs_overlay(survey, name, overlays):
            entry = _with_pixels(survey, name, survey_entry(survey, name, limits), limits)
            if entry.answer and entry.rgb is not None:
                write_whole(survey.overlay_path(name), overlay_jpeg(entry.rgb, entry.answer))
    return tally


def fill_reports(
    survey: Survey,
    reports: Collection[Report],
    limits: Limits,
    report_photos: int,
    on_map: Callable[[MapEntry], object] | None = None,
) -> Tally:
    """Add every photo to each report, and the ``report_photos`` worst with their pixels. Only those stay in memory."""
    if not survey.finished:
        raise SurveyError(f"The survey in {survey.out} is not finished. Run `wallscan survey` again to resume it.")
    tally, worst = Tally(), list[tuple[float, str, Entry]]()
    illustrated = [report for report in reports if report.shows_pictures]
    plain = [report for report in reports if not report.shows_pictures]
    for name, entry in _entries(survey, limits):
        if isinstance(entry, MapEntry):
            tally.maps += 1
            tally.on_maps += len(entry.frames)
            for report in reports:
                report.add_map(entry)
            if on_map:
                on_map(entry)
            continue
        tally.statuses[entry.status] += 1
        if entry.error:
            tally.failures.append(f"{entry.name}: not judged. {entry.error}")
        _add(entry, plain)
        heapq.heappush(worst, (entry.severity if entry.answer else -1, name, entry))
        if len(worst) > report_photos:
            _add(heapq.heappop(worst)[-1], illustrated)
    for _, name, entry in worst if illustrated else ():
        shown = _with_pixels(survey, name, entry, limits)
        tally.missing_pictures += bool(entry.answer) and shown.rgb is None
        _add(shown, illustrated)
    tally.unused_reviews = survey.count_unused_reviews()
    return tally


def survey_entry(survey: Survey, name: str, limits: Limits) -> Entry:
    """The photo as its review leaves it."""
    return _reviewed(survey, name, survey.result(name), limits)


def _entries(survey: Survey, limits: Limits) -> Iterator[tuple[str, Entry | MapEntry]]:
    """By element: the photos of each wall map and then that map, and last the separate photos."""
    titles = (f"Wall map {number}" for number in count(1))
    for element, groups, separate in grouped_photos(survey):
        for group, title in zip(groups, titles, strict=False):
            wall = WallMap({survey.photos[name].file: place for name, place in group.items()})
            for name in group:
                result = survey.result(name)
                result.answer = result.answer and wall.scales.carry_to(survey.photos[name].file, result.answer)
                entry = _reviewed(survey, name, result, limits)
                if entry.answer and result.answer:
                    wall.add(survey.photos[name].file, entry.answer, result.answer)
                yield name, replace(entry, wall_map=title)
            yield title, map_entry(survey, title, element, wall)
        yield from ((name, survey_entry(survey, name, limits)) for name in separate)


def _reviewed(survey: Survey, name: str, result: Result, limits: Limits) -> Entry:
    """If the review cannot be read the photo has failed, since its answer may be wrong."""
    try:
        review = survey.review(name)
    except SurveyError as error:
        result, review = result.model_copy(update={"answer": None, "error": str(error)}), None
    return reviewed_entry(result, review, lambda: survey.photo(name, limits))


def _add(entry: Entry, reports: list[Report]) -> None:
    for report in reports:
        report.add_entry(entry)


def _with_pixels(survey: Survey, name: str, entry: Entry, limits: Limits) -> Entry:
    with suppress(WallscanError):
        return replace(entry, rgb=survey.photo(name, limits).rgb) if entry.answer else entry
    return entry


def _needs_overlay(survey: Survey, name: str, if_missing: bool) -> bool:
    overlay = survey.overlay_path(name)
    if not overlay.exists():
        return if_missing
    sources = (survey.photos[name].result_path, survey.review_path(name))
    return any(path.exists() and path.stat().st_mtime_ns > overlay.stat().st_mtime_ns for path in sources)
