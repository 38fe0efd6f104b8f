"""Write a survey's tables, maps, overlays and PDF from its site. No model runs."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel

from wallscan.errors import SurveyError
from wallscan.overlay.drawing import overlay_comment, overlay_jpeg
from wallscan.report.dxf import DxfReport
from wallscan.report.filling import Tally, fill_reports
from wallscan.report.formats import FILE_TYPES, Written, new_report
from wallscan.report.spreadsheet import map_table
from wallscan.schema.surveys import Format
from wallscan.site import ResolvedMap, ResolvedPhoto, Site
from wallscan.site.alignment import Aligner
from wallscan.site.resolving import IN_THIS_THREAD
from wallscan.survey.files import HEAD_BYTES
from wallscan.survey.folder import EXPORTS, MAPS, OWN_FILES, TITLE_PAGE, WRITTEN_UP, read_record, stamp_of
from wallscan.survey.store import Survey

OWN_FORMATS = cast(list[Format], list(OWN_FILES))


class _WrittenUp(BaseModel):
    """Which files were made from which revision of the survey."""

    format_version: Literal[1] = 1
    revision: str
    missing: dict[Format, int] = {}  # photos, in each file that is written
    not_aligned: int = 0


def write_up(
    survey: Survey, aligner: Aligner = IN_THIS_THREAD, report_photos: int | None = None, overlays: bool = False
) -> Tally:
    """Write the survey's own files anew. Draw the overlays that are out of date, and if asked the rest."""
    with survey.working():
        if report_photos is not None:
            survey.update_mark(report_photos=report_photos)
        survey = survey.reopened()
        return _write(survey, aligner, _WrittenUp(revision=survey.revision), OWN_FORMATS, overlays)


def bring_up_to_date(survey: Survey, aligner: Aligner, kind: Format = "pdf") -> None:
    """Write what is out of date of its own files and of ``kind``. The caller holds the survey's work lock."""
    written = _written_up(survey)
    if kinds := [each for each in dict.fromkeys([kind, *OWN_FORMATS]) if not _is_there(survey, written, each)]:
        _write(survey, aligner, written, sorted(kinds, key="pdf".__eq__), overlays=False)


def lags_behind(survey: Survey) -> bool:
    """Whether its reports are known to be out of date. An earlier release left only the files' dates to go by."""
    if not survey.finished or is_written_up(survey):
        return False
    report, title_page = stamp_of(_path(survey, "pdf")), stamp_of(survey.out / TITLE_PAGE)
    changes = filter(None, (title_page, *survey.reviews.stamps))
    return (
        not report
        or (survey.out / WRITTEN_UP).exists()
        or any(each.modified_ns > report.modified_ns for each in changes)
    )


def is_written_up(survey: Survey) -> bool:
    written = _written_up(survey)
    return all(_is_there(survey, written, kind) for kind in OWN_FORMATS)


def current_report(survey: Survey, kind: Format) -> Written | None:
    """If it is written, and follows the present photos and reviews."""
    written = _written_up(survey)
    with suppress(KeyError, FileNotFoundError):
        missing = written.missing[kind]
        return Written(_path(survey, kind).read_bytes(), missing, written.not_aligned)
    return None


def _written_up(survey: Survey) -> _WrittenUp:
    with suppress(SurveyError):
        written = read_record(_WrittenUp, survey.out / WRITTEN_UP)
        if written and written.revision == survey.revision and survey.finished:
            return written
    return _WrittenUp(revision=survey.revision)


def _is_there(survey: Survey, written: _WrittenUp, kind: Format) -> bool:
    return kind in written.missing and _path(survey, kind).exists()


def _path(survey: Survey, kind: Format) -> Path:
    return survey.out / (OWN_FILES.get(kind) or f"{EXPORTS}/wallscan-report{FILE_TYPES[kind].suffix}")


def _write(survey: Survey, aligner: Aligner, written: _WrittenUp, kinds: list[Format], overlays: bool) -> Tally:
    """Each file can be fetched as soon as it is there, so the tables do not wait for the PDF."""
    survey.check_finished()
    survey.remove_drafts()
    site = Site(survey, aligner)
    reports = {kind: new_report(kind, site, survey.title_page, survey.mark.report_photos) for kind in kinds}
    if not written.missing:
        survey.remove_extras()
    tally = fill_reports(site, [*reports.values(), *([] if written.missing else [_OwnFiles(survey, overlays)])])
    written.not_aligned, tally.unused_reviews = tally.not_aligned, survey.reviews.count_unused()
    for kind, report in reports.items():
        content, written.missing[kind], _ = Written.of(report, tally)
        survey.write({_path(survey, kind): content, survey.out / WRITTEN_UP: written})
        tally.missing_pictures += report.missing_pictures
    return tally


class _OwnFiles:
    """Writes each photo's overlay and each map's files as they come."""

    def __init__(self, survey: Survey, every_overlay: bool) -> None:
        self._survey, self._every_overlay = survey, every_overlay

    def add(self, photo: ResolvedPhoto) -> None:
        path, wanted = self._survey.overlay_path(photo.name), self._every_overlay
        if photo.answer and path.exists():
            with path.open("rb") as file:
                wanted = overlay_comment(photo.answer) not in file.read(HEAD_BYTES)
        if photo.answer and wanted and (rgb := photo.pixels()) is not None:
            self._survey.write({path: overlay_jpeg(rgb, photo.answer)})

    def add_map(self, wall: ResolvedMap) -> None:
        drawing = DxfReport(in_pixels=wall.answer.scale is None)
        drawing.add_map(wall)
        stem = self._survey.out / MAPS / wall.name.lower().replace(" ", "-")
        self._survey.write({stem.with_suffix(".dxf"): drawing.finish(), stem.with_suffix(".csv"): map_table(wall)})
