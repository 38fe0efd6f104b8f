"""Adding photos, looking at their findings, and giving them a scale."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests import stand_ins
from tests.walls import encode
from tests.web.site import BUSY, CARDED, CROWDED, DAMAGED, KEY, SOUND, TANGLED
from tests.web.steps import (
    DESK,
    PHONE,
    button,
    csv_rows,
    download,
    finding,
    on_screen,
    outlined,
    picture_box,
    set_scale,
    settle,
    tap,
    upload,
)

MARKUP = "<img src=x onerror=alert(1)>壁.jpg"


def test_photos_are_listed_worst_first_with_plain_words_for_each(visit, expect):
    page = visit(
        upload("sound.png", encode(SOUND), "image/png"),
        upload("notes.jpg", b"not a photo"),
        upload("dark.png", encode(SOUND // 12), "image/png"),
        upload(MARKUP, DAMAGED.jpeg()),
    )
    expect(page.locator("#photos bdi")).to_have_text([MARKUP, "dark.png", "notes.jpg", "sound.png"])
    words = ["1 crack, 1 spall, 3 bugholes", "Undetermined: photo too dark", "Not judged", "No defects found"]
    expect(page.locator("#photos span")).to_contain_text(words)
    page.get_by_role("button", name="dark.png").click()
    expect(page.locator("#findings")).to_contain_text("Add light")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#photo-error")).to_contain_text("not a JPEG")
    assert {row["file"] for row in csv_rows(page)} == {MARKUP, "dark.png", "notes.jpg", "sound.png"}
    expect(page.locator("#notice")).to_contain_text("Listed as not judged: 1 photo.")


def test_the_address_without_its_slash_gives_the_page(visit, served):
    assert visit(url=served[1].removesuffix("/") + "?from=mail").url.startswith(served[1])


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
    expect(page.locator("#first .viewer > img")).to_have_js_property("naturalWidth", 100)


@pytest.mark.parametrize("format", ["WEBP", "JPEG"])
def test_the_picture_is_turned_as_the_photo_that_was_judged(visit, format):
    """Browsers ignore a WebP's EXIF, and a JPEG's XMP."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    turn = {"exif": exif} if format == "WEBP" else {"xmp": b'<x tiff:Orientation="3"/>'}
    page = visit(upload("turned.jpg", stand_ins.encode(stand_ins.wall(20)[::-1, ::-1], format, **turn)))
    box = picture_box(page)
    seen = np.array(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("L").resize((160, 120)))
    assert seen[60, 50] < 40 < seen[60, 110]


def test_the_findings_that_matter_lead_with_their_probability(visit, expect):
    page = visit(upload("wall.jpg", TANGLED.jpeg()))
    expect(page.locator(".finding .tag")).to_have_text(["C3", "C2", "C1", "S1", "B1"])
    expect(finding(page, "C3")).to_contain_text("100%")


def test_defects_switch_off_and_a_row_brings_its_finding_into_view(page):
    assert outlined(page) == set(TASK_DEFECTS)
    page.get_by_role("checkbox", name="Spalls").uncheck()
    assert outlined(page) == set(TASK_DEFECTS) - {Defect.SPALL}
    fitted = picture_box(page)
    finding(page, "S1").click()
    viewer = page.locator("#first .viewer").bounding_box()
    centre = viewer["x"] + viewer["width"] / 2, viewer["y"] + viewer["height"] / 2
    assert picture_box(page)["width"] > 2 * fitted["width"] and Defect.SPALL in outlined(page)
    assert on_screen(page, 480, 120) == pytest.approx(centre, abs=25)


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(page):
    before = on_screen(page, 200, 200)
    page.mouse.move(*before)
    page.mouse.wheel(0, -300)
    assert picture_box(page)["width"] > 1000 and on_screen(page, 200, 200) == pytest.approx(before, abs=2)
    page.mouse.down()
    page.mouse.move(before[0] + 50, before[1] + 30, steps=3)
    page.mouse.up()
    assert on_screen(page, 200, 200) == pytest.approx(np.add(before, (50, 30)), abs=2)


def test_on_a_phone_two_taps_set_the_scale_the_downloads_use_it_and_two_fingers_zoom(visit, expect):
    page = visit(upload("wall.jpg", DAMAGED.jpeg()), device=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    button(page, "Set scale").tap()
    for x in (50, 450):
        page.touchscreen.tap(*on_screen(page, x, 400))
    page.get_by_label("Distance, mm").fill("80")
    button(page, "Apply scale").tap()
    expect(page.locator(".crack .rating")).to_contain_text("category 1")
    assert download(page, "PDF report").startswith(b"%PDF")
    assert b"length_mm" in download(page, "Quantities")
    assert Image.open(io.BytesIO(download(page, "Overlay"))).size == (640, 480)

    (x, y), fitted = on_screen(page, 320, 240), picture_box(page)
    touch = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
        points = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert picture_box(page)["width"] == pytest.approx(3 * fitted["width"], rel=0.05)


def test_the_keyboard_alone_sets_a_scale(page, expect):
    button(page, "Set scale").focus()
    screen_px_per_px = picture_box(page)["width"] / 640
    for key in ("Enter", "Enter", *["ArrowRight"] * 5, "Enter", *["Tab"] * 5, "5", "0", "Enter", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#findings")).to_contain_text(f"{50 / (200 / screen_px_per_px):.3g} mm per pixel")
    expect(button(page, "Set scale")).to_be_focused()


def test_the_cameras_distance_scales_every_photo_that_has_a_focal_length(visit, expect):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    with_lens = stand_ins.encode(DAMAGED.rgb(), "JPEG", exif=exif)
    page = visit(upload("lens.jpg", with_lens), upload("bare.jpg", DAMAGED.jpeg()))
    button(page, "Set scale").click()
    page.get_by_label("Scale from").select_option("distance_mm")
    page.get_by_label("From the wall, mm").fill("1000")
    button(page, "Apply to all photos").click()
    expect(page.locator("#findings")).to_contain_text("2.08 mm per pixel")
    page.get_by_role("button", name="bare.jpg").click()
    expect(page.locator("#photo-error")).to_contain_text("focal length")
    expect(page.locator("#photo-error")).not_to_contain_text("_")


def test_a_scale_against_the_marker_card_is_refused_with_advice_and_the_result_stays(visit, expect):
    page = visit(upload("card.jpg", CARDED.jpeg()))
    set_scale(page, "900")
    expect(page.locator("#photo-error")).to_contain_text("disagrees with the marker card")
    expect(page.locator("#findings")).to_contain_text("mm per pixel, from the marker card")
    button(page, "Undo").click()
    expect(page.locator("#photo-error")).to_be_hidden()


def test_thousands_of_findings_are_listed_on_demand(visit, expect):
    page = visit(upload("crowd.jpg", CROWDED.jpeg()))
    expect(page.locator(".finding")).to_have_count(5)
    button(page, "Show more (5,095 left)").click()
    expect(page.locator(".finding")).to_have_count(105)


def test_a_key_is_asked_for_and_waiting_photos_then_go_through(visit, expect):
    page = visit(key="")
    expect(page.get_by_role("dialog")).to_contain_text("needs an API key")
    page.set_input_files("#files", upload("wall.jpg", DAMAGED.jpeg()))
    expect(page.locator("#photo-error")).to_contain_text("needs a valid API key")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    settle(page)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.locator("#photos span")).to_contain_text("1 crack")


def test_a_busy_service_is_tried_again_unasked(visit, gateway, expect):
    page = visit()
    gateway.replies["v1/inspect"] = BUSY
    with page.expect_response("**/v1/inspect?*"):
        page.set_input_files("#files", upload("wall.jpg", DAMAGED.jpeg()))
    gateway.replies.clear()
    expect(page.locator("#photos span")).to_contain_text("1 crack")


def test_the_policy_stops_inline_scripts_and_markup_from_strings(browser, served):
    with browser.new_context() as context:
        page = context.new_page()
        assert "default-src 'none'" in page.goto(served[1]).headers["content-security-policy"]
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
    page.set_input_files("#files", [upload("wall.jpg", TANGLED.jpeg()), upload("dark.jpg", encode(SOUND // 12))])
    tap(page, (200, 300))
    button(page, "Reject").click()
    settle(page)
    finding(page, "C1").click()
    check()
    for name in (
        "Set scale",
        "Draw or exclude",
        "Paint areas",
        "Compare models",
        "Compare visits",
        "Report",
        "Settings",
    ):
        button(page, name).click()
        check()
        page.keyboard.press("Escape")
