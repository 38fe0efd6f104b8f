"""The formats that a report comes in."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, get_args

import simplejpeg

from wallscan.arrays import RgbImage
from wallscan.photo import Photo
from wallscan.photo.thumbnail import thumbnail_base64
from wallscan.report.coco import CocoReport
from wallscan.report.dxf import DxfReport
from wallscan.report.filling import Report, Tally, fill_reports
from wallscan.report.geojson import GeoJsonReport
from wallscan.report.pdf import PdfReport
from wallscan.report.quantities import QuantitiesReport
from wallscan.report.spreadsheet import CsvReport
from wallscan.report.summary import SummaryReport
from wallscan.schema.answer import Answer, Inspection
from wallscan.schema.stored import StoredPhoto, TitlePage
from wallscan.schema.surveys import Format, NamedFormat
from wallscan.site import HeldRecords, Site

HELD_QUALITY = 95  # of a photo that waits for its place in a PDF


class FileType(NamedTuple):
    suffix: str
    media_type: str
    start: Callable[[], Report] | None = None


FILE_TYPES: dict[Format, FileType] = {
    "pdf": FileType(".pdf", "application/pdf"),
    "csv": FileType(".csv", "text/csv", CsvReport),
    "quantities": FileType(".quantities.csv", "text/csv", QuantitiesReport),
    "summary": FileType(".summary.csv", "text/csv", SummaryReport),
    "findings": FileType(".findings.csv", "text/csv", partial(CsvReport, every_photo=False)),
    "coco": FileType(".json", "application/json", CocoReport),
    "geojson": FileType(".geojson", "application/geo+json", GeoJsonReport),
    "dxf": FileType(".dxf", "image/vnd.dxf", DxfReport),
}


class Written(NamedTuple):
    content: bytes
    missing: int  # photos that failed, or that the format cannot hold
    not_aligned: int

    @classmethod
    def of(cls, report: Report, tally: Tally) -> "Written":
        return cls(report.finish(), len(tally.failures) + len(report.omitted), tally.not_aligned)


def new_report(kind: Format, site: Site, title_page: TitlePage, most_pictures: int | None = None) -> Report:
    start = FILE_TYPES[kind].start
    return start() if start else PdfReport(site, title_page, most_pictures)


def write_report(kind: Format, site: Site, title_page: TitlePage) -> Written:
    report = new_report(kind, site, title_page)
    return Written.of(report, fill_reports(site, [report]))


class ReportBuilder:
    """A report for Python programs, which takes answers one at a time."""

    def __init__(self, kind: Format, title_page: TitlePage) -> None:
        self._kind, self._title_page, self._records = kind, title_page, HeldRecords()

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None, element: str | None = None) -> None:
        """With its pixels a photo is shown, and aligned with the others of its element."""
        labels = [defect for defect, found in answer.defects.items() if found.present]
        inspection = Inspection.model_construct(
            **{name: getattr(answer, name) for name in Answer.model_fields}, labels=labels
        )
        stored, photo = StoredPhoto(file=name, element=element, answer=inspection), None
        if rgb is not None:
            stored.thumbnail_jpeg = thumbnail_base64(rgb)
            if self._kind == "pdf":
                photo = partial(_held_photo, simplejpeg.encode_jpeg(rgb.copy(), HELD_QUALITY), answer.photo.sha256)
        self._records.add(stored, photo)

    def add_failure(self, name: str, reason: str, element: str | None = None) -> None:
        self._records.add(StoredPhoto(file=name, element=element, error=reason))

    def finish(self) -> bytes:
        return write_report(self._kind, Site(self._records), self._title_page).content


def _held_photo(jpeg: bytes, sha256: str) -> Photo:
    return Photo(simplejpeg.decode_jpeg(jpeg), sha256)


def start_report(kind: Format, title: str | TitlePage = "") -> ReportBuilder:
    return ReportBuilder(kind, TitlePage(title=title) if isinstance(title, str) else title)


def format_of_name(name: str) -> Format | None:
    """The format whose ending fits the most of a file's name."""
    # A file that is named `findings.csv` is a plain CSV report, so the survey's two own tables have no ending.
    named = {kind: file_type for kind, file_type in FILE_TYPES.items() if kind in get_args(NamedFormat)}
    fitting = [kind for kind, file_type in named.items() if f".{name.lower()}".endswith(file_type.suffix)]
    return max(fitting, key=lambda kind: len(FILE_TYPES[kind].suffix), default=None)
