"""A stored survey, its reviews and a saved inspection open whole on the command line and in Python."""

import json
import shutil

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from wallscan import Inspection, Review

from tests.released.samples import SAMPLES, TITLE_PAGE, assert_same_table, run, table
from tests.reports import text_of

STORED = SAMPLES / "survey"
PHOTOS = ["north/1.jpg", "north/2.jpg", "north/3.jpg", "pier.jpg"]
TABLES = ["findings.csv", "quantities.csv", "summary.csv", "maps/wall-map-1.csv"]


@pytest.fixture
def survey(tmp_path):
    """A copy without the tables, so that any table in it is new."""
    shutil.copytree(SAMPLES / "photos", tmp_path / "photos")
    return shutil.copytree(STORED, tmp_path / "survey", ignore=shutil.ignore_patterns("*.csv", "*.dxf"))


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items() if key != "format_version")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def pictures_in(pdf):
    with pypdfium2.PdfDocument(pdf.read_bytes()) as pages:
        pictures = (each for page in pages for each in page.get_objects() if isinstance(each, pypdfium2.PdfImage))
        return [picture.get_bitmap().to_pil().convert("L") for picture in pictures]


def missing_from(pdf, *texts):
    printed = text_of(pdf.read_bytes())
    return [text for text in (*TITLE_PAGE.values(), *texts) if text not in printed]


@pytest.mark.parametrize("name", PHOTOS)
def test_every_value_of_an_answer_is_read(name):
    stored = json.loads((STORED / f"results/{name}.json").read_bytes())["answer"]
    assert holds(Inspection.model_validate(stored).model_dump(mode="json"), stored)


def test_every_kind_of_step_of_a_review_is_read():
    stored = (STORED / "reviews/pier.jpg.json").read_bytes()
    review = Review.model_validate_json(stored)
    assert [step.action for step in review.steps] == ["reject", "relabel", "join", "draw", "gauge", "exclude", "note"]
    assert holds(review.model_dump(mode="json"), json.loads(stored))


def test_a_survey_is_written_up_again_with_the_same_tables_and_words(survey):
    result = run("report", survey)
    assert result.exit_code == 1 and "empty.jpg: not judged. The file is empty" in result.stderr
    for name in TABLES:
        assert_same_table(table(survey / name), table(STORED / name))
    notes = "Wet below the bearing", "Seen from the towpath", "Runs through to the back", "Tie hole"
    assert missing_from(survey / "report.pdf", *notes, "20 November 2026", "Pier 4", "wallnet 2.0.0") == []
    assert (survey / "maps/wall-map-1.dxf").is_file()
    assert all((survey / f"overlays/{name}.jpg").is_file() for name in PHOTOS)


def test_the_stored_alignment_gives_the_wall_map_and_its_picture_without_the_photos(survey):
    shutil.rmtree(survey.parent / "photos/north")
    run("report", survey, "--report-photos", 0)
    assert_same_table(table(survey / "maps/wall-map-1.csv"), table(STORED / "maps/wall-map-1.csv"))
    (mosaic,) = pictures_in(survey / "report.pdf")
    for number, left in ((1, 0), (2, 200), (3, 400)):
        shown = mosaic.resize((800, 300)).crop((left, 0, left + 400, 300))
        with Image.open(SAMPLES / f"photos/north/{number}.jpg") as photo:
            assert np.median(np.abs(np.int16(shown) - np.int16(photo.convert("L")))) <= 3


@pytest.mark.usefixtures("plain_model")
def test_a_survey_that_is_run_again_with_another_model_keeps_what_people_added(survey):
    run("survey", survey.parent / "photos", "--out", survey)
    photos = {row["file"]: row for row in table(survey / "summary.csv")}
    assert [(photos[name]["models"], photos[name]["wall_map"], photos[name]["checked"]) for name in PHOTOS] == [
        *[("plain:1.0.0", "Wall map 1", "no")] * 3,
        ("plain:1.0.0", "", "yes"),
    ]
    (spall,) = (row for row in table(survey / "findings.csv") if row["defect"] == "spall")
    assert (spall["origin"], float(spall["area_mm2"])) == ("manual", pytest.approx(1778, rel=0.03))
    assert missing_from(survey / "report.pdf", "Wet below the bearing", "Seen from the towpath") == []
    assert all((survey / f"overlays/{name}.jpg").is_file() for name in PHOTOS)


def test_a_saved_inspection_is_unpacked_with_the_tables_that_the_page_gave(tmp_path):
    out = tmp_path / "survey"
    result = run("survey", SAMPLES / "page/inspection.wallscan", "--out", out)
    assert result.exit_code == 1 and "broken.jpg: not judged" in result.stderr
    assert_same_table(table(out / "quantities.csv"), table(SAMPLES / "page/quantities.csv"))
    findings = [row for row in table(SAMPLES / "page/findings.csv") if row["defect"] != "failed"]
    assert_same_table(table(out / "findings.csv"), findings)
    assert missing_from(out / "report.pdf", "Süd", "Behind the downpipe", "Still moving") == []
    assert {(520, 480), (400, 480)} <= {picture.size for picture in pictures_in(out / "report.pdf")}
    assert sorted(path.name for path in (out / "photos").iterdir()) == ["abutment.jpg", "broken.jpg", "parapet.jpg"]
