import csv
import io
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from wallscan.report.sheet import as_text, csv_line


@given(st.text(';,\t\r\n" =+-@a1', max_size=12))
@example("wall;=1+1;.jpg")
@example('wall;"=1+1";.jpg')
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_expects(separator, text):
    line = csv_line(("first", "second"), {"first": text, "second": text}).decode()
    cells = [cell for row in csv.reader(io.StringIO(line, newline=""), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r"\s*[=+\-@]", cell)]


@pytest.mark.parametrize("cell", ["pier-4; north", "a=b", -1.5, None])
def test_harmless_cells_stay_as_they_are(cell):
    assert as_text(cell) == cell
