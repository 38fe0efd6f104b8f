import re

import numpy as np
import pytest
from wallscan.errors import BadDatasetError
from wallscan.training.datasets.intake import load_dataset
from wallscan.training.evaluation.comparison import compare
from wallscan.vocabulary import Defect, Task

from tests.training.exports import MASK, labelme, photo, shape, write
from tests.walls import model_of

ALWAYS, NEVER = model_of({Defect.SPALL: MASK * 255}, "always"), model_of({}, "never")
ELSEWHERE = model_of({Defect.SPALL: np.flip(MASK * 255).copy()}, "elsewhere")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"a.json": labelme(shape()), "a.jpg": photo(0), "b.json": labelme(shape()), "b.jpg": photo(1)}
    root = write(tmp_path_factory.mktemp("site"), files | {"sound/R&D's.jpg": photo(2)})
    return load_dataset(root), root


def test_the_page_shows_each_models_matrix_curves_and_kind_of_mistake(site):
    comparison = compare([ALWAYS, NEVER, ELSEWHERE], *site)
    figures, page = comparison.figures(), comparison.page()
    assert [each["spall.found"] for each in figures.values()] == [1, 0, 1]
    assert re.findall(r'\)">(\d+)</td>', page) == list("201002012010")
    assert page.count("<polyline") == 9
    mistakes = re.findall(r"<b>([\w ]+),", page)
    assert mistakes == ["False alarm", "Missed", "Missed", "False alarm", "Poor mask", "Poor mask"]


def test_the_page_keeps_file_names_as_text_and_fetches_nothing(site):
    page = compare([ALWAYS], *site).page()
    assert "R&amp;D&#39;s.jpg" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_models_for_other_defects_are_refused(site):
    with pytest.raises(BadDatasetError, match="not labelled for the defects"):
        compare([model_of({}, tasks=[Task.BUGHOLE])], *site)
