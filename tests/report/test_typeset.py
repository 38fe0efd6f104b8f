import pypdfium2
import pytest
import typst
from wallscan.report.formats import start_report


@pytest.fixture(autouse=True)
def _no_system_fonts(monkeypatch):
    monkeypatch.setattr("wallscan.report.typeset._fonts", lambda: typst.Fonts(include_system_fonts=False))


def first_page(title):
    return pypdfium2.PdfDocument(start_report("pdf", title).finish())[0].get_textpage().get_text_range()


def test_a_character_that_no_font_has_is_spelt_out_and_announced():
    text = first_page("擁壁 Стена")
    assert "[U+64C1][U+58C1] Стена" in text and "Install the Noto fonts" in " ".join(text.split())


def test_typsts_own_fonts_are_enough_for_european_text():
    text = first_page("Süd Łódź τοίχος")
    assert "Süd Łódź τοίχος" in text and "U+" not in text
