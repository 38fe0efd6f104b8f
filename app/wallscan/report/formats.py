"""The formats that a report comes in."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from wallscan.report.coco import CocoReport
from wallscan.report.dxf import DxfReport
from wallscan.report.entry import Report
from wallscan.report.geojson import GeoJsonReport
from wallscan.report.pdf import PdfReport
from wallscan.report.quantities import QuantitiesReport
from wallscan.report.spreadsheet import CsvReport
from wallscan.schema.stored import TitlePage

Format = Literal["pdf", "csv", "quantities", "coco", "geojson", "dxf"]


class FileType(NamedTuple):
    suffix: str
    media_type: str
    start: Callable[[TitlePage], Report]


FILE_TYPES: dict[Format, FileType] = {
    "pdf": FileType(".pdf", "application/pdf", PdfReport),
    "csv": FileType(".csv", "text/csv", lambda _: CsvReport()),
    "quantities": FileType(".quantities.csv", "text/csv", lambda _: QuantitiesReport()),
    "coco": FileType(".json", "application/json", lambda _: CocoReport()),
    "geojson": FileType(".geojson", "application/geo+json", lambda _: GeoJsonReport()),
    "dxf": FileType(".dxf", "image/vnd.dxf", lambda _: DxfReport()),
}


def start_report(kind: Format, title: str | TitlePage = "") -> Report:
    return FILE_TYPES[kind].start(TitlePage(title=title) if isinstance(title, str) else title)


def format_of_name(name: str) -> Format | None:
    """The format whose ending fits the most of a file's name."""
    fitting = [kind for kind, file_type in FILE_TYPES.items() if f".{name.lower()}".endswith(file_type.suffix)]
    return max(fitting, key=lambda kind: len(FILE_TYPES[kind].suffix), default=None)
