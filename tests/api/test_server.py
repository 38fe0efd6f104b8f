import json

import pytest
from wallscan.api.server import check_exposure
from wallscan.errors import BadSettingError
from wallscan.settings import Settings

from tests.servers import Server, start_upload, status_of, wait_until
from tests.stand_ins import encode, wall

PHOTO = encode(wall(crack_px=4))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "walls.example"])
def test_listening_beyond_loopback_needs_someone_to_check_keys(host):
    for unkeyed in (Settings(), Settings(api_keys=" , ")):
        with pytest.raises(BadSettingError, match="WALLSCAN_API_KEYS"):
            check_exposure(host, unkeyed)
    check_exposure(host, Settings(api_keys="key"))
    check_exposure(host, Settings(gateway_checks_keys=True))
    for loopback in ("127.0.0.1", "::1", "localhost"):
        check_exposure(loopback, Settings())


def test_sigterm_finishes_what_was_accepted_and_the_log_is_json():
    with Server() as server, server.client() as api:
        api.get("/v1/models", headers={"x-request-id": "job-7", "x-forwarded-for": "127.0.0.9"})
        connection = start_upload(server.url, PHOTO, sent=1000)
        wait_until(lambda: "wallscan_upload_bytes 1000.0" in api.get("/metrics").text)
        server.process.terminate()
        wait_until(lambda: "Shutting down" in server.log.read_text())
        connection.sendall(PHOTO[1000:])
        assert status_of(connection) == 200
        server.process.wait(60)
        lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    [line] = [line for line in lines if line.get("request_id") == "job-7"]
    assert (line["route"], line["status"]) == ("/v1/models", 200)
    assert line["client"] == "127.0.0.1", "a forwarded header from an unlisted peer counted"


def test_an_offer_of_http_2_does_not_lose_the_photo():
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
    with Server() as server, server.client(headers=offer) as api:
        assert [api.post("/v1/preview", content=PHOTO).status_code for _ in range(2)] == [200, 200]
        assert "WARNING" not in server.log.read_text()
