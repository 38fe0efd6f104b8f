import os
import signal
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient
from wallscan.api.page.review_server import create_review_app
from wallscan.schema.review import Review
from wallscan.settings import Settings
from wallscan.survey.folder import Mark, read_record
from wallscan.survey.store import Survey
from wallscan.survey.write_up import lags_behind

from tests.servers import WALLSCAN, wait_until
from tests.stand_ins import wall
from tests.surveys import save, summary, survey, table

REJECTED = {"steps": [{"action": "reject", "defect": "crack", "place": [[42, 60]]}]}
SURVEY = "/v1/surveys/open"
REVIEW = f"{SURVEY}/reviews/north/a.png"


@pytest.fixture
def out(plain_model, tmp_path):
    save(tmp_path / "photos", {"north/a.png": wall(6)})
    survey(tmp_path / "photos", tmp_path / "out", report_photos=500)
    return tmp_path / "out"


@pytest.fixture
def api(out):
    with TestClient(create_review_app(out, Settings(api_keys=["the service's"])), "http://127.0.0.1:8001") as api:
        yield api


@contextmanager
def reviewing(out):
    with subprocess.Popen([WALLSCAN, "review", out, "--no-browser"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(word for word in process.stdout.readline().split() if word.startswith("http://127.0.0.1:"))
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as api:
                yield process, api
        finally:
            process.kill()


@pytest.mark.parametrize("headers", [{"Host": "other.example:8001"}, {"Origin": "https://other.example"}], ids=str)
def test_other_hosts_and_sites_neither_read_nor_write(api, out, headers):
    assert api.put(REVIEW, json=REJECTED, headers=headers).status_code == 403 and not (out / "reviews").exists()
    assert api.get(f"{SURVEY}/previews/north/a.png", headers=headers).status_code == 403
    assert api.post("/page/view", headers=headers).status_code == 403


def test_it_serves_no_file_outside_the_page_and_neither_adds_photos_nor_deletes(api, out):
    assert api.get("/web/..%2Fsettings.py").status_code == 404
    calls = [("DELETE", SURVEY), ("DELETE", f"{SURVEY}/photos/north/a.png"), ("PUT", f"{SURVEY}/photos/b.png")]
    assert {api.request(*call).status_code for call in calls} == {405}
    assert api.put(SURVEY, json={"options": {"mm_per_px": 2}}).status_code == 409 and len(summary(out)) == 1


def test_a_survey_that_is_run_again_meanwhile_is_followed(api, out):
    opened = api.get(REVIEW)
    save(out.parent / "photos", {"0.png": wall(9, seed=1), "photos.csv": b"file,element\nnorth/a.png,Pier\n"})
    survey(out.parent / "photos", out)
    saved = api.put(REVIEW, json=opened.json() | REJECTED, headers={"If-Match": opened.headers["etag"]})
    assert saved.status_code == 200
    wait_until(lambda: api.get(f"{SURVEY}/report?format=summary").status_code == 200)
    assert [(row["file"], row["element"], row["status"]) for row in summary(out)] == [
        ("0.png", "", "defects"),
        ("north/a.png", "Pier", "intact"),
    ]


def test_an_open_tab_does_not_save_onto_a_new_photo_of_the_same_name(api, out):
    opened = api.put(REVIEW, json={"note": "last year"})
    save(out.parent / "photos", {"north/a.png": wall(8)})
    assert "has changed" in api.get(f"{SURVEY}/previews/north/a.png").json()["detail"]
    survey(out.parent / "photos", out)
    assert api.put(REVIEW, json=REJECTED, headers={"If-Match": opened.headers["etag"]}).status_code == 412
    assert api.put(REVIEW, json=opened.json()).status_code == 422
    assert api.put(REVIEW, json={"note": "this year"}).status_code == 200
    save(out.parent / "photos", {"north/a.png": wall(6)})
    survey(out.parent / "photos", out)
    assert api.get(REVIEW).json()["note"] == "last year"


def test_a_damaged_review_is_named_does_not_stop_the_list_and_is_kept_when_it_is_replaced(api, out):
    save(out, {"reviews/north/a.png.json": b'{"steps": ['})
    assert api.get(f"{SURVEY}/photos").json()["photos"][0]["file"] == "north/a.png"
    assert "a.png.json is damaged" in api.get(REVIEW).json()["detail"]
    assert api.put(REVIEW, json=REJECTED).status_code == 200
    assert b'{"steps": [' in [path.read_bytes() for path in (out / "reviews/north").iterdir()]


def test_a_folder_that_cannot_be_written_is_a_problem(api, out):
    save(out, {"reviews": b"a file in the folder's place"})
    assert "folder cannot be used" in api.put(REVIEW, json=REJECTED).json()["detail"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=str)
def test_the_command_writes_the_survey_up_when_it_ends_with_as_many_pictures_as_before(out, stop):
    with reviewing(out) as (process, api):
        assert table(out, "findings") and api.put(REVIEW, json=REJECTED).status_code == 200
        process.send_signal(stop)
        assert process.wait(120) == 0
    assert not table(out, "findings") and read_record(Mark, out / "survey.json").report_photos == 500


def test_the_reports_follow_while_it_runs_also_what_a_killed_review_left(out):
    with reviewing(out) as (_, api):
        assert api.put(REVIEW, json=REJECTED).status_code == 200
    assert Survey(out).reviews.get("north/a.png").steps
    with reviewing(out):
        wait_until(lambda: not table(out, "findings"))


def test_the_reports_of_an_earlier_release_are_written_again_only_after_a_change(out):
    (out / "written-up.json").unlink()
    assert not lags_behind(Survey(out))
    os.utime(out / "report.pdf", (0, 0))
    Survey(out).reviews.save("north/a.png", Review(checked=True))
    assert lags_behind(Survey(out))
