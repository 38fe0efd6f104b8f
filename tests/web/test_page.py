"""The page in Chromium, against a real server that wants a key and sits under a path prefix."""

import base64
import csv
import io
import threading

import numpy as np
import pytest
import uvicorn
from PIL import Image
from starlette.applications import Starlette
from starlette.routing import Mount
from wallscan.api.app import create_app
from wallscan.registry import Model, Registry
from wallscan.settings import Settings
from wallscan.vocabulary import TASK_DEFECTS, Defect, Task

from tests.servers import free_port, wait_until
from tests.walls import KnownHeat, Wall, damaged_wall, encode, model_of

KEY = "key-for-the-page-tests"
DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)>壁.jpg"

DAMAGED = damaged_wall(640, 480)
CARDED = Wall(660, 480).card((200, 240), 0.5).crack([(450, 60), (520, 420)], 2)
CROWDED = Wall(680, 480)
CROWDED.masks[Defect.BUGHOLE][4::8, 4::8] = 255
SOUND = Wall(320, 240).rgb()


class ByWidth:
    """Knows the truth of the walls above, and finds nothing in any other photo."""

    def detect(self, rgb, defects):
        walls = {wall.surface.shape[1]: wall.masks for wall in (DAMAGED, CARDED, CROWDED)}
        return KnownHeat(walls.get(rgb.shape[1], {})).detect(rgb, defects)


def upload(name, content, media_type="image/jpeg"):
    return {"name": name, "mimeType": media_type, "buffer": content}


@pytest.fixture(scope="module")
def url():
    blind = model_of({}, "blind", [Task.CRACK_SPALL])
    paintable = {"extractor": "colour", "parameters": {"method": "rgb-max-likelihood"}}
    registry = Registry([Model(model_of({}, "wallnet").manifest.model_copy(update=paintable), ByWidth()), blind])
    gateway = Starlette(routes=[Mount("/walls/north", create_app(Settings(api_keys=[KEY]), registry))])
    server = uvicorn.Server(uvicorn.Config(gateway, port=free_port(), log_config=None, ws="none"))
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_until(lambda: server.started)
    yield f"http://127.0.0.1:{server.config.port}/walls/north/"
    server.should_exit = True
    thread.join()


@pytest.fixture(scope="module")
def playwright(extra):
    extra("playwright")
    from playwright import sync_api

    sync_api.expect.set_options(timeout=30_000)
    return sync_api


@pytest.fixture(scope="module")
def expect(playwright):
    return playwright.expect


@pytest.fixture(scope="module")
def browser(playwright, program):
    path = program("chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, url):
    """Opens the page with some photos. A script error, a policy breach or a call to elsewhere fails the test."""
    contexts, faults = [], []

    def visit(*photos, device=DESK, key=KEY):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((url, "blob:")) or faults.append(request.url))
        page.add_init_script(f"sessionStorage['wallscan-key'] ??= '{key}'")
        page.goto(url)
        if photos:
            page.set_input_files("#files", photos)
            page.wait_for_selector("#photos:has(li):not(:has(progress:not([hidden])))")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    return visit(upload("wall.jpg", DAMAGED.jpeg()))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def picture_box(page, pane="#first"):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(f"{pane} img").bounding_box()


def on_screen(page, x, y):
    """Where a pixel of the damaged wall is."""
    box = picture_box(page)
    return box["x"] + x * box["width"] / 640, box["y"] + y * box["height"] / 480


def outlined(page, pane="#first"):
    picture_box(page, pane)
    png = base64.b64decode(page.locator(f"{pane} canvas").evaluate("canvas => canvas.toDataURL()").split(",")[1])
    pixels = np.array(Image.open(io.BytesIO(png)), int)[..., :3]
    return {defect for defect in TASK_DEFECTS if (np.abs(pixels - defect.traits.colour).max(2) < 10).any()}


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path().read_bytes()


def test_photos_are_listed_worst_first_with_plain_words_for_each(visit, expect):
    page = visit(
        upload("sound.png", encode(SOUND), "image/png"),
        upload("notes.jpg", b"not a photo"),
        upload("dark.png", encode(SOUND // 12), "image/png"),
        upload(MARKUP, DAMAGED.jpeg()),
    )
    expect(page.locator("#photos bdi")).to_have_text([MARKUP, "dark.png", "notes.jpg", "sound.png"])
    expect(page.locator("#photos span")).to_have_text(
        [
            "1 crack, 1 spall, 3 bugholes, efflorescence",
            "Undetermined: photo too dark",
            "Not judged",
            "No defects found",
        ]
    )
    page.get_by_role("button", name="dark.png").click()
    expect(page.locator("#findings")).to_contain_text("Add light")
    expect(page.locator("#findings")).not_to_contain_text("No defects")
    page.locator("#photos").get_by_text("notes.jpg").click()
    expect(page.locator("#findings")).to_contain_text("not a JPEG")
    button(page, "Remove photo").click()
    expect(page.locator("#name")).to_have_text(MARKUP)
    assert page.locator("#photos img, #details img").count() == 0


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_a_photo_can_be_dropped_or_pasted_in_a_format_that_browsers_cannot_show(visit, expect, way):
    page = visit()
    page.evaluate(
        """([way, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "scan.tif", { type: "image/tiff" }));
            const drop = new DragEvent(way, { dataTransfer: data });
            document.dispatchEvent(way === "drop" ? drop : new ClipboardEvent(way, { clipboardData: data }));
        }""",
        [way, list(encode(SOUND[:80, :100], ".tif"))],
    )
    expect(page.locator("#first img")).to_have_js_property("naturalWidth", 100)


def test_a_heic_from_a_phone_is_shown_upright(visit, expect, shared):
    page = visit(upload("IMG.HEIC", (shared / "formats" / "iphone-rotated.heic").read_bytes(), "image/heic"))
    box = picture_box(page)
    assert page.locator("#first img").evaluate("image => image.naturalWidth / image.naturalHeight") == pytest.approx(
        box["width"] / box["height"], rel=0.01
    )


def test_defects_switch_off_and_a_finding_is_picked_in_the_list_or_on_the_photo(page, expect):
    assert outlined(page) == set(TASK_DEFECTS)
    page.get_by_role("checkbox", name="Spalls").uncheck()
    assert outlined(page) == set(TASK_DEFECTS) - {Defect.SPALL}
    page.mouse.click(*on_screen(page, 480, 345))
    expect(page.locator(".finding[aria-expanded=true]")).to_contain_text("E1")
    fitted = picture_box(page)
    page.get_by_role("button", name="S1").click()
    viewer = page.locator("#first .viewer").bounding_box()
    centre = viewer["x"] + viewer["width"] / 2, viewer["y"] + viewer["height"] / 2
    assert picture_box(page)["width"] > 2 * fitted["width"] and Defect.SPALL in outlined(page)
    assert on_screen(page, 480, 120) == pytest.approx(centre, abs=25)
    expect(page.locator("dl")).to_contain_text("Mean diameter")


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(page):
    before = on_screen(page, 200, 200)
    page.mouse.move(*before)
    page.mouse.wheel(0, -300)
    assert picture_box(page)["width"] > 1000 and on_screen(page, 200, 200) == pytest.approx(before, abs=2)
    page.mouse.down()
    page.mouse.move(before[0] + 50, before[1] + 30, steps=3)
    page.mouse.up()
    assert on_screen(page, 200, 200) == pytest.approx(np.add(before, (50, 30)), abs=2)


def test_on_a_phone_two_taps_set_the_scale_and_the_downloads_use_it(visit, expect):
    page = visit(upload("wall.jpg", DAMAGED.jpeg()), device=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    button(page, "Set scale").tap()
    for x in (50, 450):
        page.touchscreen.tap(*on_screen(page, x, 400))
    page.get_by_label("Distance, mm").fill("80")
    button(page, "Apply scale").tap()
    expect(page.locator(".crack .rating")).to_have_text("category 1")
    crack = next(csv.DictReader(io.StringIO(download(page, "CSV").decode("utf-8-sig"))))
    assert float(crack["mm_per_px"]) == pytest.approx(0.2, rel=0.01)
    expect(page.locator(".crack .finding")).to_contain_text(f"{float(crack['max_width_mm']):.2f} ±")
    assert download(page, "PDF report").startswith(b"%PDF")
    assert Image.open(io.BytesIO(download(page, "Overlay"))).size == (640, 480)


def test_two_fingers_zoom(visit):
    page = visit(upload("wall.jpg", DAMAGED.jpeg()), device=PHONE)
    (x, y), fitted = on_screen(page, 320, 240), picture_box(page)
    touch = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
        points = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert picture_box(page)["width"] == pytest.approx(3 * fitted["width"], rel=0.05)


def test_the_keyboard_alone_sets_a_scale(page, expect):
    button(page, "Set scale").focus()
    screen_px_per_px = picture_box(page)["width"] / 640
    for key in ("Enter", "Enter", *["ArrowRight"] * 5, "Enter", *["Tab"] * 4, "5", "0", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#findings")).to_contain_text(f"two points: {50 / (200 / screen_px_per_px):.3f} mm")
    expect(button(page, "Set scale")).to_be_focused()


def test_the_marker_is_announced_and_a_scale_against_it_is_refused_with_advice(visit, expect):
    page = visit(upload("card.jpg", CARDED.jpeg()))
    expect(page.locator("#findings")).to_contain_text("Marker card found: 0.50")
    button(page, "Set scale").click()
    for x in (100, 300):
        page.mouse.click(*on_screen(page, x, 100))
    page.get_by_label("Distance, mm").fill("500")
    button(page, "Apply scale").click()
    expect(page.get_by_role("alert")).to_contain_text("disagrees with the marker card")
    expect(page.locator("#findings")).to_contain_text("Marker card found")


def test_painted_areas_fit_efflorescence_to_the_photo(page, expect):
    button(page, "Paint areas").click()
    # The spall is taught as the deposit, which no model would say by itself.
    for brush, strokes in (("Deposit", [(450, 120)]), ("Sound wall", [(450, 345), (300, 40), (300, 250)])):
        expect(button(page, "Apply areas")).to_be_disabled()
        page.get_by_label(brush, exact=True).check()
        for x, y in strokes:
            page.mouse.move(*on_screen(page, x, y))
            page.mouse.down()
            page.mouse.move(*on_screen(page, x + 50, y + 10), steps=4)
            page.mouse.up()
    with page.expect_response("**/v1/inspect?*") as reply:
        button(page, "Apply areas").click()
    expect(page.locator("#paint-tool")).to_be_hidden()
    rows = csv.DictReader(io.StringIO(download(page, "CSV").decode("utf-8-sig")))
    deposit = next(row for row in rows if row["defect"] == "efflorescence")
    assert reply.value.ok and int(deposit["y0"]) < 120 < int(deposit["y1"]) < 250


def test_two_models_show_side_by_side_and_move_together(page, expect):
    button(page, "Compare models").click()
    expect(page.locator("#second figcaption span")).to_have_text("3 bugholes, efflorescence")
    assert outlined(page) - outlined(page, "#second") == {Defect.CRACK, Defect.SPALL}
    button(page, "Zoom in").click()
    assert picture_box(page)["width"] == pytest.approx(picture_box(page, "#second")["width"], abs=2)


def test_another_rating_scale_rates_the_photos_again(visit, expect):
    page = visit(upload("card.jpg", CARDED.jpeg()))
    button(page, "Settings").click()
    page.get_by_label("Crack rating").select_option("aashto")
    assert download(page, "Marker card, A4").startswith(b"%PDF")
    button(page, "Done").click()
    expect(page.locator(".crack .rating")).to_contain_text("CS2")


def test_thousands_of_findings_are_listed_on_demand(visit, expect):
    page = visit(upload("crowd.jpg", CROWDED.jpeg()))
    expect(page.locator(".finding")).to_have_count(5)
    button(page, "Show more (5,095 left)").click()
    expect(page.locator(".finding")).to_have_count(105)


def test_a_key_is_asked_for_and_waiting_photos_then_go_through(visit, expect):
    page = visit(key="")
    expect(page.get_by_role("dialog")).to_contain_text("needs an API key")
    page.set_input_files("#files", upload("wall.jpg", DAMAGED.jpeg()))
    expect(page.locator("#findings")).to_contain_text("needs a valid API key")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    expect(page.locator("#photos span")).to_have_text("Not judged")
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator("#photos span")).to_contain_text("1 crack")


def test_a_lost_connection_gives_advice_and_a_busy_service_is_tried_again(visit, expect):
    page = visit()
    page.route("**/v1/inspect?*", lambda route: route.abort(), times=1)
    page.set_input_files("#files", upload("wall.jpg", DAMAGED.jpeg()))
    expect(page.locator("#findings")).to_contain_text("Check the connection")
    page.route("**/v1/inspect?*", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}), times=1)
    button(page, "Try again").click()
    expect(page.locator("#photos span")).to_contain_text("1 crack")


def test_the_policy_stops_inline_scripts_and_markup_from_strings(browser, url):
    with browser.new_context() as context:
        page = context.new_page()
        assert "default-src 'none'" in page.goto(url).headers["content-security-policy"]
        assert page.evaluate("() => { try { document.body.innerHTML = '<b>'; } catch { return 'refused'; } }")


@pytest.mark.parametrize(("device", "scheme"), [(DESK, "light"), (PHONE, "dark")], ids=["desk-light", "phone-dark"])
def test_axe_finds_nothing_serious_in_any_state(visit, extra, device, scheme):
    extra("axe_playwright_python")
    from axe_playwright_python.sync_playwright import Axe

    def check():
        faults = Axe().run(page).response["violations"]
        assert not [(fault["id"], fault["nodes"]) for fault in faults if fault["impact"] in ("serious", "critical")]

    page = visit(device=device | {"color_scheme": scheme})
    check()
    page.set_input_files("#files", [upload("card.jpg", CARDED.jpeg()), upload("dark.jpg", encode(SOUND // 12))])
    page.get_by_role("button", name="C1").click()
    for name in ("Set scale", "Paint areas", "Compare models", "Settings"):
        button(page, name).click()
        check()
