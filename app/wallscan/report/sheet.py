"""CSV that a spreadsheet opens safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# Where Excel expects semicolons or tabs, it begins a cell after each of them, even inside quotes.
FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])|^(?=[\t\r])""")


def as_text(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula; an apostrophe stops it."""
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    """The cells must be safe already."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")


def csv_line(columns: Sequence[str], cells: Mapping[str, object]) -> bytes:
    return csv_lines([(as_text(cells.get(column)) for column in columns)])


def csv_file(columns: Sequence[str], lines: Iterable[bytes]) -> bytes:
    return b"".join((codecs.BOM_UTF8, csv_lines([columns]), *lines))  # the mark tells Excel that it is UTF-8
