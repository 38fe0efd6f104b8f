import signal
import subprocess

import httpx
import pytest
from fastapi.testclient import TestClient
from wallscan.api.page.review_server import create_review_app
from wallscan.api.page.survey import OpenSurvey
from wallscan.limits.sizes import Limits
from wallscan.schema.review import Review
from wallscan.survey.store import Survey, read_record

from tests.servers import WALLSCAN
from tests.stand_ins import wall
from tests.surveys import save, survey, table

REJECTED = {"steps": [{"action": "reject", "defect": "crack", "place": [[42, 60]]}]}


@pytest.fixture
def out(plain_model, tmp_path):
    save(tmp_path / "photos", {"north/a.png": wall(6)})
    survey(tmp_path / "photos", tmp_path / "out")
    return tmp_path / "out"


def client(out):
    return TestClient(create_review_app(OpenSurvey(Survey(out), Limits())), "http://127.0.0.1:8001")


def put(api, review, revision=None, **request):
    revision = revision or api.get("/survey/0/review").json()["revision"]
    return api.put("/survey/0/review", params={"revision": revision}, json=review, **request)


def notes(out):
    return {read_record(Review, path).note for path in Survey(out).stored("reviews")}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8001"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:8002"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_other_hosts_and_sites_neither_read_nor_write(out, headers):
    api = client(out)
    assert put(api, REJECTED, headers=headers).status_code == 403 and not notes(out)
    assert api.get("/survey/0/picture", headers=headers).status_code == 403
    assert put(api, REJECTED, headers={"Origin": "http://127.0.0.1:8001"}).status_code == 200


@pytest.mark.parametrize(
    "path", ["survey/1/picture", "survey/-1/review", "survey/..%2Fa/review", "web/..%2Fsettings.py"]
)
def test_nothing_outside_the_survey_has_an_address(out, path):
    assert client(out).get(path).status_code == 404


def test_a_review_that_another_tab_saved_meanwhile_is_kept(out):
    api = client(out)
    opened = api.get("/survey/0/review").json()["revision"]
    first = put(api, {"note": "draft"}, opened).json()
    assert put(api, {"note": "first"}, first["revision"]).json()["notice"] is None
    assert "is kept as" in put(api, {"note": "second"}, opened).json()["notice"]
    assert notes(out) == {"first", "second"} and Survey(out).review("north/a.png").note == "second"


def test_the_review_of_an_earlier_photo_of_the_same_name_is_kept(out):
    put(client(out), {"note": "last year"})
    save(out.parent / "photos", {"north/a.png": wall(8)})
    assert "has changed" in client(out).get("/survey/0/picture").json()["detail"]
    survey(out.parent / "photos", out)
    put(client(out), {"note": "this year"})
    assert notes(out) == {"last year", "this year"}


def test_a_damaged_review_is_named_and_does_not_stop_the_list(out):
    save(out, {"reviews/north/a.png.json": b'{"steps": ['})
    api = client(out)
    assert api.get("/survey").json()["photos"][0]["name"] == "north/a.png"
    assert "a.png.json is damaged" in api.get("/survey/0/review").json()["detail"]


def test_a_folder_that_cannot_be_written_is_named(out):
    api = client(out)
    revision = api.get("/survey/0/review").json()["revision"]
    save(out, {"reviews": b"a file in the folder's place"})
    assert "reviews" in put(api, REJECTED, revision).json()["detail"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=str)
def test_the_command_serves_on_loopback_and_writes_the_survey_up_when_it_ends(out, stop):
    assert table(out, "findings")
    command = [WALLSCAN, "review", out, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(word for word in process.stdout.readline().split() if word.startswith("http://127.0.0.1:"))
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as api:
                assert put(api, REJECTED).status_code == 200
        finally:
            process.send_signal(stop)
        assert process.wait(120) == 0
    assert not table(out, "findings")


def test_a_scale_that_the_report_carries_from_an_overlapping_photo_is_shown_too(plain_model, tmp_path):
    save(tmp_path / "photos", {"a.png": wall(6), "copy.png": wall(6), "photos.csv": b"file,mm_per_px\na.png,0.5\n"})
    survey(tmp_path / "photos", tmp_path / "out")
    api = client(tmp_path / "out")
    views = [api.post(f"/survey/{number}/view", json={}).json() for number in (0, 1)]
    assert [view["scale"]["mm_per_px"] for view in views] == pytest.approx([0.5, 0.5])
