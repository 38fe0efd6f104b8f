import json
import re

import pytest
from fastapi.testclient import TestClient
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests.reports import rows_of, text_of
from tests.walls import damaged_wall

WALL = damaged_wall(320, 240)
PHOTO = WALL.jpeg()


@pytest.fixture(scope="module")
def api():
    with TestClient(create_app(Settings(), WALL.inspector().registry)) as client:
        yield client


def files(*names):
    return [("file", (name, PHOTO)) for name in names]


@pytest.mark.parametrize(
    ("kind", "media_type", "sign"),
    [
        ("pdf", "application/pdf", b"%PDF"),
        ("csv", "text/csv", b"max_width_mm"),
        ("quantities", "text/csv", b"0.3 to 1 mm"),
        ("coco", "application/json", b'"annotations"'),
        ("geojson", "application/geo+json", b"FeatureCollection"),
        ("dxf", "image/vnd.dxf", b"LWPOLYLINE"),
    ],
)
def test_each_format_comes_as_a_download(api, kind, media_type, sign):
    response = api.post("/v1/report", params={"format": kind, "mm_per_px": 0.2, "title": "壁"}, content=PHOTO)
    assert response.headers["content-type"].startswith(media_type) and sign in response.content
    assert response.headers["content-disposition"].startswith("attachment")


def test_each_photo_can_have_its_own_scale_and_its_ids_are_those_of_inspect(api):
    own = json.dumps([{}, {"mm_per_px": 0.4, "reference": "pier-4"}])
    response = api.post(
        "/v1/report?format=csv&mm_per_px=0.2", files=files("北.jpg", "b.jpg"), data={"photo_options": own}
    )
    rows = [row for row in rows_of(response.content) if row["number"] == "C1"]
    assert [(row["file"], row["reference"]) for row in rows] == [("北.jpg", ""), ("b.jpg", "pier-4")]
    assert float(rows[1]["length_mm"]) == pytest.approx(2 * float(rows[0]["length_mm"]), rel=1e-3)
    assert rows[0]["id"] == api.post("/v1/inspect", content=PHOTO).json()["defects"]["crack"]["regions"][0]["id"]


@pytest.mark.parametrize(
    ("query", "request_parts", "status", "cause"),
    [
        ("", {"files": [("file", ("notes.txt", b"words"))]}, 415, "notes.txt: "),
        ("", {"files": files(*["a.jpg"] * 51)}, 422, "takes 50"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": "[{}, {}]"}}, 422, "2 entries for 1"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": '[{"mm_per_pix": 1}]'}}, 422, "0.mm_per_pix"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": "{"}}, 422, "photo_options"),
        ("", {"files": files("a.jpg"), "data": {"title_page": '{"clint": "x"}'}}, 422, "title_page.clint"),
        ("format=dxf", {"content": PHOTO}, 422, "no scale"),
        ("format=doc", {"content": PHOTO}, 422, "format"),
        ("titel=a", {"content": PHOTO}, 422, "titel"),
        ("model=nothing", {"content": PHOTO}, 404, "nothing"),
    ],
)
def test_a_refusal_names_its_cause(api, query, request_parts, status, cause):
    response = api.post(f"/v1/report?{query}", **request_parts)
    assert response.status_code == status and cause in response.json()["detail"]


@pytest.mark.parametrize("kind", ["pdf", "csv", "coco", "geojson", "dxf"])
def test_a_cut_off_photo_is_listed_as_failed_and_the_rest_go_on(api, kind):
    sent = [("file", ("a.jpg", PHOTO[:2000])), *files("a.jpg")]
    response = api.post("/v1/report", params={"format": kind, "mm_per_px": 0.2}, files=sent)
    text = text_of(response.content) if kind == "pdf" else response.text
    assert response.headers["x-photos-missing"] == "1" and "cut off" in text and "a (2).jpg" in text and "C1" in text


@pytest.mark.parametrize("count", [1, 2])
def test_a_list_may_come_as_one_part_for_each_item(api, count):
    own = [("photo_options", (None, json.dumps({"element": f"Pier {number}"}))) for number in range(count)]
    response = api.post("/v1/report?format=csv", files=files("a.jpg") * count + own)
    assert {row["element"] for row in rows_of(response.content)} == {f"Pier {number}" for number in range(count)}


def test_openapi_types_the_batch_its_options_and_the_replies(api):
    document = api.get("/openapi.json").json()
    call, models = document["paths"]["/v1/report"]["post"], document["components"]["schemas"]
    fields = call["requestBody"]["content"]["multipart/form-data"]["schema"]["properties"]
    own = models[fields["photo_options"]["items"]["$ref"].rpartition("/")[2]]
    assert fields["file"]["type"] == "array" and {"mm_per_px", "element"} < own["properties"].keys()
    assert not any("default" in field for field in own["properties"].values())  # it would replace the query's value
    assert all(reply["schema"]["format"] == "binary" for reply in call["responses"]["200"]["content"].values())
    assert set(re.findall(r'"\$ref": "(.*?)"', json.dumps(document))) <= {f"#/components/schemas/{m}" for m in models}


@pytest.fixture
def stored(api):
    answer = api.post("/v1/inspect?mm_per_px=0.2", content=PHOTO).json()
    detector = api.app.state.service.registry.models[0].detector
    calls = detector.calls

    def report(kind, results, **parts):
        results = [{"file": "a.jpg", "answer": answer} | each for each in results]
        fields = [(name, (None, json.dumps(value))) for name, value in {"results": results, **parts}.items()]
        response = api.post(f"/v1/report/stored?format={kind}", files=fields + files("any name") * (kind == "pdf"))
        assert detector.calls == calls
        return response

    report.answer = answer
    return report


def test_stored_answers_give_the_same_table_with_no_photo_and_no_model(api, stored):
    again = stored("csv", [{}]).content
    assert again == api.post("/v1/report?format=csv&mm_per_px=0.2", files=files("a.jpg")).content


def test_a_stored_report_has_the_pictures_the_title_page_and_the_photos_left_out(stored):
    results = [{"element": "Pier 4"}, {"file": "b.jpg", "answer": None, "error": "The upload failed."}]
    pdf = stored("pdf", results, title_page={"client": "Harbour Ltd", "date": "2027-03-04"}).content
    assert b"/DCTDecode" in pdf
    assert all(part in text_of(pdf) for part in ("Pier 4", "Harbour Ltd", "4 March 2027", "b.jpg The upload failed."))


def test_a_stored_report_follows_each_review(stored):
    spall = stored.answer["defects"]["spall"]["regions"][0]
    review = {"checked": True, "steps": [{"action": "reject", "defect": "spall", "place": spall["polygon"]}]}
    rows = rows_of(stored("csv", [{"review": review}, {"review": {"photo_sha256": "another"}}]).content)
    assert [row["number"] for row in rows if row["checked"] == "yes"] == ["C1", "B1", "B2", "B3", "E1"]
    assert (rows[-1]["file"], rows[-1]["status"]) == ("a (2).jpg", "failed")


def test_an_answer_whose_regions_were_deleted_by_hand_is_refused(stored):
    stored.answer["defects"]["crack"]["regions"].clear()
    assert "totals of crack do not fit" in stored("pdf", [{}]).json()["detail"]


@pytest.mark.parametrize(("results", "cause"), [([], "No answers"), ([{"answer": {}}], "results.0.answer.photo")])
def test_bad_stored_answers_are_refused(stored, results, cause):
    response = stored("csv", results)
    assert response.status_code == 422 and cause in response.json()["detail"]


@pytest.mark.parametrize(
    "change",
    [
        {"photo": {"width": 10, "height": 10, "sha256": "0"}},
        {"photo": {"width": 10**6, "height": 10**6, "sha256": "0"}},
        {"cards": [[[1, 1], [5, 5]]]},
        {"scale": {"mm_per_px": 1, "source": "points", "wall_area_mm2": 1, "homography": [[0, 0, 0]] * 3}},
    ],
    ids=["findings outside", "too many pixels", "a card of two corners", "a scale of nothing"],
)
def test_a_stored_answer_that_no_photo_can_give_is_refused(stored, change):
    response = stored("quantities", [{"answer": stored.answer | change}] * 2)
    assert response.status_code == 422 and "fit no photo" in response.json()["detail"]
