"""Read a CSV file, as any spreadsheet saves it, into typed rows."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, FiniteFloat, ValidationError, ValidationInfo

from wallscan.errors import WallscanError
from wallscan.schema.problem import first_fault

Row = TypeVar("Row", bound=BaseModel)

SEPARATORS = ",;\t|"
# What other code pages become when read as Windows-1252, and Western text never holds.
NOT_WESTERN = re.compile(r"[\0\ufffd]|[^\0-\x7f]{3}|[£¥³¹Ÿ][a-zß-ÿ]")
TITLE_LINES = 20  # the most that may stand above the header


def _with_decimal_point(cell: Any, info: ValidationInfo) -> Any:
    if not isinstance(cell, str):
        return cell
    # Spreadsheets put semicolons between cells where the decimal mark is a comma, and a point groups thousands.
    marks = ",." if info.context == ";" else ","
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{marks}]\d{{3}}", cell):
        raise ValueError("this may be thousands or a fraction; drop the mark, or add a 0 to the fraction")
    return cell.replace(",", ".")


Number = Annotated[FiniteFloat, BeforeValidator(_with_decimal_point)]
"""A cell such as 0.25 or 0,25."""


def read_rows(path: Path, kind: type[Row], refusal: type[WallscanError]) -> dict[int, Row]:
    """The rows by line number. Columns are ``kind``'s fields, in any order and letter case.

    The header is the first line that names every required field. An empty cell takes its field's default.
    Raises ``refusal`` with the line, the column and the value.
    """
    required = [name for name, field in kind.model_fields.items() if field.is_required()]
    try:
        lines = io.StringIO(_text(path.read_bytes()), newline="").readlines()
        return dict(_rows(lines, kind, *_header(lines, required)))
    except ValueError as error:
        raise refusal(f"{path.name}, {error}.") from error


def _text(content: bytes) -> str:
    """Excel saves UTF-8, UTF-16, or a code page that the file does not name. Of those, only the Western is taken."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if odd := NOT_WESTERN.search(text):
        raise ValueError(f"line {len(text[: odd.end()].splitlines())}: its encoding is unclear. Save it as CSV UTF-8")
    return text


def _header(lines: list[str], required: Collection[str]) -> tuple[int, str, list[str]]:
    """Its line number, its separator and its names."""
    for number, line in enumerate(lines[:TITLE_LINES], 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            names = [re.sub(r"[\s-]+", "_", name.strip('"\ufeff \t\r\n').lower()) for name in line.split(separator)]
            if set(names).issuperset(required):
                if twice := [name for name, count in Counter(names).items() if name and count > 1]:
                    raise ValueError(f"line {number}: the column {twice[0]} is there twice")
                return number, separator, names
    raise ValueError(f"line 1: expected a header with the columns {', '.join(required)}")


def _rows(lines: list[str], kind: type[Row], top: int, separator: str, names: list[str]) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(islice(lines, top, None), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise csv.Error(f"it has more cells than the header; put quotes around text that holds {separator!r}")
            if filled := {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}:
                yield top + reader.line_num, kind.model_validate(filled, context=separator)
    except csv.Error as error:
        raise ValueError(f"line {top + reader.line_num}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        column = "".join([f", {name}" for name in first["loc"] if name in names][-1:])
        value = f" ({first['input'][:40]!r})" if isinstance(first["input"], str) else ""
        raise ValueError(f"line {top + reader.line_num}{column}{value}: {first_fault(error).cause}") from error
