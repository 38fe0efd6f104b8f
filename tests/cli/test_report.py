import base64
import json

import pypdfium2
import pytest
from typer.testing import CliRunner
from wallscan import Options
from wallscan.cli.main import app
from wallscan.errors import WallscanError
from wallscan.settings import Settings

from tests.reports import rows_of, text_of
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


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_one_run_writes_several_formats_and_keeps_namesakes_apart(photos):
    result = CliRunner().invoke(app, ["report", "day", "--mm-per-px", "0.2", "-o", "out/a.PDF", "-o", "out/a.csv"])
    table = (photos.parent / "out" / "a.csv").read_text(encoding="utf-8-sig")
    assert result.exit_code == 0 and "north/1.jpg" in table and "south/1.jpg" in table
    assert (photos.parent / "out" / "a.PDF").read_bytes().startswith(b"%PDF")


def test_a_bad_file_is_listed_and_the_rest_are_reported(photos):
    (photos / "empty.jpg").touch()
    result = CliRunner().invoke(app, ["report", "day"])
    text = text_of((photos.parent / "report.pdf").read_bytes())
    assert result.exit_code == 1 and "empty.jpg: not judged" in result.stderr
    assert all(part in text for part in ("empty.jpg The file is empty", "north 1 photo: 1 with defects"))


def test_the_csv_has_every_file_once(photos):
    (photos / ".empty.jpg").touch()
    result = run("report day/north day/north/../north/1.jpg day/.empty.jpg -o r.csv")
    rows = rows_of((photos.parent / "r.csv").read_bytes())
    assert result.exit_code == 1
    assert [(row["file"], row["defect"]) for row in rows if row["number"] in ("", "C1")] == [
        (".empty.jpg", "failed"),
        ("north/1.jpg", "crack"),
    ]


@pytest.mark.parametrize("name", ["r.json", "r.csv", "r.geojson", "r.dxf"])
def test_a_file_that_people_edit_is_replaced_only_when_asked(photos, name):
    (photos.parent / name).write_text("my corrections")
    refused = run(f"report day --mm-per-px 0.2 -o {name}")
    assert "--overwrite" in refused.stderr and (photos.parent / name).read_text() == "my corrections"
    assert run(f"report day --mm-per-px 0.2 -o {name} --overwrite").exit_code == 0
    assert b"north/1.jpg" in (photos.parent / name).read_bytes()


def test_a_format_that_cannot_be_written_does_not_cost_the_others(photos):
    result = run("report day -o z.dxf -o z.pdf")
    assert result.exit_code == 1 and "z.dxf was not written" in result.stderr
    assert [path.name for path in photos.parent.glob("z.*")] == ["z.pdf"]
    (photos / "photos.csv").write_text("file,mm_per_px\nnorth/1.jpg,0.2\n")
    result = run("report day -o z.dxf")
    assert result.exit_code == 1 and "south/1.jpg has no scale" in result.stderr and (photos.parent / "z.dxf").exists()


def test_a_survey_is_reported_again_with_no_model_and_keeps_its_title_page(photos, monkeypatch):
    assert run("survey day --out out --mm-per-px 0.2 --client Harbour").exit_code == 0
    monkeypatch.delattr(Settings, "load_registry")
    assert run("report out --conclusion Repair").exit_code == run("report out -o a.pdf --site Dock").exit_code == 0
    own, other = (text_of((photos.parent / name).read_bytes()) for name in ("out/report.pdf", "a.pdf"))
    assert "Harbour" in own and "Repair" in own and "Dock" not in own and "Harbour Site Dock" in other
    with pytest.raises(WallscanError, match="--mm-per-px does not apply"):
        run("report out --mm-per-px 0.3")


def test_an_inspection_saved_by_the_page_is_reported_and_unpacked(photos, monkeypatch):
    content = (photos / "north" / "1.jpg").read_bytes()
    photo = {
        "answer": WALL.inspector().inspect(content).model_dump(mode="json"),
        "photo_base64": base64.b64encode(content).decode(),
    }
    lines = [
        {"format": "wallscan-inspection", "format_version": 1, "photos": 2, "title_page": {"site": "Mill Lane"}},
        {"file": "../a.jpg", "element": "Pier", "review": {"checked": True, "note": "Wet"}, **photo},
        {"file": "../A.jpg", "error": "It timed out."},
    ]
    saved = "\n".join(map(json.dumps, lines))
    monkeypatch.delattr(Settings, "load_registry")
    for end in (-9, saved.rindex("\n")):
        (photos.parent / "site.wallscan").write_text(saved[:end])
        with pytest.raises(WallscanError, match="cut off"):
            run("survey site.wallscan --out out")
    (photos.parent / "site.wallscan").write_text(saved)
    assert run("report site.wallscan").exit_code == run("survey site.wallscan --out out").exit_code == 1
    for name in ("report.pdf", "out/report.pdf"):
        pdf = (photos.parent / name).read_bytes()
        assert b"/DCTDecode" in pdf and all(part in text_of(pdf) for part in ("Mill Lane", "Pier", "Wet", "timed out"))
    assert [path.read_bytes() for path in (photos.parent / "out" / "photos").iterdir()] == [content]


@pytest.mark.parametrize("command", [["report", "day"], ["marker"]])
def test_a_photo_is_never_written_over(photos, command):
    before = (photos / "north" / "1.jpg").read_bytes()
    assert CliRunner().invoke(app, [*command, "-o", "day/north/1.jpg"]).exit_code == 2
    assert (photos / "north" / "1.jpg").read_bytes() == before


def test_the_marker_command_writes_the_card(photos):
    assert CliRunner().invoke(app, ["marker", "--paper", "Letter"]).exit_code == 0
    assert pypdfium2.PdfDocument((photos.parent / "wallscan-marker.pdf").read_bytes())[0].get_size() == (612, 792)


@pytest.mark.parametrize("source", ["site.wallscan", "out/photos", "out"])
@pytest.mark.parametrize("table", ["out/photos/photos.csv", "out/photos.csv"])
def test_an_unpacked_inspection_is_run_again_with_a_photo_table_and_keeps_the_rest(photos, source, table):
    content = (photos / "north" / "1.jpg").read_bytes()
    photo = {
        "options": {"mm_per_px": 0.2},
        "answer": WALL.inspector().inspect(content, Options(mm_per_px=0.2)).model_dump(mode="json"),
        "photo_base64": base64.b64encode(content).decode(),
    }
    lines = [
        {"format": "wallscan-inspection", "format_version": 1},
        {"file": "a.jpg", "element": "Pier", "note": "Wet", "review": {"checked": True}, **photo},
        {"file": "b.jpg", "element": "Wing", "note": "Dry", **photo},
    ]
    (photos.parent / "site.wallscan").write_text("\n".join(map(json.dumps, lines)))
    assert run("survey site.wallscan --out out").exit_code == 0
    (photos.parent / table).write_text("file,element,mm_per_px\nb,Vault,0.4\n")
    assert "Kept from an earlier run: 1." in run(f"survey {source} --out out").stdout
    rows = rows_of((photos.parent / "out/summary.csv").read_bytes())
    assert sorted([row[name] for name in ("element", "inspector_note", "mm_per_px", "checked")] for row in rows) == [
        ["Pier", "Wet", "0.2", "yes"],
        ["Vault", "Dry", "0.4", "no"],
    ]
