import cv2
import numpy as np
import pytest
from wallscan.overlay.drawing import draw_overlay
from wallscan.photo import Photo
from wallscan.schema.options import Options
from wallscan.vocabulary import TASK_DEFECTS, Defect

from tests.walls import Wall, damaged_wall, inspector_of


def overlay(wall, max_side_px=5000, **options):
    rgb = wall.rgb()
    return rgb, draw_overlay(rgb, wall.inspector().inspect(Photo(rgb, ""), Options(**options)), max_side_px)


def shows(picture, colour):
    return (np.abs(picture.astype(int) - colour).max(2) < 30).sum()


@pytest.mark.parametrize("side_px", [200, 1500])
def test_a_hairline_is_outlined_but_keeps_its_own_pixels(side_px):
    row = side_px // 3
    rgb, drawn = overlay(Wall(side_px, side_px).crack([(20, row), (side_px - 60, row)], 1))
    line = np.s_[row - 2 : row + 3, 25 : side_px - 65]
    assert drawn.shape == rgb.shape and (drawn[line] == rgb[line]).all()
    assert shows(drawn[row - 15 : row + 15], Defect.CRACK.traits.colour) > side_px


def test_every_defect_shows_in_a_reduced_picture():
    _, drawn = overlay(damaged_wall(1200, 800), max_side_px=700)
    assert drawn.shape == (400, 600, 3)
    assert all(shows(drawn[:300], defect.traits.colour) > 30 for defect in TASK_DEFECTS)


def test_the_scale_bar_is_as_long_as_it_says():
    _, drawn = overlay(Wall(640, 480), mm_per_px=0.5)  # room for 63 mm, so it says 50
    _, _, stats, _ = cv2.connectedComponentsWithStats(np.uint8(drawn.max(2) < 40))
    assert stats[1:, cv2.CC_STAT_WIDTH].max() == 100


def test_a_crowd_of_findings_is_drawn_whole():
    rgb, heat = Wall().rgb(), np.zeros((480, 640), np.uint8)
    heat[10::20, 10::20] = 255
    drawn = draw_overlay(rgb, inspector_of({Defect.BUGHOLE: heat}).inspect(Photo(rgb, "")))
    assert (drawn[110:380:20, 111::20] == Defect.BUGHOLE.traits.colour).all()


@pytest.mark.parametrize(
    "vision",
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
    ids=["protanopia", "deuteranopia", "tritanopia"],  # the simulations of Machado, Oliveira and Fernandes 2009
)
def test_the_colours_stay_apart_for_colour_blind_readers(vision):
    seen = ((np.array([defect.traits.colour for defect in Defect]) / 255) ** 2.2 @ np.transpose(vision)).clip(0, 1) ** (
        1 / 2.2
    )
    lab = cv2.cvtColor(np.float32([seen]), cv2.COLOR_RGB2Lab)[0]
    assert np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(Defect), 1)].min() > 35
