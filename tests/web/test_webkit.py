"""The main path in WebKit, which is every browser on an iPhone. Playwright cannot drive Debian's build of it."""

import os
import signal
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.servers import free_port, wait_until
from tests.web.site import DAMAGED, KEY


class WebDriver:
    """The few commands of the W3C protocol that the test needs."""

    def __init__(self, client):
        self.client, self.session = client, "/session"
        self.session += "/" + self.post("", capabilities={})["sessionId"]

    def post(self, path, **body):
        reply = self.client.post(self.session + path, json=body)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def run(self, script, *arguments):
        return self.post("/execute/sync", script=script, args=arguments)

    def act(self, selector, action, **body):
        wait_until(lambda: self.run("return document.querySelector(arguments[0])", selector))
        (element,) = self.post("/element", using="css selector", value=selector).values()
        self.post(f"/element/{element}/{action}", **body)

    def wait_for(self, selector, text):
        wait_until(lambda: text in self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector))


@pytest.fixture
def webkit(program):
    port = free_port()
    command = [program("xvfb-run"), "--auto-servernum", program("WebKitWebDriver"), f"--port={port}"]
    with (
        subprocess.Popen(command, start_new_session=True) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):

        def listens():
            with suppress(httpx.ConnectError):
                return client.get("/status")

        try:
            wait_until(listens)
            yield WebDriver(client)
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def test_a_photo_is_inspected_scaled_corrected_and_reported(webkit, served, gateway, tmp_path):
    (tmp_path / "wall.jpg").write_bytes(DAMAGED.jpeg())
    webkit.post("/url", url=served[1] + "healthz")
    webkit.run("sessionStorage['wallscan-key'] = arguments[0]", KEY)
    webkit.post("/url", url=served[1])
    webkit.wait_for("#welcome:not([hidden])", "Choose photos")
    webkit.act("#files", "value", text=str(tmp_path / "wall.jpg"))
    webkit.wait_for("#first .tags", "S1")
    wait_until(lambda: webkit.run("return document.querySelector('.viewer > img').naturalWidth") == 640)

    webkit.act("[data-tool=scale]", "click")
    webkit.act("option[value=mm_per_px]", "click")
    webkit.act("[name=number]", "value", text="0,25")
    webkit.act("#apply-scale", "click")
    webkit.wait_for("#findings", "0.25 mm per pixel")
    webkit.act(".finding[name=S1]", "click")
    webkit.act("#reject", "click")
    webkit.wait_for("#progress", "1 crack, 3 bugholes")
    # A driven WebKit is in private mode, where it stores no photo. That must not pass in silence.
    webkit.wait_for("#trouble", "cannot store the inspection")
    webkit.run(
        "URL.createObjectURL = (blob) => { blob.text().then((text) => (window.downloaded = text)); return '#'; }"
    )
    webkit.act("[data-format=csv]", "click")
    wait_until(lambda: webkit.run("return window.downloaded"))
    table = webkit.run("return window.downloaded")
    assert ",C1," in table and ",S1," not in table
