"""`train`, `evaluate` and `models`, one after the other as a user runs them."""

import json
import shutil

import pytest
from typer.testing import CliRunner
from wallscan.cli.main import app
from wallscan.errors import BadModelError, BadOptionError
from wallscan.registry import Registry
from wallscan.schema.manifest import read_model
from wallscan.training.fitting import run
from wallscan.training.fitting.naming import choose_version
from wallscan.vocabulary import Defect, Task

from tests.training.exports import png, write
from tests.walls import Wall

METHOD, NAME = "rgb-max-likelihood", "my-rgb-max-likelihood"


def wallscan(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def train(data, out, *options):
    return wallscan("train", METHOD, data, "--out", out, "--threads", 1, *options)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    files = {}
    for seed in range(16):
        wall = Wall(200, 150, seed)
        if seed % 2:
            wall.efflorescence((50 + 6 * seed, 75), 60)
        files |= {f"images/{seed}.jpg": wall.jpeg(), f"masks/{seed}.png": png(wall.masks[Defect.EFFLORESCENCE])}
    return write(tmp_path_factory.mktemp("site") / "north wing", files)


@pytest.fixture(scope="module")
def models(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("models")
    train(data, out)
    return out


def test_a_new_model_has_its_figures_sources_and_command_and_no_path_of_this_machine(models, data):
    manifest, _ = read_model(models / NAME / "1.0.0")
    assert manifest.validation["efflorescence.iou"] > 0.8
    assert [source.name for source in manifest.sources] == ["north wing"]
    card = wallscan("models", "show", NAME, "--models-dir", models).stdout
    assert f"wallscan train {METHOD} 'north wing' --out models --name {NAME} --version 1.0.0 --seed 0" in card
    assert str(data.parent) not in card + manifest.model_dump_json()
    assert [path.name for path in models.iterdir()] == [NAME]


def test_a_new_model_is_served_beside_the_shipped_ones_and_replaces_no_default(models):
    registry = Registry.load([models])
    assert registry.find(NAME) is not registry.choose(Task.EFFLORESCENCE)
    listed = wallscan("models", "list", "--models-dir", models).stdout.splitlines()
    assert [f"{NAME}:1.0.0", "efflorescence"] in [line.split() for line in listed]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--name", METHOD, "--version", "2.0.0"), "is a shipped model"),
        (("--name", "../up"), "cannot name a model"),
        (("--version", "1.0.0"), "already exists"),
        (("--version", "2"), "not a version"),
    ],
)
def test_a_taken_or_bad_name_is_refused_before_any_work(models, data, options, cause):
    with pytest.raises(BadOptionError, match=cause):
        train(data, models, *options)


def test_versions_count_up_as_numbers(tmp_path):
    write(tmp_path, {"own/1.9.0/x": "", "own/1.10.3/x": "", "own/notes/x": ""})
    assert choose_version(tmp_path, "own", None) == "1.11.0"


def test_a_killed_run_leaves_no_model_and_resumes_to_the_same_weights(models, data, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(run, "score", lambda *_: 1 / 0)
        train(data, tmp_path)
    assert not (tmp_path / NAME).exists()
    assert "Resuming" in train(data, tmp_path).stderr
    assert read_model(tmp_path / NAME / "1.0.0") == read_model(models / NAME / "1.0.0")


def test_a_workspace_is_not_resumed_with_other_options(data, tmp_path):
    train(data, tmp_path / "out", "--workspace", tmp_path / "work")
    with pytest.raises(BadOptionError, match="other photos or options"):
        train(data, tmp_path / "out", "--workspace", tmp_path / "work", "--seed", 1)


def test_evaluate_repeats_the_cards_figures_and_warns_on_photos_that_were_fitted_on(models, data, tmp_path):
    page = tmp_path / "page.html"
    common = "evaluate", data, "--models-dir", models, "--model", NAME, "--label", "mask=efflorescence", "--out", page
    held_out = wallscan(*common)
    assert json.loads(held_out.stdout) == {f"{NAME}:1.0.0": read_model(models / NAME / "1.0.0")[0].validation}
    assert "flatter" not in page.read_text(encoding="utf-8")
    wallscan(*common, "--split", "all")
    assert "flatter" in page.read_text(encoding="utf-8")


def test_verify_names_a_damaged_model(models, tmp_path):
    folder = shutil.copytree(models, tmp_path / "copy") / NAME / "1.0.0"
    (folder / next(iter(read_model(folder)[0].files))).write_bytes(b"")
    result = CliRunner().invoke(app, ["models", "verify", "--models-dir", str(tmp_path / "copy")])
    assert isinstance(result.exception, BadModelError)
    assert f"FAILED  {NAME}:1.0.0" in result.stdout
    assert f"ok      {METHOD}:" in result.stdout
