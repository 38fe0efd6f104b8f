"""A survey under review, on the page."""

from functools import partial

import pytest
from starlette.responses import JSONResponse
from wallscan.api.page.review_server import create_review_app
from wallscan.api.page.survey import OpenSurvey
from wallscan.limits.sizes import Limits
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
    opened = OpenSurvey(Survey(tmp_path / "out"), Limits())
    gateway = Gateway(create_review_app(opened), prefix="")
    with in_thread(gateway) as url:
        yield opened.survey, gateway, f"{url}/"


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
    assert cracks == table(survey.out, "findings") and survey.review("north/wide.png").checked
    page.reload()
    expect(page.locator("#tally")).to_have_text("2 of 4 checked")
    expect(page.locator("#photos span").first).to_have_text("✓ Checked · No defects found")


def test_edits_that_could_not_be_saved_are_announced_and_then_saved_in_order(reviewed, visit, expect):
    survey, gateway, url = reviewed
    page = visit(url=url)
    finding(page, "C1").click()
    gateway.replies["/review?revision"] = BAD_GATEWAY
    button(page, "Reject").click()
    expect(page.locator("#trouble")).to_contain_text("not saved")
    button(page, "CSV").click()
    expect(page.locator("#notice")).to_contain_text("would lack them")
    gateway.replies.clear()
    gateway.held.add("/review?revision")
    button(page, "Try again").click()
    page.get_by_label("Note on the photo").fill("Joint")
    button(page, "Report").click()
    page.get_by_label("Site").fill("Mill Lane")
    gateway.held.clear()
    wait_until(lambda: (review := survey.review("north/wide.png")) and review.note and survey.title_page.site)
    assert len(survey.review("north/wide.png").steps) == 1 and len(list(survey.stored("reviews"))) == 1


def test_a_long_list_has_rows_only_near_the_view_and_its_end_is_a_key_away(reviewed, visit, expect):
    _, gateway, url = reviewed
    photos = [{"name": f"{number}.jpg", "error": "Cut off."} for number in range(3000)]
    gateway.replies["/survey?"] = JSONResponse({"photos": photos, "title_page": {}})
    page = visit(url=url)
    button_of = partial(page.get_by_role, "button")
    button_of(name="0.jpg").first.press("End")
    expect(button_of(name="2999.jpg")).to_be_focused()
    expect(button_of(name="2999.jpg")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#photos li").count() < 100
