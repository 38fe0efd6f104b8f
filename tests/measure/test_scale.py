import math

import numpy as np
import pypdfium2
import pytest
from pydantic import ValidationError
from wallscan.errors import BadOptionError, ScaleConflictError
from wallscan.measure.plane import project
from wallscan.photo import Metadata, Photo
from wallscan.report.marker_sheet import marker_pdf
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect, Task

from tests.walls import Wall, card_picture, encode, inspector_of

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


@pytest.mark.parametrize("given", [{"mm_per_px": 0.48}, {"scale_points": "0,0,500,0", "scale_distance_mm": 240}])
def test_a_measured_length_wins_over_a_card_that_was_printed_small(given):
    answer = inspect(CARDED, **given)
    assert answer.scale.mm_per_px == pytest.approx(0.48, rel=0.005) and answer.scale.source != "marker"
    assert "printed at 96%" in answer.scale_note
    assert inspect(CARDED, mm_per_px=0.5).scale_note is None


def test_an_oblique_card_lends_two_points_its_perspective_and_replaces_mm_per_px_openly():
    wall = Wall(1000, 800).card((380, 400), 0.5).tilt(30)
    ends = project(wall.to_photo, np.array([(200, 100), (800, 100), (700, 200), (700, 700)]))
    points = ",".join(f"{value:.1f}" for value in ends[:2].ravel())
    scale = inspect(wall.jpeg(), scale_points=points, scale_distance_mm=600 * 0.48).scale
    assert math.dist(*project(np.array(scale.homography), ends[2:])) == pytest.approx(500 * 0.48, rel=0.01)
    answer = inspect(wall.jpeg(), mm_per_px=0.55)
    assert answer.scale.source == "marker" and "replaced mm_per_px" in answer.scale_note


def test_a_mirrored_card_gives_its_scale_and_is_named_as_such():
    answer = inspect(encode(Wall().card((250, 240), 0.5, 20).rgb()[:, ::-1]))
    assert answer.scale.mm_per_px == pytest.approx(0.5, rel=0.005) and "mirror image" in answer.scale_note
    assert answer.scale.wall_area_mm2 == pytest.approx(640 * 480 / 4 - 158 * 113, rel=0.02)
    assert answer.scale.homography[0][0] / answer.scale.homography[2][2] > 0


def with_focal_length(wall, focal_length_px=800):
    return Photo(wall.rgb(), "0", Metadata(focal_length_px=focal_length_px))


def test_the_cameras_distance_gives_a_scale_whose_uncertainty_reaches_the_widths():
    wall = Wall().crack([(20, 20), (600, 400)], 30)
    answers = [
        wall.inspector().inspect(with_focal_length(wall), Options(**given))
        for given in ({"distance_mm": 400}, {"mm_per_px": 0.5})
    ]
    assert (answers[0].scale.source, answers[0].scale.mm_per_px, answers[0].scale.uncertainty) == (
        "distance",
        0.5,
        0.05,
    )
    far, exact = (answer.defects[Defect.CRACK].regions[0].max_width_uncertainty_mm for answer in answers)
    assert far == pytest.approx(math.hypot(exact, 0.05 * 15), rel=0.1) and far > exact


def test_a_long_lens_close_to_the_wall_makes_the_distance_less_sure():
    photo = Photo(Wall().rgb(), "0", Metadata(focal_length_px=800, focal_length_mm=50))
    assert [inspect(photo, distance_mm=distance).scale.uncertainty for distance in (500, 10_000)] == [0.25, 0.06]


def test_a_distance_needs_a_focal_length_and_must_roughly_agree_with_a_card():
    with pytest.raises(BadOptionError, match="focal length"):
        inspect(Wall().jpeg(), distance_mm=400)
    carded = with_focal_length(Wall().card((320, 240), 0.5))
    answer = inspect(carded, distance_mm=430)
    assert answer.scale.source == "marker" and "surer than the distance" in answer.scale_note
    with pytest.raises(ScaleConflictError, match="distance"):
        inspect(carded, distance_mm=4000)


def test_a_card_that_is_switched_off_is_still_no_wall():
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
    assert crack.mean_width_mm == pytest.approx(4, rel=0.06)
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
