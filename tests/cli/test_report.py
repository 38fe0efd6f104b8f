import pypdfium2
import pytest
from typer.testing import CliRunner
from wallscan.cli.main import app
from wallscan.settings import Settings

from tests.walls import damaged_wall

WALL = damaged_wall(320, 240)


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Settings, "load_registry", lambda self: WALL.inspector().registry)
    for folder in ("north", "south"):
        (tmp_path / "day" / folder).mkdir(parents=True)
        (tmp_path / "day" / folder / "1.jpg").write_bytes(WALL.jpeg())
    return tmp_path / "day"


def test_one_run_writes_several_formats_and_keeps_namesakes_apart(photos):
    result = CliRunner().invoke(app, ["report", "day", "--mm-per-px", "0.2", "-o", "out/a.PDF", "-o", "out/a.csv"])
    table = (photos.parent / "out" / "a.csv").read_text(encoding="utf-8-sig")
    assert result.exit_code == 0 and "north/1.jpg" in table and "south/1.jpg" in table
    assert (photos.parent / "out" / "a.PDF").read_bytes().startswith(b"%PDF")


def test_a_bad_file_is_listed_and_the_rest_are_reported(photos):
    (photos / "empty.jpg").touch()
    result = CliRunner().invoke(app, ["report", "day"])
    pages = pypdfium2.PdfDocument((photos.parent / "report.pdf").read_bytes())
    assert result.exit_code == 1 and "empty.jpg: not judged" in result.stderr
    assert all(name in pages[0].get_textpage().get_text_range() for name in ("empty.jpg", "north/1.jpg"))


@pytest.mark.parametrize("command", [["report", "day"], ["marker"]])
def test_a_photo_is_never_written_over(photos, command):
    before = (photos / "north" / "1.jpg").read_bytes()
    assert CliRunner().invoke(app, [*command, "-o", "day/north/1.jpg"]).exit_code == 2
    assert (photos / "north" / "1.jpg").read_bytes() == before


def test_the_marker_command_writes_the_card(photos):
    assert CliRunner().invoke(app, ["marker", "--paper", "Letter"]).exit_code == 0
    assert pypdfium2.PdfDocument((photos.parent / "wallscan-marker.pdf").read_bytes())[0].get_size() == (612, 792)
