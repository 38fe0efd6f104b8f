import json

import pypdfium2
import pytest
from typer.testing import CliRunner
from wallscan.cli.main import app

from tests.compare import visits
from tests.compare.visits import photos, wall


@pytest.fixture(autouse=True)
def _model_and_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("wallscan.settings.Settings.load_registry", lambda _: visits.registry())
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_two_photos_are_compared_in_words(tmp_path):
    for name, photo in zip(("old.png", "new.png"), photos(wall(share=0.7), wall()), strict=True):
        (tmp_path / name).write_bytes(photo)
    result = run("compare", "old.png", "new.png", "--mm-per-px", "0.5")
    headline, change = result.stdout.splitlines()
    assert (result.exit_code, headline) == (0, "old.png → new.png: Grown: 1 crack grown.")
    assert change.startswith("  crack C1 → C1  grown: width ") and change.endswith(" mm longer")


def test_a_survey_and_a_folder_are_paired_by_what_their_photos_show(tmp_path):
    opened, same = photos(wall(2, seed=1), wall(4, seed=1)), photos(wall(seed=2), wall(seed=2))
    folders = {
        "may": {"a.png": opened[0], "b.png": same[0], "c.png": wall(seed=3).jpeg()},
        "june": {"a.png": same[1], "b.png": opened[1], "broken.jpg": b"\xff\xd8\xff"},
    }
    for folder, files in folders.items():
        (tmp_path / folder).mkdir()
        for name, content in files.items():
            (tmp_path / folder / name).write_bytes(content)
    run("survey", "may", "--out", "may-survey")
    result = run("compare", "may-survey", "june", "--json", "--out", "changes.pdf")
    pairs = [
        (line["before_file"], line["after_file"], line["verdict"])
        for line in map(json.loads, result.stdout.splitlines())
    ]
    assert pairs == [("a.png", "b.png", "grown"), ("b.png", "a.png", "unchanged")]
    assert result.exit_code == 1 and "broken.jpg (later): not compared" in result.stderr
    text = "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "changes.pdf"))
    assert "c.png (earlier)" in text and "No later photo was found" in text
