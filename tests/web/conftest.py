"""The page in Chromium, against a real server that wants a key and sits under a path prefix."""

import pytest

from tests.servers import in_thread
from tests.web import site
from tests.web.steps import DESK, settle, upload


@pytest.fixture(scope="package")
def served():
    gateway = site.Gateway(site.service())
    with in_thread(gateway) as url:
        yield gateway, f"{url}{site.PREFIX}/"


@pytest.fixture
def gateway(served):
    served[0].reset()
    yield served[0]
    served[0].reset()


@pytest.fixture(scope="package")
def playwright(extra):
    extra("playwright")
    from playwright import sync_api

    sync_api.expect.set_options(timeout=30_000)
    return sync_api


@pytest.fixture(scope="package")
def expect(playwright):
    return playwright.expect


@pytest.fixture(scope="package")
def browser(playwright, program):
    path = program("chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, served, gateway):
    """Opens the page with some photos. A script error, a policy breach or a call to elsewhere fails the test."""
    contexts, faults = [], []

    def visit(*photos, device=DESK, key=site.KEY, url=served[1], beside=None):
        if not beside:
            contexts.append(browser.new_context(**device))
        page = (beside.context if beside else contexts[-1]).new_page()
        origin = "/".join(url.split("/")[:3]) + "/"
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((origin, "blob:")) or faults.append(request.url))
        page.add_init_script(f"sessionStorage['wallscan-key'] ??= '{key}'")
        page.goto(url)
        page.wait_for_selector("#welcome:visible, #workspace:visible")
        if photos:
            page.set_input_files("#files", photos)
            settle(page)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    return visit(upload("wall.jpg", site.DAMAGED.jpeg()))
