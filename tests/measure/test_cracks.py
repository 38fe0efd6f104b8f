import cv2
import numpy as np
import pytest
from wallscan import wording
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from tests.walls import Wall, meander


def measure(wall, blur_px=0.7, **options):
    return wall.inspector().inspect(wall.jpeg(blur_px=blur_px), Options(**options)).defects[Defect.CRACK].regions


@pytest.mark.parametrize("blur_px", [0.6, 1.1])
@pytest.mark.parametrize(
    ("width_px", "angle_deg"), [(1, 20), (1.7, 45), (3, 90), (5.5, 0), (11, 60), (20, 33), (50, 5)]
)
def test_width_and_length_are_those_drawn(width_px, angle_deg, blur_px):
    wall = Wall(520, 520)
    (crack,) = measure(wall.crack(meander((80, 440), angle_deg, 360, wall.rng, sway=0.2), width_px), blur_px)
    assert crack.mean_width_px == pytest.approx(width_px, abs=0.45, rel=0.07)
    assert abs(crack.max_width_px - width_px) < crack.max_width_uncertainty_px < 1.3 + 0.06 * width_px
    assert crack.length_px == pytest.approx(360, rel=0.03)
    assert crack.width_under_px is None


def test_width_comes_from_the_photo_however_wide_and_off_centre_the_mask_is():
    wall = Wall(300, 200).crack([(20, 100), (280, 100)], 2.5)
    wall.masks[Defect.CRACK] = cv2.line(np.zeros((200, 300), np.uint8), (24, 103), (276, 103), 255, 17)
    (crack,) = measure(wall)
    assert crack.mean_width_px == pytest.approx(2.5, abs=0.25)
    assert np.abs(np.array(crack.centre_lines[0])[:, 1] - 100).max() < 1


def test_the_greatest_width_is_found_where_the_crack_opens():
    wall = Wall(400, 200).crack([(20, 100), (380, 100)], 2).crack([(250, 100), (310, 100)], 6)
    (crack,) = measure(wall, mm_per_px=0.1)
    assert crack.max_width_mm == pytest.approx(0.6, abs=0.04)
    assert crack.mean_width_mm == pytest.approx((300 * 0.2 + 60 * 0.6) / 360, abs=0.04)
    assert 250 < crack.max_width_xy[0] < 310
    assert crack.length_mm == pytest.approx(36, rel=0.03)


def test_branches_and_loops_add_their_length_and_junctions_add_no_width():
    wall = Wall(400, 400)
    for place in (130, 270):
        wall.crack([(30, place), (370, place)], 4).crack([(place, 30), (place, 370)], 4)
    (crack,) = measure(wall)
    assert crack.length_px == pytest.approx(4 * 340, rel=0.03)
    assert crack.max_width_px == pytest.approx(4, abs=0.4)
    assert len(crack.holes) == 1


@pytest.mark.parametrize("in_the_mask", [True, False])
@pytest.mark.parametrize("diameter_px", [8, 14, 24, 40])
def test_a_pit_on_a_crack_does_not_set_its_greatest_width(diameter_px, in_the_mask):
    wall = Wall(400, 200).crack([(20, 100), (380, 100)], 2).bughole((200, 100), diameter_px)
    wall.masks[Defect.CRACK] |= wall.masks[Defect.BUGHOLE] * in_the_mask
    assert measure(wall)[0].max_width_px == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("rise_px", [50, 90, 170])
def test_a_fork_does_not_set_the_greatest_width(rise_px):
    wall = Wall(400, 300).crack([(20, 200), (380, 200)], 4).crack([(180, 200), (360, 200 - rise_px)], 4)
    assert measure(wall)[0].max_width_px == pytest.approx(4, abs=0.7)


@pytest.mark.parametrize("mark", [[(190, 109), (220, 109)], [(200, 104), (200, 135)]], ids=["beside", "touching"])
def test_a_pen_mark_in_the_mask_does_not_set_the_greatest_width(mark):
    wall = Wall(400, 200).crack([(20, 100), (380, 100)], 2).crack(mark, 8, darkness=0.9)
    wall.masks[Defect.CRACK] = cv2.dilate(wall.masks[Defect.CRACK], np.ones((7, 7)))
    (crack,) = measure(wall)
    assert crack.max_width_px == pytest.approx(2, abs=0.5)


def test_a_gap_that_the_mask_bridges_neither_holds_the_greatest_width_nor_lowers_the_mean():
    wall = Wall(400, 200).crack([(20, 100), (170, 100)], 3).crack([(230, 100), (380, 100)], 3)
    cv2.line(wall.masks[Defect.CRACK], (170, 100), (230, 100), 255, 2)
    (crack,) = measure(wall.bughole((200, 100), 12))
    assert (crack.mean_width_px, crack.max_width_px) == pytest.approx((3, 3), abs=0.5)
    assert not 170 < crack.max_width_xy[0] < 230


def test_a_crack_filled_with_salt_has_a_length_but_no_width_and_no_rating():
    wall = Wall(300, 200).crack([(20, 40), (280, 60)], 5, darkness=-0.35).crack([(40, 150), (200, 160)], 2)
    answer = wall.inspector().inspect(wall.jpeg(), Options(mm_per_px=0.2, overlay=True))
    found = answer.defects[Defect.CRACK]
    filled, open_crack = found.regions
    assert filled.filled and filled.length_mm == pytest.approx(52, rel=0.05)
    assert [name for name in filled.model_dump(exclude_none=True) if "width" in name] == ["max_width_xy"]
    assert filled.rating.text == "not rated" and wording.width(filled) == "not measured: filled"
    assert open_crack.filled is None
    assert (found.max_width_mm, found.rating.text) == (open_crack.max_width_mm, open_crack.rating.text)
    assert "filled cracks are not rated" in found.rating.basis


def test_a_dark_crack_in_a_band_of_salt_is_measured():
    wall = Wall(300, 200).crack([(20, 90), (280, 110)], 30, darkness=-0.3)
    wall.masks[Defect.CRACK][:] = 0
    (crack,) = measure(wall.crack([(20, 90), (280, 110)], 2))
    assert crack.mean_width_px == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("width_px", [1.2, 3, 10])
def test_a_phones_sharpening_does_not_narrow_a_crack(width_px):
    wall = Wall(300, 300).crack([(30, 40), (270, 230)], width_px)
    (crack,) = wall.inspector().inspect(wall.jpeg(phone=True)).defects[Defect.CRACK].regions
    assert crack.mean_width_px == pytest.approx(width_px, abs=0.35)


def test_a_short_crack_is_measured_too():
    (crack,) = measure(Wall(100, 100).crack([(35, 60), (59, 42)], 3))
    assert (crack.length_px, crack.mean_width_px) == (pytest.approx(30, abs=1.5), pytest.approx(3, abs=0.3))


@pytest.mark.parametrize(
    ("angle_deg", "direction"), [(5, "transverse"), (40, "diagonal"), (85, "longitudinal"), (140, "diagonal")]
)
def test_direction_is_counted_anticlockwise_from_the_right(angle_deg, direction):
    wall = Wall(400, 400)
    (crack,) = measure(wall.crack(meander((200, 200), angle_deg, 170, wall.rng, sway=0)))
    assert (crack.angle_deg, crack.direction) == (pytest.approx(angle_deg, abs=1), direction)


def test_a_crack_too_fine_to_resolve_gets_a_bound_above_its_width():
    (crack,) = measure(Wall(300, 200).crack([(20, 60), (280, 140)], 0.4), mm_per_px=0.5)
    assert 0.2 < crack.width_under_mm < 1
    assert crack.rating.classes == ["0", "1"] and "under" in crack.rating.basis


def test_a_faint_stain_that_a_model_calls_a_crack_is_not_a_wide_one():
    (crack,) = measure(Wall(300, 200).crack([(20, 60), (280, 140)], 12, darkness=0.05))
    assert crack.max_width_px < 4


def test_without_a_scale_there_are_no_millimetres_and_no_rating():
    (crack,) = measure(Wall(200, 200).crack([(20, 20), (180, 180)]))
    assert not [name for name in crack.model_dump(exclude_none=True) if "mm" in name or name == "rating"]


def test_a_panorama_longer_than_opencv_can_remap_is_measured():
    strip = Wall(300, 64).crack([(20, 30), (280, 34)], 4)
    wall = Wall(34_000, 64, texture=np.full((64, 34_000, 3), 165))
    wall.surface[:, -300:], wall.masks[Defect.CRACK][:, -300:] = strip.surface, strip.masks[Defect.CRACK]
    assert measure(wall)[0].mean_width_px == pytest.approx(4, abs=0.3)


def test_a_real_crack_measures_the_same_at_full_half_and_quarter_size(shared):
    from benchmarks.measurement_real import SLAB_CRACKS, cracks_in, largest_piece

    rgb = cv2.imread(str(shared / "large" / "gauge-card.jpg"), cv2.IMREAD_COLOR_RGB)[SLAB_CRACKS[0]]
    cracks = []
    for shrink in (1, 2, 4):
        small = cv2.resize(rgb, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        cracks += cracks_in(small, largest_piece(cv2.erode(small[..., 0], None) < 90), 0.12 * shrink)
    for crack in cracks[1:]:
        assert crack.mean_width_mm == pytest.approx(cracks[0].mean_width_mm, abs=crack.mean_width_uncertainty_mm)
        assert crack.max_width_mm == pytest.approx(cracks[0].max_width_mm, abs=crack.max_width_uncertainty_mm)


def test_real_profiles_measure_as_they_did_on_site(shared, extra):
    extra("torch")
    from benchmarks.widths import measure, read_measured

    truth, mean, doubt, *_ = measure(read_measured(shared / "widths" / "profiles.csv")[::10], None).T
    assert np.abs(mean - truth).mean() < 0.3 and np.median(doubt) < 0.7
    assert np.mean(np.abs(mean - truth) <= doubt) > 0.85
