"""Correcting a photo's findings on the page."""

import pypdfium2

from tests.web.site import TANGLED
from tests.web.steps import button, csv_rows, download, drag, finding, settle, tap, upload


def numbers(page):
    return page.locator(".finding .tag")


def test_a_choice_in_a_menu_outlasts_the_answer_to_an_earlier_correction(visit, expect, gateway):
    page = visit(upload("wall.jpg", TANGLED.jpeg()))
    gateway.held.add("/v1/review")
    tap(page, (200, 240))
    button(page, "Reject").click()
    tap(page, (200, 300))
    page.get_by_label("Change to").select_option("efflorescence")
    gateway.held.clear()
    expect(finding(page, "B1")).to_have_count(0)
    expect(page.get_by_label("Change to")).to_have_value("efflorescence")


def test_each_correction_reaches_the_screen_and_the_files_and_can_be_undone(visit, expect):
    page = visit(upload("wall.jpg", TANGLED.jpeg()))
    before = csv_rows(page)

    tap(page, (200, 240))
    button(page, "Reject").click()
    tap(page, (200, 300))
    page.get_by_label("Change to").select_option("efflorescence")
    button(page, "Change").click()
    expect(finding(page, "E1")).to_contain_text("Corrected")
    tap(page, (666, 300))
    page.get_by_label("Join with").select_option("C2")
    button(page, "Join").click()
    expect(page.locator(".crack .finding")).to_have_count(2)
    tap(page, (692, 300))
    page.get_by_label("Gauge reading, mm").fill("1,5")
    page.keyboard.press("Enter")
    page.get_by_label("Note on this finding").fill("Active <b>")
    expect(finding(page, "C3")).to_contain_text("1.5")
    tap(page, (500, 100))  # leaving the note keeps it
    expect(finding(page, "C3")).to_contain_text("Active <b>")

    button(page, "Draw or exclude").click()
    page.get_by_label("What to draw").select_option("rust")
    tap(page, (450, 100), (550, 100), (550, 200))
    button(page, "Add drawing").click()
    expect(finding(page, "R1")).to_contain_text("Entered by hand")
    page.get_by_label("What to draw").select_option("exclude")
    drag(page, (20, 20), (400, 20))
    tap(page, (400, 470), (20, 470))
    button(page, "Add drawing").click()
    expect(finding(page, "E1")).to_have_count(0)
    page.get_by_label("Checked", exact=True).check()

    rows = {row["number"]: row for row in csv_rows(page)}
    assert sorted(rows) == sorted(numbers(page).all_inner_texts()) == ["C1", "C3", "R1"]
    assert (float(rows["C3"]["max_width_mm"]), rows["R1"]["origin"]) == (1.5, "manual")

    page.get_by_label("Note on the photo").fill("Damp")
    button(page, "Take out Bughole: rejected").click()
    expect(page.locator("#corrections li")).to_have_count(6)
    while page.locator("#corrections li").count():
        button(page, "Undo").click()
    expect(page.get_by_label("Note on the photo")).to_have_value("Damp")
    page.get_by_label("Note on the photo").clear()
    assert csv_rows(page) == before


def test_a_correction_outlasts_a_new_scale_and_the_report_says_who_and_where(page, expect):
    tap(page, (480, 120))
    button(page, "Reject").click()
    button(page, "Set scale").click()
    page.get_by_label("Scale from").select_option("mm_per_px")
    page.get_by_label("mm per pixel").fill("0,25")
    button(page, "Apply scale").click()
    settle(page)
    expect(finding(page, "C1")).to_contain_text(" mm long")
    expect(finding(page, "S1")).to_have_count(0)

    words = {"Element": "North wall", "Note on the photo": "Behind the downpipe"}
    title_page = {"Client": "Acme", "Site": "Mill Lane", "Inspector": "A. Mason", "Conclusion": "Repoint by spring."}
    for label, text in words.items():
        page.get_by_label(label, exact=True).fill(text)
    button(page, "Report").click()
    for label, text in title_page.items():
        page.get_by_label(label).fill(text)
    page.keyboard.press("Escape")
    with pypdfium2.PdfDocument(download(page, "PDF report")) as pdf:
        printed = " ".join(sheet.get_textpage().get_text_range() for sheet in pdf).replace("\u200b", "")
    assert [text for text in (words | title_page).values() if text not in printed] == []
