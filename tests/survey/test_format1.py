"""``format1/`` is a survey of rendered walls as wallscan 0.1.0 wrote it. It must open whole in every release."""

import json
import shutil
from pathlib import Path

import pytest
from wallscan.schema.stored import StoredPhoto
from wallscan.survey.store import Survey
from wallscan.survey.write_up import write_up

from tests.reports import text_of
from tests.surveys import summary, survey, table

FORMAT_1 = Path(__file__).parent / "format1"


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items() if key != "severity")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["north/damaged.jpg", "dark.jpg", "sound.jpg", "empty.jpg"])
def test_every_stored_value_is_read(name):
    stored = (FORMAT_1 / "survey" / "results" / f"{name}.json").read_bytes()
    assert holds(StoredPhoto.model_validate_json(stored).model_dump(mode="json"), json.loads(stored))


@pytest.fixture
def old(tmp_path):
    """A copy, told where its photos now are as the manual says."""
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    mark = tmp_path / "survey" / "survey.json"
    mark.write_text(mark.read_text().replace('"/photos"', json.dumps(str(tmp_path / "photos"))))
    return tmp_path / "survey"


def test_it_is_written_up_again_with_the_same_figures(old):
    before = summary(old)
    tally = write_up(Survey(old))
    assert all(map(holds, summary(old), before)) and len(summary(old)) == 4 and not tally.missing_pictures
    findings = table(old, "findings")
    assert [(row["element"], row["number"]) for row in findings] == [
        ("north", n) for n in ("C1", "C2", "B1", "B2", "B3")
    ]
    assert "wallnet 1.0.0" in text_of((old / "report.pdf").read_bytes())


@pytest.mark.usefixtures("plain_model")
def test_it_can_be_run_again_and_keeps_its_overlays(old):
    assert survey(old.parent / "photos", old).statuses.total() == 4
    assert len(list((old / "overlays").rglob("*.jpg"))) == 3
