import io

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests import stand_ins

PHOTO = stand_ins.encode(stand_ins.wall(width=320, height=240))


@pytest.fixture(scope="module")
def api():
    with TestClient(create_app(Settings(), stand_ins.registry())) as client:
        yield client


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
