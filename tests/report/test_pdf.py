import time

import numpy as np
import pypdfium2
import pytest
from wallscan.report.pdf import LISTED_PHOTOS
from wallscan.schema.stored import TitlePage
from wallscan.vocabulary import Condition

from tests.reports import ANSWER, CRACK, RGB, SITE, SOUND, UNSEEN, held, report_of, text_of, written


def test_one_photo_takes_two_pages_with_its_findings_their_ratings_the_model_and_the_limits():
    pdf = written("pdf")
    text = text_of(pdf)
    for expected in (
        "wall.jpg",
        "C1",
        "3 bugholes",
        "category 1",
        "0 up to 0.1 mm, 1 up to 1 mm",
        "truth 1.0.0",
        "Signature",
    ):
        assert expected in text
    assert f"{CRACK.max_width_mm:.2f} ± {CRACK.max_width_uncertainty_mm:.2f} mm" in text
    assert "B3" not in text and CRACK.id not in text and len(pypdfium2.PdfDocument(pdf)) <= 2


def test_a_site_has_its_title_page_a_section_for_each_element_and_what_was_left_out():
    page = TitlePage(
        client="Harbour Ltd", site="Mill Lane", inspector="A. Berg", conclusion="Repair.", date="2027-03-04"
    )
    text = text_of(report_of("pdf", SITE, page))
    for expected in (
        *("Client Harbour Ltd", "Site Mill Lane", "Inspector A. Berg", "Conclusion Repair.", "4 March 2027"),
        *("North wall 3 photos: 3 with defects", "Pier 1 photo: 0 with defects, 1 with none found"),
        *("Vault 2 2 photos not inspected", "dark.jpg The photo is too dark", "cut.jpg It is cut off."),
        *("Below the sill", "in photos with no scale 1 not measured", "No photo is marked as checked"),
    ):
        assert expected in text


def test_it_says_what_was_not_looked_for():
    def not_sought(answer):
        return text_of(written("pdf", answer=answer)).split("Not looked for:")[1].split(".")[0]

    peeling = SOUND.model_copy(update={"also_seen": {Condition.PEELING: 0.97}})
    assert "peeling paint" in not_sought(SOUND) and "peeling paint" not in not_sought(peeling)
    assert "also seen: peeling paint" in text_of(report_of("pdf", [held("paint.jpg", peeling)]))
    assert "Also peeling paint in 1 photo" in text_of(report_of("pdf", [*SITE, held("paint.jpg", peeling)]))


def test_the_date_is_that_of_the_place_and_not_utcs(monkeypatch):
    def date_in(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        return text_of(report_of("pdf", [])).split("Date")[1].split("Summary")[0]

    try:
        assert date_in("EAST-13") != date_in("WEST+12")
    finally:
        monkeypatch.undo()
        time.tzset()


def test_users_text_is_not_read_as_markup():
    words = '#panic("x") *a* $b$ <c> \\'
    entries = [held(words, ANSWER, element=words, note=words, rgb=RGB), held("\udcff\0\n.jpg", error=words)]
    assert text_of(report_of("pdf", entries, TitlePage(title=words, conclusion=words))).count(words) >= 6


def test_it_never_calls_an_unseen_wall_sound():
    text = text_of(written("pdf", answer=UNSEEN))
    assert "Undetermined: photo too dark" in text and "0 with none found" in text and "No defects" not in text


def test_a_long_survey_is_counted_whole_and_names_every_photo_that_was_left_out():
    count = LISTED_PHOTOS + 5
    kinds = {"sound": SOUND, "dark": UNSEEN, "bad": ANSWER}
    text = text_of(report_of("pdf", [held(f"{kind}{n}.jpg", kinds[kind]) for kind in kinds for n in range(count)]))
    assert all(f"dark{n}.jpg" in text for n in range(count))
    assert all(part in text for part in (f"{3 * count} photos", f"{count} with none found", "not listed: 5."))


@pytest.mark.parametrize("word", ["Стена", "擁壁", "옹벽", "جدار", "קיר", "दीवार", "দেয়াল", "กำแพง", "ግድግዳ", "கசவர"])
def test_any_script_is_drawn_with_glyphs_of_its_own(word, noto):
    def title_ink(title):
        return np.array(pypdfium2.PdfDocument(report_of("pdf", [], title))[0].render().to_pil().convert("L"))[:90] < 128

    assert "U+" not in text_of(report_of("pdf", [], word))
    # Letters that a font lacks all look alike, so the word would look the same backwards.
    assert title_ink(word).any() and (title_ink(word) != title_ink(word[::-1])).any()
