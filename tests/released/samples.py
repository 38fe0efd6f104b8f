"""What commit 7eeea88 (wallscan 0.2.0) stored. It must open whole in every release, so never change or remake it.

That commit's code made all of ``7eeea88/``, from rendered walls:

- ``survey/`` is what ``wallscan survey photos --overlays`` wrote with wallnet 2.0.0 and two reviews, less the PDF.
  The one edit made the folder in ``survey.json`` relative.
- ``page/`` is one inspection on the page in Chromium: the saved file, the two downloaded tables, and all of IndexedDB.
  In that dump a blob or a file is an object with ``$base64``, and ``undefined`` is one with ``$undefined``.
- ``models/`` holds a few fixed filters with wallnet's inputs and outputs, exported and published as a trained network.
"""

from pathlib import Path

import pytest
from typer.testing import CliRunner
from wallscan.cli.main import app

from tests.reports import rows_of

SAMPLES = Path(__file__).parent / "7eeea88"
TITLE_PAGE = {
    "Title": "Mill Lane bridge",
    "Client": "Harbour Trust",
    "Site": "Mühlenweg 4",
    "Inspector": "A. Berg",
    "Conclusion": "Repair the pier before winter.",
}
TOLERANCE = 0.03  # wall maps, carried scales and corrected findings are measured anew for each report
OF_THE_WRITER = ("wallscan_version", "format_version")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table(path):
    return rows_of(path.read_bytes())


def assert_same_table(rows, stored):
    """Each stored cell is there again. A later release may add columns."""
    assert len(rows) == len(stored)
    for row, stored_row in zip(rows, stored, strict=True):
        for column, cell in stored_row.items():
            if _is_lasting(column, stored_row):
                assert _agrees(row[column], cell), f"{column} is {row[column]!r} and was {cell!r} in {stored_row}"


def _is_lasting(column, row):
    """Where a finding is measured anew, one pixel changes its id, and its box or angle by more than the tolerance."""
    measured_anew = row.get("origin") in ("corrected", "manual") or row.get("file", "").startswith("Wall map")
    return column not in OF_THE_WRITER and not (measured_anew and column in ("id", "angle_deg", "x0", "y0", "x1", "y1"))


def _agrees(cell, stored):
    try:
        return float(cell) == pytest.approx(float(stored), rel=TOLERANCE)
    except ValueError:
        return cell == stored
