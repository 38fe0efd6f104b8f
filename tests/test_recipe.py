import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests.compare import visits
from tests.compare.visits import photos, wall
from tests.reports import rows_of, text_of
from tests.servers import in_thread
from tests.surveys import save
from tests.walls import encode

PAGE = (Path(__file__).parents[1] / "docs" / "integration.md").read_text()
RECIPE = "".join(re.findall(r"```sh\n(.*?)```", PAGE.partition("## From photos to work orders")[2], re.DOTALL))


@pytest.fixture
def run(tmp_path, program, monkeypatch):
    program("curl")
    monkeypatch.setattr("wallscan.api.surveys.PATIENCE_S", 0)
    with in_thread(create_app(Settings(surveys_dir=tmp_path / "surveys"), visits.registry())) as url:
        variables = os.environ | {"WALLSCAN": url, "no_proxy": "*"}
        yield lambda: subprocess.run(["sh", "-c", RECIPE], cwd=tmp_path, env=variables, capture_output=True, text=True)


def test_the_documented_recipe_gives_quantities_a_report_and_the_growth_and_can_be_repeated(run, tmp_path):
    (first, again), wider = photos(wall(4), wall(4)), photos(wall(4), wall(6))[1]
    dark = encode(wall(share=0).rgb() // 12)
    save(tmp_path, {"photos/north/1.jpg": first, "photos/north/2 [b].jpg": again, "photos/vault/1.png": dark})
    save(tmp_path, {"next-year.jpg": wider})
    assert [run().returncode for _ in range(2)] == [0, 0]
    rows = rows_of((tmp_path / "quantities.csv").read_bytes())
    assert [(row["element"], row["defect"], row["count"], row["photos"]) for row in rows] == [
        ("north", "crack", "1", "2"),
        ("vault", "undetermined", "", "1"),
    ]
    assert all(part in text_of((tmp_path / "report.pdf").read_bytes()) for part in ("Mill Lane", "Seen on site."))
    (change,) = json.loads((tmp_path / "changes.json").read_bytes())["changes"]
    assert (change["change"], change["width_change_mm"]) == ("grown", pytest.approx(1, abs=0.25))


def test_it_stops_at_a_photo_that_is_refused_and_shows_why(run, tmp_path):
    save(tmp_path, {"photos/north/1.jpg": b"no photo"})
    stopped = run()
    assert stopped.returncode and "unsupported-format" in stopped.stdout
