import pytest
from wallscan.vocabulary import TRAITS, Defect


def test_every_defect_has_a_row_and_a_letter_of_its_own():
    assert list(TRAITS) == list(Defect)
    assert len({traits.letter for traits in TRAITS.values()}) == len(Defect)


def test_only_reading_lets_an_unknown_word_pass():
    assert Defect.read("crack") is Defect.CRACK and Defect.read("damp") == "damp"
    with pytest.raises(ValueError, match="damp"):
        Defect("damp")
