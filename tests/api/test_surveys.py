import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from wallscan.api import surveys
from wallscan.api.app import create_app
from wallscan.schema.stored import PhotoOptions
from wallscan.settings import Settings
from wallscan.survey import hosting
from wallscan.survey.store import Survey

from tests import stand_ins
from tests.reports import rows_of, text_of
from tests.servers import wait_until
from tests.stand_ins import encode, wall
from tests.surveys import save, survey, table

SURVEY = "/v1/surveys/mill-lane"
CRACKED, WIDER, SOUND = encode(wall(4)), encode(wall(8, seed=1)), encode(wall(seed=2))
REJECTED = {"steps": [{"action": "reject", "defect": "crack", "place": [[42, 60]]}]}


@pytest.fixture
def root(tmp_path):
    return tmp_path / "surveys"


def serving(**settings):
    return TestClient(create_app(Settings(**settings), stand_ins.registry()), "http://127.0.0.1:8000")


@pytest.fixture
def api(root):
    with serving(surveys_dir=root) as api:
        api.put(SURVEY, json={"options": {"mm_per_px": 0.5}}).raise_for_status()
        yield api


def put(api, path, content=CRACKED, **query):
    return api.put(f"{SURVEY}/photos/{path}", content=content, params=query)


def report(api, kind="quantities"):
    replies = []
    wait_until(
        lambda: replies.append(api.get(f"{SURVEY}/report", params={"format": kind})) or replies[-1].status_code != 202
    )
    return replies[-1]


def kind_of(response):
    return response.status_code, response.json()["type"].rpartition(":")[2]


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_without_the_setting_the_problem_names_it():
    with serving() as api:
        replies = api.put(SURVEY, json={}), api.get("/v1/surveys"), put(api, "a.png"), api.get(f"{SURVEY}/report")
    assert all("WALLSCAN_SURVEYS_DIR" in reply.json()["detail"] for reply in replies)


def test_a_photo_gets_the_answer_of_inspect_and_sending_it_again_changes_nothing(api, root):
    asked = {"mask": "rle", "overlay": True, "thumbnail": True, "reference": "7"}
    inspected = api.post("/v1/inspect", content=CRACKED, params=asked | {"mm_per_px": 0.5}).json()
    assert put(api, "north/a.png", **asked).json() == inspected
    report(api, "pdf")
    before = files(root)
    again = api.put(f"{SURVEY}/photos/north/a.png", files={"file": CRACKED}, params=asked)
    assert again.json() == inspected and files(root) == before and api.get(SURVEY).json()["written_up"]
    assert api.get(f"{SURVEY}/photos/north/a.png").content == CRACKED


def test_elements_notes_and_scales_reach_the_reports_and_the_command_line_keeps_them(api, root, plain_model):
    put(api, "north/a.png")
    put(api, "b.png", WIDER, element="Pier", note="wet", mm_per_px=1)
    api.put(SURVEY, json={"title_page": {"site": "Mill Lane"}})
    api.put(SURVEY, json={"title_page": {"inspector": "A. Berg"}})
    served = report(api)
    assert [(row["element"], row["band"]) for row in rows_of(served.content)] == [
        ("Pier", "5 to 15 mm"),
        ("north", "1 to 5 mm"),
    ]
    assert all(part in text_of(report(api, "pdf").content) for part in ("Mill Lane", "A. Berg", "wet"))
    out = root / "mill-lane"
    assert survey(out / "photos", out).reused == 2 and (out / "quantities.csv").read_bytes() == served.content


def test_new_options_reach_the_photos_that_have_none_of_their_own(api):
    put(api, "a/1.png")
    put(api, "b/1.png", mm_per_px=0.5)
    assert not api.put(SURVEY, json={"options": {"mm_per_px": 2}}).json()["written_up"]
    assert [row["band"] for row in rows_of(report(api).content)] == ["5 to 15 mm", "1 to 5 mm"]


def test_photos_that_change_while_the_others_are_inspected_again_keep_their_change(api, monkeypatch):
    for name in ("a.png", "b.png"):
        put(api, name, element="Pier")
    api.put(SURVEY, json={"options": {"mm_per_px": 2}})
    kept, update = api.app.state.service.surveys, hosting.update_results

    def interrupted(*arguments):
        kept.delete_photo("mill-lane", "a.png")
        kept.put_photo("mill-lane", "b.png", WIDER, PhotoOptions(element="Wing"))
        return update(*arguments)

    monkeypatch.setattr(hosting, "update_results", interrupted)
    assert [(row["file"], row["element"]) for row in rows_of(report(api, "summary").content)] == [("b.png", "Wing")]


def test_photos_are_counted_listed_in_pages_and_deleted(api, root):
    names = [f"{folder}/{number}.png" for folder in ("north", "süd #1") for number in range(3)]
    for name in names:
        put(api, name.replace("#", "%23"), SOUND if "0" in name else CRACKED).raise_for_status()
    assert api.get(SURVEY).json()["statuses"] == {"defects": 4, "intact": 2}
    first = api.get(f"{SURVEY}/photos", params={"limit": 4}).json()
    second = api.get(f"{SURVEY}/photos", params={"limit": 4, "after": first["next"]}).json()
    assert [photo["file"] for photo in first["photos"] + second["photos"]] == names and "next" not in second
    assert [api.delete(f"{SURVEY}/photos/north/1.png").status_code for _ in range(2)] == [204, 404]
    assert api.get(SURVEY).json()["photos"] == 5 and not (root / "mill-lane/photos/north/1.png").exists()
    assert api.get("/v1/surveys").json() == {"surveys": ["mill-lane"]}
    assert [api.delete(SURVEY).status_code, api.get(SURVEY).status_code, put(api, "a.png").status_code] == [
        204,
        404,
        404,
    ]
    assert not list(root.iterdir())


def test_a_review_is_saved_only_onto_the_one_that_it_started_from_and_the_report_follows(api):
    put(api, "a.png")
    assert rows_of(report(api).content)
    address = f"{SURVEY}/reviews/a.png"
    started = {"If-Match": api.get(address).headers["etag"]}
    assert api.post(f"{SURVEY}/answers/a.png", json=REJECTED).json()["status"] == "intact"
    assert api.get(f"{SURVEY}/answers/a.png").json()["status"] == "defects"
    saved, again = (api.put(address, json=REJECTED, headers=started) for _ in range(2))
    assert (saved.status_code, again.status_code, again.headers["etag"]) == (200, 200, api.get(address).headers["etag"])
    assert kind_of(api.put(address, json={"note": "late"}, headers=started)) == (412, "stale-review")
    assert not rows_of(report(api).content) and api.get(f"{SURVEY}/answers/a.png").json()["status"] == "intact"


def test_of_two_reviews_that_are_saved_at_once_one_is_refused(api):
    put(api, "a.png")
    started = {"If-Match": api.get(f"{SURVEY}/reviews/a.png").headers["etag"]}
    with ThreadPoolExecutor(8) as threads:
        replies = threads.map(
            lambda note: api.put(f"{SURVEY}/reviews/a.png", json={"note": note}, headers=started), "abcdefgh"
        )
    assert sorted(reply.status_code for reply in replies) == [200] + [412] * 7


def test_a_photo_that_overlaps_one_with_a_scale_has_it_in_its_answer_too(root):
    with serving(surveys_dir=root) as api:
        api.put(SURVEY)
        put(api, "a.png", mm_per_px=0.5)
        assert "scale" not in put(api, "copy.png").json()
        assert api.get(f"{SURVEY}/answers/copy.png").json()["scale"]["mm_per_px"] == pytest.approx(0.5)


def test_a_report_that_is_being_made_says_so_and_one_that_cannot_be_made_says_why(api, monkeypatch):
    api.put(SURVEY, json={"options": {}})
    put(api, "a.png")
    go, write = threading.Event(), hosting.bring_up_to_date
    monkeypatch.setattr(surveys, "PATIENCE_S", 0.01)
    monkeypatch.setattr(hosting, "bring_up_to_date", lambda *arguments: go.wait(60) and write(*arguments))
    waiting = api.get(f"{SURVEY}/report")
    go.set()
    assert (waiting.status_code, waiting.headers["retry-after"]) == (202, "1")
    assert report(api, "pdf").content.startswith(b"%PDF") and report(api, "geojson").json()["features"]
    assert "no scale" in report(api, "dxf").json()["detail"]


@pytest.mark.parametrize(
    "path",
    [
        *("%2E%2E/survey.json", "a/%2E%2E/%2E%2E/x.png", "%2Fetc/x.png", "a//b.png", "..%5Cx.png", ".hidden.png"),
        *("a%00.png", "a%09.png", "%FF.png", "x" * 201, "a/" * 10 + "b.png", "Photos.CSV", "link/x.png", ""),
    ],
)
def test_no_path_leaves_the_folder_or_hides_in_it(api, root, tmp_path, path):
    save(root, {"mill-lane/photos/first.png": CRACKED})
    (root / "mill-lane/photos/link").symlink_to(tmp_path)
    before = files(tmp_path)
    assert kind_of(put(api, path)) == (422, "bad-path")
    for call in ("GET photos", "DELETE photos", "GET reviews", "PUT reviews", "GET previews", "GET answers"):
        assert api.request(call.split()[0], f"{SURVEY}/{call.split()[1]}/{path}").status_code == 404
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", ["%2E%2E", "%2E", ".new-1", "a%5Cb", "a%00", "a%0A", "x" * 101])
def test_no_id_leaves_the_folder(api, tmp_path, name):
    before = files(tmp_path)
    assert {api.request(method, f"/v1/surveys/{name}").status_code for method in ("PUT", "GET", "DELETE")} <= {404, 422}
    assert files(tmp_path) == before


def test_what_is_refused_leaves_everything_as_it_was(api, root):
    put(api, "north/a.png")
    save(root, {"notes/mine.txt": b"mine"})
    before = files(root)
    refusals = [
        (put(api, "north/a.png", CRACKED[:200]), (422, "damaged-photo")),
        (put(api, "north/a.png/b.png"), (409, "survey")),
        (put(api, "north"), (409, "survey")),
        (put(api, "b.png", model="typo"), (404, "unknown-model")),
        (api.put(SURVEY, json={"options": {"model": "typo"}}), (404, "unknown-model")),
        (api.put(SURVEY, json={"titel_page": {}}), (422, "bad-option")),
        (api.put(SURVEY, json={"previous": "last-year"}), (422, "bad-path")),
        (api.put(f"{SURVEY}/reviews/north/a.png", content=b"{"), (422, "bad-review")),
        (api.put("/v1/surveys/notes"), (409, "survey")),
        (api.delete("/v1/surveys/notes"), (404, "not-found")),
    ]
    assert [kind_of(reply) for reply, _ in refusals] == [kind for _, kind in refusals] and files(root) == before


@pytest.mark.parametrize("limit", [{"survey_max_photos": 1}, {"survey_max_bytes": len(CRACKED) * 3 // 2}], ids=str)
def test_a_full_survey_names_its_limit_and_still_takes_a_replacement(root, limit):
    with serving(surveys_dir=root, **limit) as api:
        api.put(SURVEY)
        first, second, replaced = put(api, "a.png"), put(api, "b.png"), put(api, "a.png", SOUND)
    assert (first.status_code, kind_of(second), replaced.status_code) == (200, (413, "survey-full"), 200)
    assert f"WALLSCAN_{next(iter(limit)).upper()}" in second.json()["detail"]


def test_a_disk_that_fills_between_a_photo_and_its_answer_keeps_the_earlier_ones(api, root, monkeypatch):
    put(api, "a.png")
    before, writes = files(root), []

    def fsync(_):
        writes.append(1)
        if len(writes) > 1:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fsync)
        assert kind_of(put(api, "a.png", WIDER)) == kind_of(report(api)) == (507, "disk-full")
    assert files(root) == before
    assert put(api, "a.png", WIDER).is_success and report(api).is_success
    assert table(root / "mill-lane", "findings")[0]["max_width_px"].startswith(("7.", "8."))


@pytest.mark.parametrize(
    ("settings", "headers", "status"),
    [
        ({}, {"Host": "other.example:8000"}, 403),
        ({}, {"Origin": "https://other.example"}, 403),
        ({}, {"Origin": "http://127.0.0.1:8002"}, 403),
        ({}, {"Origin": "null"}, 403),
        ({}, {"Sec-Fetch-Site": "cross-site"}, 403),
        ({}, {"Host": "localhost:9", "Origin": "http://localhost:9", "Sec-Fetch-Site": "same-origin"}, 200),
        (
            {"cors_origins": ["https://own.example"]},
            {"Origin": "https://own.example", "Sec-Fetch-Site": "cross-site"},
            200,
        ),
        ({"gateway_checks_keys": True}, {"Host": "walls.example"}, 200),
        ({"api_keys": ["key"]}, {"Host": "walls.example", "X-API-Key": "key"}, 200),
        ({"api_keys": ["key"]}, {}, 401),
    ],
    ids=str,
)
def test_with_no_key_other_hosts_and_sites_are_refused(root, settings, headers, status):
    with serving(surveys_dir=root, **settings) as api:
        assert [api.request(method, SURVEY, headers=headers).status_code for method in ("PUT", "GET")] == [status] * 2
    assert root.exists() == (status == 200)


def test_a_replica_that_finds_another_writing_up_stays_free(api, root):
    put(api, "a.png")
    with Survey(root / "mill-lane").working():
        assert api.get(f"{SURVEY}/report").status_code == 202 and not api.app.state.service.admission.pixels_running
    assert report(api).is_success
