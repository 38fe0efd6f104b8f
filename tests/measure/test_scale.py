import numpy as np
import pypdfium2
import pytest
from pydantic import ValidationError
from wallscan.errors import BadOptionError, ScaleConflictError
from wallscan.report.marker_sheet import marker_pdf
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect, Task

from tests.walls import Wall, card_picture, inspector_of

CARDED = Wall(640, 480).card((320, 240), 0.5).jpeg()


def inspect(photo, **options):
    return inspector_of({}).inspect(photo, Options(**options))


def test_two_points_and_their_distance_give_the_scale():
    scale = inspect(Wall().jpeg(), scale_points="10,20,310,420", scale_distance_mm=100).scale
    assert (scale.source, scale.mm_per_px, scale.wall_area_mm2) == ("points", 0.2, 640 * 480 * 0.04)


@pytest.mark.parametrize(
    "options",
    [
        {"scale_points": "1,2,300,4"},
        {"scale_distance_mm": 5},
        {"scale_points": "1,2,3,4", "scale_distance_mm": 5},
        {"scale_points": "1,2,300", "scale_distance_mm": 5},
        {"mm_per_px": float("nan")},
        {"mm_per_px": 1e300},
    ],
)
def test_half_a_scale_or_a_senseless_one_is_refused(options):
    with pytest.raises(ValidationError):
        Options(**options)


def test_points_outside_the_photo_are_refused():
    with pytest.raises(BadOptionError, match="640 x 480"):
        inspect(CARDED, scale_points="0,0,100,600", scale_distance_mm=100)


@pytest.mark.parametrize(
    "options",
    [
        {"mm_per_px": 0.6},
        {"scale_points": "0,0,100,0", "scale_distance_mm": 40},
        {"mm_per_px": 0.5, "scale_points": "0,0,100,0", "scale_distance_mm": 40, "marker": False},
    ],
)
def test_two_scales_that_disagree_are_an_error(options):
    with pytest.raises(ScaleConflictError, match=r"0\.5"):
        inspect(CARDED, **options)


def test_a_scale_that_agrees_yields_to_the_card_unless_the_card_is_switched_off():
    assert inspect(CARDED, mm_per_px=0.51).scale.source == "marker"
    answer = inspect(CARDED, mm_per_px=2, marker=False)
    assert (answer.scale.mm_per_px, len(answer.cards)) == (2, 1)


def test_two_cards_are_both_left_out_and_must_agree():
    assert len(inspect(Wall(800, 400).card((200, 200), 0.6).card((600, 200), 0.6, 90).jpeg()).cards) == 2
    with pytest.raises(ScaleConflictError):
        inspect(Wall(800, 400).card((200, 200), 0.5).card((600, 200), 0.8).jpeg())


@pytest.mark.parametrize(("tilt_deg", "axis_deg", "turn_deg"), [(0, 0, 180), (25, 45, 100), (40, 90, 10), (40, 0, 250)])
def test_an_oblique_photo_is_measured_in_the_walls_plane(tilt_deg, axis_deg, turn_deg):
    wall = Wall(1000, 800).card((380, 400), 0.5, turn_deg).crack([(600, 250), (660, 550)], 8)
    wall.masks[Defect.SPALL][150:210, 400:600] = 255
    answer = wall.tilt(tilt_deg, axis_deg).inspector().inspect(wall.jpeg())
    crack = answer.defects[Defect.CRACK].regions[0]
    assert crack.length_mm == pytest.approx(0.5 * np.hypot(60, 300), rel=0.02)
    assert crack.mean_width_mm == pytest.approx(4, rel=0.05)
    assert answer.defects[Defect.SPALL].area_mm2 == pytest.approx(3000, rel=0.04)
    assert answer.scale.tilt_deg == pytest.approx(tilt_deg, abs=5)
    assert answer.scale.homography[0][0] / answer.scale.homography[2][2] > 0  # the wall's x is the photo's


@pytest.mark.parametrize(("paper", "size_mm"), [("a4", (210, 297)), ("letter", (215.9, 279.4))])
def test_the_printed_sheet_gives_its_scale_and_all_of_it_is_left_out(paper, size_mm):
    (page,) = pypdfium2.PdfDocument(marker_pdf(paper))
    assert np.multiply(page.get_size(), 25.4 / 72) == pytest.approx(size_mm, abs=0.1)
    printed = np.array(page.render(scale=6 * 25.4 / 72).to_pil().convert("L"))
    wall = Wall(700, 700).card((350, 350), 0.6, 15, printed)
    paper_white = np.uint8(wall.surface[..., 2] > 215) * 255
    answer = inspector_of({Defect.EFFLORESCENCE: paper_white}).inspect(wall.jpeg())
    assert answer.scale.mm_per_px == pytest.approx(0.6, rel=0.005)
    assert answer.labels == []


def test_what_a_model_sees_on_the_card_is_no_finding_and_no_label():
    heat = np.zeros((48, 64), np.uint8)
    heat[14:34, 17:47] = 255
    answer = inspector_of({Defect.CRACK: heat}).classify(Task.CRACK_SPALL, CARDED)
    assert (answer.label, answer.defects[Defect.CRACK].present) == ("intact", False)
    assert answer.probabilities["intact"] > 0.9 and sum(answer.probabilities.values()) == pytest.approx(1)
    heat[3, 5:60] = 255
    (crack,) = inspector_of({Defect.CRACK: heat}).inspect(CARDED).defects[Defect.CRACK].regions
    assert crack.box_xyxy[3] <= 40


def half_covered():
    picture = card_picture()
    picture[:, 450:] = 255
    return Wall().card((320, 240), 0.5, picture=picture)


def folded():
    picture = card_picture()
    picture[:, 450:] = np.roll(picture[:, 450:], 25, axis=0)
    picture[315:, 450:] = np.roll(picture[315:, 450:], -40, axis=1)
    return Wall().card((320, 240), 0.5, picture=picture)


@pytest.mark.parametrize(
    ("wall", "cause"),
    [
        (lambda: Wall().card((320, 240), 1.8), "too small"),
        (lambda: Wall().card((320, 240), 0.5).tilt(58), "too oblique"),
        (half_covered, "under three"),
        (folded, "bent"),
    ],
)
def test_a_card_that_cannot_be_trusted_gives_no_scale_and_says_why(wall, cause):
    photo = wall().jpeg()
    answer = inspect(photo)
    assert answer.scale is None and cause in answer.scale_note and len(answer.cards) == 1
    assert inspect(photo, mm_per_px=0.1).scale.source == "mm_per_px"
