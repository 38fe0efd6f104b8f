import csv
import io
import json

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from wallscan.api.app import create_app
from wallscan.settings import Settings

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
    rows = [row for row in csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))) if row["number"] == "C1"]
    assert [(row["file"], row["reference"]) for row in rows] == [("北.jpg", ""), ("b.jpg", "pier-4")]
    assert float(rows[1]["length_mm"]) == pytest.approx(2 * float(rows[0]["length_mm"]), rel=1e-3)
    assert rows[0]["id"] == api.post("/v1/inspect", content=PHOTO).json()["defects"]["crack"]["regions"][0]["id"]


@pytest.mark.parametrize(
    ("query", "request_parts", "status", "cause"),
    [
        ("", {"files": [*files("a.jpg"), ("file", ("notes.txt", b"words"))]}, 415, "notes.txt: "),
        ("", {"files": files(*["a.jpg"] * 51)}, 422, "takes 50"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": "[{}, {}]"}}, 422, "2 entries for 1"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": '[{"mm_per_pix": 1}]'}}, 422, "0.mm_per_pix"),
        ("", {"files": files("a.jpg"), "data": {"photo_options": "{"}}, 422, "photo_options"),
        ("format=dxf", {"content": PHOTO}, 422, "no scale"),
        ("format=doc", {"content": PHOTO}, 422, "format"),
        ("titel=a", {"content": PHOTO}, 422, "titel"),
        ("model=nothing", {"content": PHOTO}, 404, "nothing"),
    ],
)
def test_a_refusal_names_its_cause(api, query, request_parts, status, cause):
    response = api.post(f"/v1/report?{query}", **request_parts)
    assert response.status_code == status and cause in response.json()["detail"]


def test_the_marker_card_comes_on_either_paper(api):
    a4, letter = (api.get("/v1/marker.pdf", params=params).content for params in ({}, {"paper": "letter"}))
    assert a4.startswith(b"%PDF") and letter.startswith(b"%PDF") and a4 != letter
    assert api.get("/v1/marker.pdf?paper=a0").status_code == 422


def test_a_preview_is_upright_and_carries_no_metadata(api):
    exif, webp = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x010F] = 6, "maker"
    Image.open(io.BytesIO(PHOTO)).save(webp, "WEBP", exif=exif)
    preview = Image.open(io.BytesIO(api.post("/v1/preview", content=webp.getvalue()).content))
    assert (preview.format, preview.size, dict(preview.getexif())) == ("JPEG", (240, 320), {})
