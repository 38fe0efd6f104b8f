"""The formats that a report comes in."""

from typing import Literal, NamedTuple, Protocol

from wallscan.arrays import RgbImage
from wallscan.report.geometry import CocoReport, DxfReport, GeoJsonReport
from wallscan.report.pdf import DEFAULT_TITLE, PdfReport
from wallscan.report.spreadsheet import CsvReport
from wallscan.schema.answer import Answer

Format = Literal["pdf", "csv", "coco", "geojson", "dxf"]


class FileType(NamedTuple):
    suffix: str
    media_type: str


FILE_TYPES: dict[Format, FileType] = {
    "pdf": FileType(".pdf", "application/pdf"),
    "csv": FileType(".csv", "text/csv"),
    "coco": FileType(".json", "application/json"),
    "geojson": FileType(".geojson", "application/geo+json"),
    "dxf": FileType(".dxf", "image/vnd.dxf"),
}


class Report(Protocol):
    """Takes answers one at a time, fresh or stored. Only the PDF looks at the pixels."""

    def add(self, name: str, answer: Answer, rgb: RgbImage | None = None) -> None: ...

    def finish(self) -> bytes: ...


def start_report(kind: Format, title: str = DEFAULT_TITLE) -> Report:
    if kind == "pdf":
        return PdfReport(title)
    others: dict[Format, type[Report]] = {
        "csv": CsvReport,
        "coco": CocoReport,
        "geojson": GeoJsonReport,
        "dxf": DxfReport,
    }
    return others[kind]()
