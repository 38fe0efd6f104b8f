"""The page never loses or misstates work, whether the service is slow, hung or down."""

import json
import re

import pytest
from wallscan.vocabulary import Defect

from tests.servers import wait_until
from tests.walls import encode
from tests.web.site import BAD_GATEWAY, CARDED, DAMAGED, LOGIN_PAGE, SOUND, TANGLED
from tests.web.steps import (
    PHONE,
    button,
    csv_rows,
    download,
    drag,
    finding,
    on_screen,
    outlined,
    picture_box,
    set_scale,
    settle,
    tap,
    upload,
)

SCALE = re.compile(r"0\.(2|199|201) mm per pixel")  # of ``set_scale(page, "80")``


def walls(count):
    return [upload(f"{number}.jpg", DAMAGED.jpeg()) for number in range(count)]


def choose_setting(page, label, value):
    button(page, "Settings").click()
    page.get_by_label(label).select_option(value)
    button(page, "Done").click()


def do_some_of_everything(page):
    set_scale(page, "80")
    choose_setting(page, "Crack rating", "aashto")
    button(page, "Paint areas").click()
    tap(page, (300, 40))
    button(page, "Paint areas").click()
    tap(page, (480, 120))
    button(page, "Reject").click()
    page.get_by_label("Element", exact=True).fill("Süd")
    button(page, "Report").click()
    page.get_by_label("Client").fill("Acme")
    button(page, "Done").click()
    settle(page)


def expect_all_of_it(page, expect):
    expect(page.locator("#findings")).to_contain_text(SCALE)
    expect(page.locator(".crack .rating")).to_contain_text("CS")
    expect(page.locator(".spall")).to_have_count(0)
    expect(page.get_by_label("Element", exact=True)).to_have_value("Süd")
    expect(page.get_by_label("Client")).to_have_value("Acme")
    expect(page.get_by_label("Crack rating")).to_have_value("aashto")
    button(page, "Paint areas").click()
    page.get_by_label("Sound wall").check()
    tap(page, (300, 440))
    expect(button(page, "Apply areas")).to_be_enabled()  # only with the earlier dab of deposit


def test_everything_is_still_there_after_a_reload_or_going_back_with_the_service_down(page, gateway, expect):
    do_some_of_everything(page)
    gateway.replies = {"/v1/": BAD_GATEWAY, "/page/": BAD_GATEWAY}
    page.reload()
    page.goto(page.url.split("#")[0] + "healthz")
    page.go_back()
    expect_all_of_it(page, expect)


def test_an_inspection_is_saved_to_a_file_that_another_browser_and_the_command_line_open(
    page, visit, gateway, expect, tmp_path
):
    from typer.testing import CliRunner
    from wallscan.cli.main import app

    do_some_of_everything(page)
    table = download(page, "CSV")
    button(page, "Report").click()
    (saved := tmp_path / "site.wallscan").write_bytes(download(page, "Save inspection"))
    judged = gateway.count("v1/inspect")

    other = visit()
    other.set_input_files("#saved", upload("cut.wallscan", saved.read_bytes()[:-500]))
    expect(other.locator("#notice")).to_contain_text("cut off or damaged")
    other.set_input_files("#saved", saved)
    expect_all_of_it(other, expect)
    assert gateway.count("v1/inspect") == judged

    assert CliRunner().invoke(app, ["report", str(saved), "-o", str(tmp_path / "site.csv")]).exit_code == 0
    assert (tmp_path / "site.csv").read_bytes() == table


def test_two_tabs_keep_each_others_work(page, visit, gateway, expect):
    other = visit(beside=page)
    other.get_by_label("Element", exact=True).fill("Pier 4")
    page.get_by_label("Note on the photo").fill("Damp")
    expect(other.get_by_label("Note on the photo")).to_have_value("Damp")
    page.reload()
    expect(page.get_by_label("Element", exact=True)).to_have_value("Pier 4")
    assert gateway.count("v1/models") <= 3 and gateway.count("v1/inspect") == 1  # neither tab sets the other off


def test_a_browser_that_cannot_store_says_so(visit, expect):
    page = visit()
    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') } }")
    page.set_input_files("#files", walls(1))
    expect(page.locator("#trouble")).to_contain_text("cannot store the inspection")
    expect(finding(page, "C1")).to_be_visible()


def test_a_double_tap_removes_one_photo_and_that_can_be_undone(visit, expect):
    page = visit(*walls(3))
    button(page, "Remove photo").dblclick()
    expect(page.locator("#photos bdi")).to_have_text(["1.jpg", "2.jpg"])
    button(page, "Undo that").click()
    expect(page.locator("#photos bdi")).to_have_count(3)
    expect(page.locator("#name")).to_have_text("0.jpg")


def test_the_last_distance_wins_and_a_decimal_comma_is_read(page, gateway, expect):
    gateway.held.add("scale_distance_mm=4&")
    set_scale(page, "4")
    wait_until(lambda: gateway.count("scale_distance_mm=4&"))
    page.get_by_label("Distance, mm").fill("1,200")
    page.keyboard.press("Enter")
    assert "two ways" in page.get_by_label("Distance, mm").evaluate("field => field.validationMessage")
    page.get_by_label("Distance, mm").fill("40,5")
    page.keyboard.press("Enter")
    expect(page.locator("#findings")).to_contain_text("0.101 mm per pixel")
    wait_until(lambda: gateway.hung_up)


def test_a_download_right_after_a_change_agrees_with_the_screen(page, gateway, expect):
    gateway.held.add("/v1/review")
    set_scale(page, "80")
    choose_setting(page, "Crack rating", "aashto")
    with page.expect_download() as started:
        button(page, "CSV").click()
        expect(page.locator("#notice")).to_contain_text("download starts when")
        gateway.held.clear()
    assert b"AASHTO" in started.value.path().read_bytes()
    crack = next(row for row in csv_rows(page) if row["defect"] == "crack")
    expect(finding(page, "C1")).to_contain_text(f"{float(crack['max_width_mm']):.2f} ±")
    expect(page.locator(".crack .rating")).to_have_text(crack["rating"])

    button(page, "Clear").click()
    expect(page.locator("#findings")).to_contain_text("No scale")
    assert gateway.count("v1/inspect") == 1  # neither a scale nor a rating runs the model again


def test_results_stay_while_the_service_is_down_and_one_retry_renews_all(visit, gateway, expect):
    gateway.replies["v1/models"] = BAD_GATEWAY
    page = visit(upload("a.jpg", CARDED.jpeg()), upload("b.jpg", CARDED.jpeg()))
    gateway.replies["/v1/"] = BAD_GATEWAY
    choose_setting(page, "Crack rating", "aashto")
    expect(page.locator("#trouble")).to_contain_text("2 photos are not up to date")
    expect(page.locator("#photos span")).to_have_text(["Not up to date · 1 crack"] * 2)
    expect(page.locator(".crack .rating")).to_contain_text("category")
    gateway.replies.clear()
    button(page, "Try again").click()
    expect(page.locator("#photos span")).to_have_text(["1 crack"] * 2)
    expect(page.locator(".crack .rating")).to_contain_text("CS2")
    expect(page.locator("[name=model] option")).to_have_count(3)
    expect(page.locator("#trouble")).to_be_hidden()


def test_paint_stays_through_other_tools_and_photos_and_then_fits_efflorescence(page, gateway, expect):
    gateway.held.add("v1/inspect")
    page.set_input_files("#files", upload("later.png", encode(SOUND)))
    page.get_by_role("button", name="wall.jpg").click()
    button(page, "Paint areas").click()
    drag(page, (450, 120), (500, 130))  # the spall is taught as the deposit, which no model would say by itself
    gateway.held.clear()
    settle(page)
    button(page, "Set scale").click()
    button(page, "Paint areas").click()
    page.get_by_label("Sound wall").check()
    for x, y in ((450, 345), (300, 40), (300, 250)):
        drag(page, (x, y), (x + 50, y + 10))
    button(page, "Apply areas").click()
    deposit = next(row for row in csv_rows(page) if row["defect"] == "efflorescence")
    assert int(deposit["y0"]) < 120 < int(deposit["y1"]) < 250


def test_later_paint_wins_the_margin_takes_none_and_101_dabs_are_fine(page, expect):
    button(page, "Paint areas").click()
    tap(page, (480, 345), (320, 250), (320, -20))
    page.get_by_label("Sound wall").check()
    drag(page, (280, 250), (360, 250))
    left, top = on_screen(page, 20, 20)
    for at in range(101):
        page.mouse.click(left + 3 * at, top)
    button(page, "Apply areas").click()
    settle(page)
    expect(page.locator("#photo-error")).to_be_hidden()
    button(page, "Report").click()
    areas = json.loads(download(page, "Save inspection").splitlines()[1])["training_areas"]
    deposits = [area["polygon"][0] for area in areas if area["label"] == "efflorescence"]
    assert len(areas) == 103 and deposits == [pytest.approx([480, 345], abs=12)]


def test_hung_requests_end_or_are_cancelled_and_a_login_page_is_named(visit, gateway, expect):
    page = visit()
    page.clock.install()
    gateway.held.add("v1/inspect")
    page.set_input_files("#files", walls(4))
    wait_until(lambda: gateway.count("v1/inspect") == 2)
    button(page, "Remove photo").click()
    wait_until(lambda: gateway.hung_up and gateway.count("v1/inspect") == 3)
    expect(page.locator("#photos span")).to_have_text(["Inspecting", "Inspecting", "Waiting"])
    page.clock.fast_forward(61_000)
    expect(page.locator("#photo-error")).to_have_text("The service did not answer in time.")
    gateway.held.clear()
    expect(page.locator("#photos span").first).to_contain_text("1 crack")
    gateway.replies["v1/inspect"] = LOGIN_PAGE
    button(page, "Try again").click()
    expect(page.locator("#photo-error")).to_contain_text("sign in again")


def test_a_tap_on_a_finding_or_its_number_picks_that_finding(visit, expect):
    page = visit(upload("wall.jpg", TANGLED.jpeg()))
    picked = page.locator(".finding[aria-expanded=true] .tag")
    for number, point in (("C1", (666, 300)), ("C2", (679, 300)), ("C3", (692, 300)), ("S1", (200, 300))):
        tap(page, point)
        expect(picked).to_have_text(number)
    photo, tagged = picture_box(page), page.locator("#first .tag").all_inner_texts()
    assert len(tagged) >= 4  # the middle crack has no room for its number
    for number in tagged:
        picture_box(page)
        box = page.locator("#first .tag", has_text=number).bounding_box()
        assert photo["x"] <= box["x"] and box["x"] + box["width"] <= photo["x"] + photo["width"] + 1
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(picked).to_have_text(number)


def test_a_finding_inside_a_spall_has_its_outline(visit, expect):
    page = visit(upload("wall.jpg", TANGLED.jpeg()))
    assert Defect.BUGHOLE in outlined(page)
    tap(page, (200, 240))
    expect(finding(page, "B1")).to_have_attribute("aria-expanded", "true")
    assert Defect.BUGHOLE in outlined(page)


def test_on_a_phone_the_details_the_chosen_photo_and_errors_are_in_view(visit, gateway, expect):
    page = visit(*walls(1), device=PHONE)
    page.touchscreen.tap(*on_screen(page, 480, 345))
    for part in (finding(page, "E1"), button(page, "Reject"), page.locator("#first .viewer")):
        expect(part).to_be_in_viewport(ratio=0.99)
    viewer = page.locator("#first .viewer").bounding_box()
    assert finding(page, "E1").bounding_box()["y"] >= viewer["y"] + viewer["height"]

    page.set_input_files("#files", [upload("sound.png", encode(SOUND)), *walls(11)])
    settle(page)
    expect(page.locator("#photos li").last.locator("[aria-current=true]")).to_be_in_viewport(ratio=0.9)

    gateway.replies["marker"] = BAD_GATEWAY
    button(page, "Settings").tap()
    button(page, "Marker card, A4").tap()
    expect(page.get_by_role("dialog").get_by_text("The service failed (502).")).to_be_in_viewport(ratio=1)


def test_each_of_two_models_shows_and_names_its_own_findings(page, expect):
    button(page, "Compare models").click()
    expect(page.get_by_label("First model")).to_have_value("wallnet:1.0.0")
    expect(page.get_by_label("Second model", exact=True)).to_have_value("empty:1.0.0")
    expect(page.locator("figcaption span")).to_contain_text(["1 crack", "No crack or spall found"])
    assert len(outlined(page)) == 4 and not outlined(page, "#second")
    button(page, "Zoom in").click()
    assert picture_box(page)["width"] == pytest.approx(picture_box(page, "#second")["width"], abs=2)
