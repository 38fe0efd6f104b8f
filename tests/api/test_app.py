import base64
import hashlib
import io
import logging
import re

import pytest
from fastapi.testclient import TestClient
from PIL import ExifTags, Image
from wallscan.api import examples
from wallscan.api.app import create_app
from wallscan.schema.answer import Classification, Inspection
from wallscan.settings import Settings

from tests import stand_ins
from tests.stand_ins import encode, wall

CRACKED = encode(wall(crack_px=4))
BASE64 = base64.b64encode(CRACKED).decode()
FORM = {"content-type": "multipart/form-data; boundary=b"}
NAMELESS_PART = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + CRACKED


def service(**settings):
    return TestClient(create_app(Settings(**settings), stand_ins.registry()))


@pytest.fixture(scope="module")
def api():
    with service(max_bytes=200_000, max_pixels=100_000) as client:
        yield client


def assert_problem(response, status, kind, cause):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert (response.json()["type"], response.json()["status"]) == (f"urn:wallscan:problem:{kind}", status)
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [
        {"content": CRACKED},
        {"content": CRACKED, "headers": {"content-type": "application/x-www-form-urlencoded"}},
        {"files": {"file": ("wall.txt", CRACKED, "text/plain")}},
        {"content": NAMELESS_PART + b"\r\n--b--\r\n", "headers": FORM},
        {"content": CRACKED, "headers": {"content-type": "application/json"}},
        {"json": {"photo_base64": BASE64, "training_areas": None}},
        {"json": {"photo_base64": "data:image/png;base64," + base64.encodebytes(CRACKED).decode()}},
        {"content": '\ufeff{"photo_base64": "' + base64.urlsafe_b64encode(CRACKED).decode().rstrip("=") + '"}'},
    ],
    ids=[
        "raw",
        "curl's default type",
        "wrong name and type",
        "no file name",
        "not JSON",
        "base64",
        "data URL",
        "no type",
    ],
)
def test_a_photo_is_judged_by_its_content_however_it_is_sent(api, body):
    answer = api.post("/v1/classify/crack-spall", **body).json()
    assert answer["label"] == "longitudinal_crack"
    assert answer["photo"] == {"width": 160, "height": 120, "sha256": hashlib.sha256(CRACKED).hexdigest()}


def test_every_call_that_takes_one_photo_takes_base64(api):
    body = {"photo_base64": BASE64}
    answer = api.post("/v1/inspect", json=body).json()
    assert api.post("/v1/preview", json=body).headers["content-type"] == "image/jpeg"
    assert "crack" in api.post("/v1/report?format=csv", json=body).text
    assert api.post("/v1/review?overlay=true", json=body | {"answer": answer}).json()["overlay_jpeg"]


@pytest.mark.parametrize(
    "name",
    [
        'filename="Süd.jpg"',
        'filename="=?utf-8?B?U8O8ZC5qcGc=?="',
        "filename*=utf-8''S%C3%BCd.jpg",
        "filename=Sud.jpg; filename*=ISO-8859-1'de'S%FCd.jpg",
    ],
)
def test_a_file_name_is_read_as_each_client_writes_it(api, name):
    part = NAMELESS_PART.replace(b'name="file"', f"name=file; {name}".encode()) + b"\r\n--b--\r\n"
    assert api.post("/v1/report?format=coco", content=part, headers=FORM).json()["images"][0]["file_name"] == "Süd.jpg"


def test_an_answer_holds_only_what_was_asked_for(api):
    plain = api.post("/v1/inspect", content=CRACKED).json()
    full = api.post("/v1/inspect?mask=png&overlay=true&reference=W-7", content=CRACKED).json()
    assert full.keys() - plain.keys() == {"overlay_jpeg", "reference"}
    assert full["defects"]["crack"].keys() - plain["defects"]["crack"].keys() == {"mask_png"}
    assert (full["labels"], full["reference"]) == (["crack"], "W-7")


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("image/jpeg", "image/jpeg"),
        ("image/jpeg, */*", "image/jpeg"),
        ("application/json;q=0.5, image/jpeg", "image/jpeg"),
        ("application/json, image/jpeg", "application/json"),
        ("text/html, image/jpeg;q=.2, */*;q=.8", "application/json"),
        ("image/jpeg;q=0", "application/json"),
        ("*/*", "application/json"),
    ],
)
def test_the_accept_header_chooses_between_answer_and_overlay(api, accept, expected):
    response = api.post("/v1/inspect", content=CRACKED, headers={"accept": accept})
    assert response.headers["content-type"] == expected
    assert response.content.startswith(b"\xff\xd8" if expected == "image/jpeg" else b"{")


def test_no_output_carries_the_uploads_metadata(api):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "private"
    exif[ExifTags.Base.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "private"}
    photo = encode(wall(crack_px=4), "JPEG", exif=exif, comment="private")
    response = api.post("/v1/inspect?overlay=true&mask=png", files={"file": ("private.jpg", photo)})
    assert "private" not in response.text
    for picture in (response.json()["overlay_jpeg"], response.json()["defects"]["crack"]["mask_png"]):
        assert b"private" not in base64.b64decode(picture)
        assert not Image.open(io.BytesIO(base64.b64decode(picture))).getexif()


REFUSALS = {
    "empty": ({}, 422, "damaged-photo", "empty"),
    "text": ({"content": b"hello"}, 415, "unsupported-format", "not a JPEG"),
    "cut": ({"content": CRACKED[:9000]}, 422, "damaged-photo", "cut off"),
    "tiny": ({"content": encode(wall(height=20))}, 422, "photo-too-small", "160x20"),
    "bytes": ({"content": bytes(200_001)}, 413, "photo-too-large", "200,000 bytes"),
    "chunked bytes": ({"content": iter([bytes(150_000)] * 2)}, 413, "photo-too-large", "200,000 bytes"),
    "pixels": ({"content": encode(Image.new("L", (400, 400)))}, 413, "photo-too-large", "0.16 megapixels"),
    "wrong field": ({"files": {"image": CRACKED}}, 422, "bad-upload", "field `file`"),
    "two photos": ({"files": [("file", CRACKED)] * 2}, 422, "bad-upload", "2 photos"),
    "not a form": ({"content": CRACKED, "headers": FORM}, 422, "bad-upload", "multipart"),
    "cut form": ({"content": NAMELESS_PART, "headers": FORM}, 422, "bad-upload", "cut off"),
    "option in form": ({"files": {"file": CRACKED}, "data": {"mm_per_px": "1"}}, 422, "bad-option", "query string"),
    "no boundary": (
        {"content": NAMELESS_PART, "headers": {"content-type": "multipart/form-data"}},
        422,
        "bad-upload",
        "no boundary",
    ),
    "other JSON": ({"json": {"image": BASE64}}, 422, "bad-upload", "The JSON body holds no photo"),
    "JSON list": ({"json": [BASE64]}, 422, "bad-upload", "JSON body must be an object"),
    "cut JSON": ({"content": '{"photo_base64": "AA'}, 422, "bad-upload", "not valid JSON"),
    "URL": ({"json": {"photo_base64": "file:a.jpg"}}, 422, "bad-upload", "not base64"),
    "option in JSON": ({"json": {"photo_base64": BASE64, "mm_per_px": 1}}, 422, "bad-option", "query string"),
    "typo": ({"content": CRACKED, "params": {"mm_per_pix": 1}}, 422, "bad-option", "'mm_per_pix' is unknown"),
    "nan": ({"content": CRACKED, "params": {"mm_per_px": "nan"}}, 422, "bad-option", "mm_per_px"),
    "model": ({"content": CRACKED, "params": {"model": "plain:9.0.0"}}, 404, "unknown-model", "plain:1.0.0"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_its_cause_and_holds_no_room(api, case):
    request, *expected = REFUSALS[case]
    assert_problem(api.post("/v1/inspect", **request), *expected)
    assert api.app.state.service.admission.upload_bytes == 0


def test_wrong_paths_and_methods_are_problems_too(api):
    assert_problem(api.post("/v1/classify/rust", content=CRACKED), 404, "not-found", "bughole")
    assert_problem(api.get("/v2"), 404, "not-found", "/docs")
    assert_problem(api.get("/v1/inspect"), 405, "method-not-allowed", "/docs")


def test_the_loaded_models_are_listed_with_their_manifests(api):
    assert api.get("/v1/models").json()["defaults"]["bughole"] == {"name": "plain", "version": "1.0.0"}
    assert api.get("/v1/models/plain/1.0.0").json()["format_version"] == 2
    assert_problem(api.get("/v1/models/plain/2.0.0"), 404, "unknown-model", "plain:1.0.0")


def test_with_keys_set_only_probes_and_docs_are_open(caplog):
    caplog.set_level(logging.DEBUG, "wallscan")
    with service(api_keys="first-key, second-key") as api:
        for path, methods in api.get("/openapi.json").json()["paths"].items():
            for method in methods:
                assert api.request(method, path).status_code == (200 if path in ("/healthz", "/readyz") else 401)
        assert_problem(api.get("/v1/models", headers={"x-api-key": b"first-k\xe9y"}), 401, "bad-key", "wrong")
        assert api.get("/v1/models?key=first-key").headers["www-authenticate"] == "Bearer"
        assert api.get("/v1/models", headers={"x-api-key": "first-key"}).is_success
        assert api.get("/v1/models", headers={"authorization": "Bearer second-key"}).is_success
    logged = str([vars(record) for record in caplog.records if record.name.startswith("wallscan")])
    assert "/v1/models" in logged and "-key" not in logged


def test_only_listed_origins_may_call_from_a_browser(api):
    def allowed(client, origin):
        return client.get("/v1/models", headers={"origin": origin}).headers.get("access-control-allow-origin")

    with service(cors_origins="https://a.example") as opened:
        assert allowed(opened, "https://a.example") == "https://a.example"
        assert allowed(opened, "https://b.example") is None
    assert allowed(api, "https://a.example") is None


def test_a_plain_request_id_is_kept_and_any_other_replaced(api):
    assert api.get("/healthz", headers={"x-request-id": "job-7"}).headers["x-request-id"] == "job-7"
    assert re.fullmatch("[0-9a-f]{32}", api.get("/healthz", headers={"x-request-id": 'a"b'}).headers["x-request-id"])


def test_metrics_count_by_route_and_model():
    with service() as api:
        api.post("/v1/classify/bughole", content=CRACKED)
        api.get("/any/text")
        metrics = api.get("/metrics").text
    assert 'wallscan_requests_total{route="/v1/classify/{task}",status="200"} 1.0' in metrics
    assert 'wallscan_model_seconds_count{model="plain",route="/v1/classify/{task}",version="1.0.0"} 1.0' in metrics
    assert "/any/text" not in metrics


def test_the_docs_page_loads_nothing_from_elsewhere(api):
    links = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert links and all(link.startswith("/") and api.get(link).is_success for link in links)


def test_the_openapi_examples_are_valid_answers():
    assert Inspection(**examples.INSPECTION).labels == ["crack"]
    assert Classification(**examples.CLASSIFICATION).label == "diagonal_crack"
