"""An inspection that the page saved, or left in the browser, opens whole on the page."""

import pytest
from wallscan.api.app import create_app
from wallscan.settings import Settings

from tests.released.samples import SAMPLES, TITLE_PAGE, assert_same_table, table
from tests.reports import rows_of, text_of
from tests.servers import in_thread
from tests.walls import inspector_of
from tests.web.steps import DESK, button, download, finding, settle, tap

STORED = SAMPLES / "page"
FILL_DATABASE = """async (dump) => {
  const revive = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(revive);
    if (value.$undefined) return undefined;
    if ("$base64" in value) {
      const parts = [Uint8Array.from(atob(value.$base64), (character) => character.charCodeAt(0))];
      return "name" in value ? new File(parts, value.name, value) : new Blob(parts, value);
    }
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, revive(each)]));
  };
  const { database, version, store, keyPath, entries } = revive(JSON.parse(dump));
  const opening = indexedDB.open(database, version);
  opening.onupgradeneeded = () => {
    const table = opening.result.createObjectStore(store, { keyPath });
    for (const entry of entries) table.put(entry);
  };
  await new Promise((onsuccess, onerror) => Object.assign(opening, { onsuccess, onerror }));
  opening.result.close();
}"""


@pytest.fixture(scope="module")
def playwright(extra):
    extra("playwright")
    from playwright import sync_api

    return sync_api


@pytest.fixture
def expect(playwright):
    playwright.expect.set_options(timeout=30_000)
    return playwright.expect


@pytest.fixture(scope="module")
def browser(playwright, program):
    path = program("chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def url():
    """The service's model finds nothing, so every finding is a stored one."""
    with in_thread(create_app(Settings(), inspector_of({}).registry)) as address:
        yield f"{address}/"


@pytest.fixture(params=["saved file", "browser storage"])
def page(request, browser, url):
    """The page with the inspection, at its reviewed photo."""
    faults = []
    with browser.new_context(**DESK) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        if request.param == "browser storage":
            page.goto(f"{url}healthz")  # the page's origin, without its scripts
            page.evaluate(FILL_DATABASE, (STORED / "indexeddb.json").read_text(encoding="utf-8"))
            page.goto(url)
        else:
            page.goto(url)
            page.wait_for_selector("#welcome:visible")
            page.set_input_files("#saved", STORED / "inspection.wallscan")
        page.get_by_role("button", name="abutment.jpg").click()
        settle(page)
        yield page
    assert not faults


def test_the_photos_findings_corrections_and_words_all_show(page, expect):
    expect(page.locator("#photos bdi")).to_have_text(["parapet.jpg", "abutment.jpg", "broken.jpg"])
    expect(page.locator("#first .viewer > img")).to_have_js_property("naturalWidth", 520)
    expect(page.locator(".finding .tag")).to_have_text(["C1", "R1", "E1", "B1"])
    for number, text in (
        ("C1", "2.50 mm by gauge, 200 mm long"),
        ("C1", "Still moving"),
        ("R1", "Entered by hand"),
        ("E1", "painted"),
    ):
        expect(finding(page, number)).to_contain_text(text, ignore_case=True)
    expect(page.locator("#findings")).to_contain_text("0.5 mm per pixel")
    expect(page.locator("#corrections li")).to_contain_text(["rejected", "2.5 mm", "Still moving", "drawn"])
    expect(page.get_by_label("Checked", exact=True)).to_be_checked()
    expect(page.get_by_label("Element", exact=True)).to_have_value("Süd")
    expect(page.get_by_label("Note on the photo")).to_have_value("Behind the downpipe")
    expect(page.get_by_label("Crack rating")).to_have_value("aashto")
    for label, text in TITLE_PAGE.items():
        expect(page.get_by_label(label, exact=True)).to_have_value(text)


def test_the_downloads_say_what_they_said(page):
    for name, stored in (("Quantities", "quantities.csv"), ("CSV", "findings.csv")):
        assert_same_table(rows_of(download(page, name)), table(STORED / stored))
    pdf = download(page, "PDF report")
    printed = text_of(pdf)
    assert b"/DCTDecode" in pdf and [text for text in TITLE_PAGE.values() if text not in printed] == []


def test_the_work_can_go_on_from_the_automatic_answer_and_the_paint(page, expect):
    button(page, "Take out Bughole: rejected").click()
    expect(finding(page, "B2")).to_contain_text("8.1 mm across")
    expect(finding(page, "R1")).to_contain_text("39 mm across")  # measured again in the stored photo
    button(page, "Paint areas").click()
    page.get_by_label("Sound wall").check()
    tap(page, (60, 300))
    expect(button(page, "Apply areas")).to_be_enabled()  # only with the stored dabs of deposit
