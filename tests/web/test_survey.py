"""A survey under review, on the page."""

from functools import partial

import pytest
from starlette.responses import JSONResponse
from wallscan.api.page.review_server import create_review_app
from wallscan.schema.review import Review
from wallscan.settings import Settings
from wallscan.survey.store import Survey

from tests.servers import in_thread, wait_until
from tests.stand_ins import wall
from tests.surveys import save, survey, table
from tests.web.site import BAD_GATEWAY, Gateway
from tests.web.steps import button, csv_rows, finding, picture_box


@pytest.fixture
def reviewed(plain_model, tmp_path):
    """The survey, its gateway and the page's address. Its photos are listed as wide, fine, broken and sound."""
    save(tmp_path / "photos", {"north/wide.png": wall(6), "fine.png": wall(3), "sound.png": wall(), "broken.jpg": b"?"})
    survey(tmp_path / "photos", tmp_path / "out")
    gateway = Gateway(create_review_app(tmp_path / "out", Settings()), prefix="")
    with in_thread(gateway) as url:
        yield Survey(tmp_path / "out"), gateway, f"{url}/"


def test_a_keyboard_alone_gets_through_a_survey(reviewed, visit, expect):
    survey, _, url = reviewed
    page = visit(url=url)
    expect(finding(page, "C1")).to_be_visible()
    picture_box(page)
    page.keyboard.press("j")
    page.keyboard.press("x")
    expect(page.locator("#progress")).to_have_text("No defects found")
    page.keyboard.press("c")
    expect(page.locator("#name")).to_have_text("fine.png")
    expect(finding(page, "C1")).to_be_visible()
    for key in ("j", "e", *["Tab"] * 3, "0", ",", "4", "Enter", "Escape", "c"):
        page.keyboard.press(key)
    expect(page.locator("#name")).to_have_text("sound.png")  # the broken file cannot be checked
    page.keyboard.press("p")
    expect(page.locator("#photo-error")).to_contain_text("not a JPEG")

    cracks = csv_rows(page)
    assert [(row["file"], float(row["max_width_mm"])) for row in cracks] == [("fine.png", 0.4)]
    assert cracks == table(survey.out, "findings") and survey.reopened().reviews.get("north/wide.png").checked
    page.reload()
    expect(page.locator("#tally")).to_have_text("2 of 4 checked")
    expect(page.locator("#photos span").first).to_have_text("✓ Checked · No defects found")


def test_edits_that_could_not_be_saved_are_announced_and_then_saved_in_order(reviewed, visit, expect):
    survey, gateway, url = reviewed
    page = visit(url=url)
    finding(page, "C1").click()
    gateway.replies["/reviews/"] = BAD_GATEWAY
    button(page, "Reject").click()
    expect(page.locator("#trouble")).to_contain_text("not saved")
    button(page, "CSV").click()
    expect(page.locator("#notice")).to_contain_text("would lack them")
    gateway.replies.clear()
    gateway.held.add("/reviews/")
    button(page, "Try again").click()
    page.get_by_label("Note on the photo").fill("Joint")
    button(page, "Report").click()
    page.get_by_label("Site").fill("Mill Lane")
    gateway.held.clear()
    wait_until(
        lambda: (review := survey.reopened().reviews.get("north/wide.png")) and review.note and survey.title_page.site
    )
    assert (
        len(survey.reopened().reviews.get("north/wide.png").steps) == 1 and len(survey.reopened().reviews.stamps) == 1
    )


def test_a_long_list_has_rows_only_near_the_view_and_its_end_is_a_key_away(reviewed, visit, expect):
    _, gateway, url = reviewed
    photos = [
        {"file": f"{number}.jpg", "status": "failed", "severity": 0, "error": "Cut off."} for number in range(3000)
    ]
    gateway.replies["/photos?"] = JSONResponse({"photos": photos})
    page = visit(url=url)
    button_of = partial(page.get_by_role, "button")
    button_of(name="0.jpg").first.press("End")
    expect(button_of(name="2999.jpg")).to_be_focused()
    expect(button_of(name="2999.jpg")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#photos li").count() < 100


def test_two_tabs_that_review_one_photo_lose_none_of_each_others_work(reviewed, visit, expect):
    survey, _, url = reviewed
    first, second = visit(url=url), visit(url=url)

    def stored():
        return survey.reopened().reviews.get("north/wide.png") or Review()

    for page in (first, second):
        expect(finding(page, "C1")).to_be_visible()
    finding(first, "C1").click()
    button(first, "Reject").click()
    wait_until(lambda: stored().steps)
    for note in ("Joint", "Open joint"):
        second.get_by_label("Note on the photo").fill(note)
        second.keyboard.press("Tab")
        wait_until(lambda note=note: stored().note == note)
    assert len(stored().steps) == 1
    first.keyboard.press("Control+z")
    wait_until(lambda: not stored().steps)
    assert stored().note == "Open joint"
