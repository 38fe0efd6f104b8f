import inspect
import json

import pytest
from typer.testing import CliRunner
from wallscan import Options, WallscanError
from wallscan.api.app import create_app
from wallscan.cli import flags
from wallscan.cli.main import app
from wallscan.settings import Settings

from tests.servers import in_thread
from tests.stand_ins import encode, wall

pytestmark = pytest.mark.usefixtures("plain_model")


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "north").mkdir()
    files = {"a.png": wall(4), "north/a.png": wall(), "[red]dark.png": wall() // 12}
    for name, rgb in files.items():
        (tmp_path / name).write_bytes(encode(rgb))
    (tmp_path / "cut.png").write_bytes(encode(wall())[:999])


def run(*arguments):
    return CliRunner().invoke(app, ["inspect", *arguments], catch_exceptions=False)


def test_the_table_gives_sizes_and_ratings():
    printed = run("a.png", "north/a.png", "--mm-per-px", "0.5")
    assert printed.exit_code == 0
    for words in ("a.png: 1 crack", "mm long", "category 2", "north/a.png: No defects found"):
        assert words in printed.stdout


def test_a_wall_that_could_not_be_seen_never_reads_as_intact():
    printed = run("[red]dark.png").stdout
    assert printed.startswith("[red]dark.png: Undetermined: photo too dark") and "No defects" not in printed


def test_a_bad_file_is_named_and_the_rest_go_on():
    printed = run("cut.png", "missing.png", "a.png", "--json")
    cut, missing, good = map(json.loads, printed.stdout.splitlines())
    assert "cut off" in cut["error"] and "No such file" in missing["error"] and good["labels"] == ["crack"]
    assert printed.exit_code == 1


def test_overlays_of_photos_with_one_name_stay_apart(tmp_path):
    run("a.png", "north/a.png", "--overlays", "out")
    assert len({path.read_bytes() for path in (tmp_path / "out").glob("a.png*.jpg")}) == 2


def test_a_service_gives_the_same_output(monkeypatch):
    arguments = ("a.png", "cut.png", "--json", "--mask", "rle", "--no-marker")
    with in_thread(create_app(Settings(api_keys="key"))) as url:
        with pytest.raises(WallscanError, match="needs an API key"):
            run(*arguments, "--url", url)
        monkeypatch.setenv("WALLSCAN_API_KEY", "key")
        assert run(*arguments, "--url", url).stdout == run(*arguments).stdout != ""


@pytest.mark.parametrize(
    ("flag", "value", "cause"), [("--mm-per-px", "0", "--mm-per-px"), ("--model", "x", "No model")]
)
def test_a_bad_option_stops_the_command(flag, value, cause):
    with pytest.raises(WallscanError, match=cause):
        run("a.png", flag, value)


def test_every_option_has_a_flag():
    assert Options.model_fields.keys() - inspect.signature(flags._flags).parameters.keys() == {"overlay"}
