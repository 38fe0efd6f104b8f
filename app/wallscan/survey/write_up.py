"""Make reports from a survey's stored answers and reviews. No model runs."""

import heapq
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

from wallscan.errors import SurveyError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.report.entry import STATUSES, Entry, Report
from wallscan.report.overlay import overlay_jpeg
from wallscan.report.pdf import PdfReport
from wallscan.report.quantities import QuantitiesReport
from wallscan.report.spreadsheet import CsvReport
from wallscan.review.entries import reviewed_entry
from wallscan.storage.whole import write_whole
from wallscan.survey.store import FINDINGS, QUANTITIES, REPORT, SUMMARY, Survey
from wallscan.survey.summary import SummaryReport

REPORT_PHOTOS = 50


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    reused: int = 0
    other_files: int = 0
    missing_pictures: int = 0
    unused_reviews: int = 0

    def describe(self) -> str:
        statuses = ", ".join(f"{status} {self.statuses[status]}" for status in STATUSES if self.statuses[status])
        counts = {
            "Kept from an earlier run": self.reused,
            "Other files passed over": self.other_files,
            "Not shown, because the file is gone or has changed": self.missing_pictures,
            "Reviews whose photo is gone or has changed": self.unused_reviews,
        }
        others = "".join(f" {words}: {count}." for words, count in counts.items() if count)
        return f"Photos: {self.statuses.total()} ({statuses}).{others}"


def write_up(survey: Survey, limits: Limits, report_photos: int = REPORT_PHOTOS, overlays: bool = False) -> Tally:
    """Write the survey's own tables and PDF. Draw the overlays that are out of date, and if asked the missing ones."""
    reports = {
        FINDINGS: CsvReport(every_photo=False),
        QUANTITIES: QuantitiesReport(),
        SUMMARY: SummaryReport(),
        REPORT: PdfReport(survey.title_page),
    }
    tally = fill_reports(survey, reports.values(), limits, report_photos)
    for name, report in reports.items():
        write_whole(survey.out / name, report.finish())
    for name in survey.photos:
        if _needs_overlay(survey, name, overlays):
            entry = _with_pixels(survey, name, survey_entry(survey, name, limits), limits)
            if entry.answer and entry.rgb is not None:
                write_whole(survey.overlay_path(name), overlay_jpeg(entry.rgb, entry.answer))
    return tally


def fill_reports(survey: Survey, reports: Collection[Report], limits: Limits, report_photos: int) -> Tally:
    """Add every photo to each report, and the ``report_photos`` worst with their pixels. Only those stay in memory."""
    if not survey.finished:
        raise SurveyError(f"The survey in {survey.out} is not finished. Run `wallscan survey` again to resume it.")
    tally, worst = Tally(), list[tuple[float, str, Entry]]()
    illustrated = [report for report in reports if report.shows_pictures]
    plain = [report for report in reports if not report.shows_pictures]
    for listed in sorted(survey.photos.values(), key=lambda listed: (listed.element, listed.name)):
        entry = survey_entry(survey, listed.name, limits)
        tally.statuses[entry.status] += 1
        if entry.error:
            tally.failures.append(f"{entry.name}: not judged. {entry.error}")
        _add(entry, plain)
        heapq.heappush(worst, (entry.severity if entry.answer else -1, listed.name, entry))
        if len(worst) > report_photos:
            _add(heapq.heappop(worst)[-1], illustrated)
    for _, name, entry in worst if illustrated else ():
        shown = _with_pixels(survey, name, entry, limits)
        tally.missing_pictures += bool(entry.answer) and shown.rgb is None
        _add(shown, illustrated)
    tally.unused_reviews = survey.count_unused_reviews()
    return tally


def survey_entry(survey: Survey, name: str, limits: Limits) -> Entry:
    """The photo as its review leaves it. If the review cannot be read it has failed, since the answer may be wrong."""
    result = survey.result(name)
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
