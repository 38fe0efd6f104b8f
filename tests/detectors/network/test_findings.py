import cv2
import numpy as np
import pytest
from wallscan.detectors.network.findings import heat_of
from wallscan.detectors.network.parameters import Outlining

LINE = Outlining(gap=0.02, crumb_extent=0.04)  # on this grid, gaps of 10 cells and crumbs of 20
PATCH = Outlining(gap=0.02, hole_share=0.1, crumb_share=0.05)


def lines(*ends):
    logits = np.full((300, 400), -6, np.float32)
    for start, end in ends:
        cv2.line(logits, start, end, 6, 2)
    return logits


def pieces(heat):
    """As the answer counts them: at the photo's size."""
    return cv2.connectedComponents((cv2.resize(heat, None, fx=3.7, fy=3.7) >= 128).view(np.uint8))[0] - 1


@pytest.mark.parametrize(("gap", "count"), [(5, 1), (8, 1), (16, 3)])
def test_a_crack_is_joined_across_small_gaps_only(gap, count):
    logits = lines(((20, 20), (90, 90)), ((90 + gap, 90 + gap), (180, 180)), ((180 + gap, 180 + gap), (280, 280)))
    assert pieces(heat_of(logits, Outlining(), is_line=True)) == 3
    assert pieces(heat_of(logits, LINE, is_line=True)) == count


def test_a_branch_is_joined_to_the_flank_that_it_points_at():
    assert pieces(heat_of(lines(((20, 100), (380, 100)), ((200, 108), (200, 250))), LINE, is_line=True)) == 1


def test_the_wall_between_two_close_cracks_is_not_filled():
    heat = heat_of(lines(((20, 100), (380, 100)), ((20, 108), (380, 108))), LINE, is_line=True)
    assert heat[104, 40:360].max() < 128


def test_a_crumb_is_dropped_unless_it_is_all_that_there_is():
    crumb = (300, 30), (308, 30)
    assert heat_of(lines(((20, 100), (380, 200)), crumb), LINE, is_line=True)[30, 304] == 0
    assert heat_of(lines(crumb), LINE, is_line=True)[30, 304] > 128


def test_a_spall_loses_its_specks_and_keeps_an_island_of_sound_wall():
    logits = cv2.circle(lines(), (150, 150), 120, 6, -1)
    for centre, radius, logit in (((80, 150), 14, -6), ((180, 150), 50, -6), ((350, 40), 8, 6)):
        cv2.circle(logits, centre, radius, logit, -1)
    heat = heat_of(logits, PATCH, is_line=False)
    assert [heat[150, 80] >= 128, heat[150, 180] >= 128, pieces(heat)] == [True, False, 1]


def test_a_present_defect_with_no_sure_cell_shows_its_likeliest():
    assert heat_of(lines(((20, 100), (380, 100))) - 9, LINE, is_line=True)[[100, 200], 200].tolist() == [210, 0]
