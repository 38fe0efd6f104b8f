import numpy as np
import pytest
from wallscan.errors import BadDatasetError
from wallscan.training.reproduce.feature_table import read_feature_table

ROWS, CLASSES = np.random.default_rng(0).normal(size=(20, 108)).round(3), np.arange(20) % 2
TEXT = "".join(",".join(map(str, [*row, label])) + "\n" for row, label in zip(ROWS, CLASSES, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TEXT.replace(",", ";").replace(".", ",").encode(),
        TEXT.replace(",", "\t").encode("utf-16"),
        (",".join(f"x{column}" for column in range(109)) + "\n" + TEXT + "," * 108).encode(),
    ],
    ids=["plain", "BOM and empty rows", "decimal comma", "UTF-16 with tabs", "header"],
)
def test_a_table_reads_the_same_however_it_was_saved(content, tmp_path):
    (tmp_path / "table.csv").write_bytes(content)

    rows, classes = read_feature_table(tmp_path / "table.csv")

    np.testing.assert_array_equal(rows, ROWS)
    np.testing.assert_array_equal(classes, CLASSES)


@pytest.mark.parametrize(
    ("text", "message"),
    [(TEXT + "1,2,3\n", "Line 21"), (TEXT.replace(",1\n", ",2\n"), "Line 2 "), ("", "at least 10 rows")],
    ids=["short row", "third class", "empty"],
)
def test_a_wrong_table_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "table.csv").write_text(text)

    with pytest.raises(BadDatasetError, match=message):
        read_feature_table(tmp_path / "table.csv")
