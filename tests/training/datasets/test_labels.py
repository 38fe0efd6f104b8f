import pytest
from wallscan.errors import BadOptionError
from wallscan.training.datasets.labels import meaning_of, parse_aliases

SPELLINGS = {
    "crack": ["Crack", " cracks ", "Cracked", "hairline_crack", "MajorCrack", "01-crack"],
    "longitudinal_crack": ["vertical crack", "Crack_Longitudinal"],
    "spall": ["Spalling", "concrete-spall"],
    "bughole": ["Bug Holes", "blowhole"],
    "efflorescence": ["Efflorescence", "efflorescense"],
    "rust": ["Rust", "corrosion_stain"],
    "rebar": ["ExposedRebars", "corroded rebar"],
    "peeling": ["Peeling paint", "paint_peeling"],
    "growth": ["algae", "Mold", "biological growth"],
    "intact": ["No_Crack", "non-cracked", "Uncracked", "Negative", "_background_", "sound wall", "nocrack"],
    "unsure": ["__ignore__"],
    None: [
        "graffiti",
        "crack growth",
        "vegetation growth",
        "Positive",
        "crack gauge",
        "crack and spall",
        "no visible crack",
        "sealed crack",
        "3",
        "",
    ],
}


@pytest.mark.parametrize(("name", "meaning"), [(name, key) for key, names in SPELLINGS.items() for name in names])
def test_common_spellings_are_understood_and_doubtful_ones_are_not_guessed(name, meaning):
    assert meaning_of(name) == meaning


def test_the_owners_word_outranks_the_spelling():
    aliases = parse_aliases(["Riss=cracks", "old crack = ignore", "éclat=spall"])
    names = "riss", "Old Crack", "E\N{COMBINING ACUTE ACCENT}clat"
    assert [meaning_of(name, aliases) for name in names] == ["crack", "ignore", "spall"]


@pytest.mark.parametrize("option", ["crack", "Riss=dirt"])
def test_a_bad_label_option_lists_the_meanings(option):
    with pytest.raises(BadOptionError, match="efflorescence"):
        parse_aliases([option])
