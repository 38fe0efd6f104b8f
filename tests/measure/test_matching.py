import pytest
from wallscan.measure.matching import same_findings


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


CRACK, SPALL = [box(0, 0, 400, 2)], [box(0, 0, 300, 300), box(100, 100, 200, 200)]
CASES = {
    "a crack drawn a little aside": (CRACK, [box(0, 6, 400, 8)], True),
    "a piece of a crack": (CRACK, [box(100, 0, 120, 2)], True),
    "a crack that runs on from a shared stretch": (CRACK, [box(300, 0, 900, 2)], True),
    "a crack beside another": (CRACK, [box(0, 20, 400, 22)], False),
    "a crack across another": (CRACK, [box(200, -200, 202, 200)], False),
    "a spall that a frame has cut": (SPALL, [box(250, 0, 600, 300)], True),
    "a spall in the sound middle of another": (SPALL, [box(130, 130, 170, 170)], False),
    "one point twice": ([[(-5, -5)]], [[(-3, -4)]], True),
}


@pytest.mark.parametrize("case", CASES)
def test_two_outlines_are_the_same_finding_or_not(case):
    *outlines, same = CASES[case]
    matches = same_findings(outlines, 8)
    assert list(zip(matches.first, matches.second, strict=True)) == ([(0, 1), (1, 0)] if same else [])


def test_the_share_is_that_of_the_first_outline():
    assert same_findings([CRACK, [box(0, 0, 100, 2)]], 8).share == pytest.approx([0.27, 1], abs=0.02)
