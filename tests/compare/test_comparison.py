import cv2
import numpy as np
import pytest
from wallscan.compare import Visit, compare_visits
from wallscan.measure.plane import project
from wallscan.schema.options import Options
from wallscan.vocabulary import Defect

from tests.compare.visits import LINE, SIZE, inspector, photos, retake, wall
from tests.walls import encode, inspector_of


def compare(before, after, options=None, **camera):
    return inspector().compare(*photos(before, after, **camera), options or Options())


def compare_known(before, after, **camera):
    """Each photo's findings are its wall's masks."""
    rgb, homography = retake(after, **camera)
    masks = {defect: cv2.warpPerspective(mask, homography, SIZE) for defect, mask in after.masks.items()}
    seen = (before.rgb(), before.masks), (rgb, masks)
    return compare_visits(*(Visit.of(rgb, inspector_of(masks).inspect(encode(rgb))) for rgb, masks in seen))


@pytest.mark.parametrize("camera", [{}, {"zoom": 0.75, "tilt_deg": 25, "blur_px": 1.2}, {"zoom": 1.4, "blur_px": 0}])
@pytest.mark.parametrize("width_px", [1.5, 8])
def test_a_crack_that_is_only_seen_differently_is_unchanged(width_px, camera):
    comparison = compare(wall(width_px), wall(width_px), **camera)
    (change,) = comparison.changes
    assert (comparison.verdict, change.change, change.before) == ("unchanged", "unchanged", ["C1"])
    assert abs(change.width_change_px) < change.width_change_uncertainty_px < 1
    moved = project(np.array(comparison.homography), LINE) - project(retake(wall(), **camera)[1], LINE)
    assert np.abs(moved).max() < 1


@pytest.mark.parametrize("width_px", [1.5, 4, 9])
def test_a_wider_crack_has_grown_by_that_much_in_the_earlier_photos_units(width_px):
    comparison = compare(wall(width_px), wall(width_px + 2), Options(mm_per_px=0.1), zoom=1.25)
    (change,) = comparison.changes
    assert (comparison.verdict, change.change, change.length_change_px) == ("grown", "grown", 0)
    assert change.width_change_px == pytest.approx(2, abs=0.5)
    assert change.width_change_mm == pytest.approx(change.width_change_px / 10, abs=0.001)


def test_a_crack_that_opened_along_a_third_of_its_length_has_grown_there():
    (change,) = compare(wall(2), wall(2).crack(LINE[20:80], 4.5)).changes
    assert change.change == "grown" and change.width_change_px == pytest.approx(2.5, abs=0.6)
    assert np.hypot(*(project(retake(wall())[1], LINE[20:80]) - change.after_xy).T).min() < 3


def test_the_later_photo_takes_over_the_scale_and_keeps_what_was_asked_for():
    options = Options(mm_per_px=0.1, crack_rating="aashto", mask="rle", overlay=True)
    after = compare(wall(share=0), wall(4), options, zoom=1.25).after
    cracks = after.defects[Defect.CRACK]
    assert (cracks.length_mm, cracks.max_width_mm) == (pytest.approx(36, rel=0.04), pytest.approx(0.4, abs=0.07))
    assert cracks.rating.classes == ["CS2"] and cracks.mask_array().any() and after.overlay_jpeg


def test_a_narrower_crack_has_not_grown():
    comparison = compare(wall(5), wall(3))
    assert comparison.verdict == "unchanged" and comparison.changes[0].width_change_px == pytest.approx(-2, abs=0.5)


def test_a_longer_crack_has_grown_by_its_new_line():
    (change,) = compare(wall(share=5 / 6), wall(), Options(mm_per_px=0.5)).changes
    assert change.change == "grown" and abs(change.width_change_px) < 0.4
    assert (change.length_change_px, change.length_change_mm) == pytest.approx((60, 30), rel=0.2)


def test_a_crack_in_sound_wall_is_new_and_a_repaired_one_is_gone():
    appeared, repaired = compare(wall(share=0), wall()), compare(wall(), wall(share=0))
    assert [(each.change, each.before, each.after) for each in appeared.changes] == [("new", [], ["C1"])]
    assert [(each.change, each.before, each.after) for each in repaired.changes] == [("gone", ["C1"], [])]
    assert (appeared.verdict, repaired.verdict) == ("grown", "unchanged")
    assert appeared.changes[0].length_change_px == pytest.approx(360, rel=0.05)


@pytest.mark.parametrize("missed", [np.s_[:, :], np.s_[:, 250:]], ids=["whole", "half"])
def test_a_crack_that_the_model_missed_last_time_has_not_grown(missed):
    before = wall()
    before.masks[Defect.CRACK][missed] = 0
    assert [change.change for change in compare_known(before, wall()).changes] == ["unchanged"]


def test_pieces_of_one_crack_are_one_change():
    after = wall()
    after.masks[Defect.CRACK][:, 230:250] = 0
    (change,) = compare_known(wall(), after).changes
    assert (change.change, change.before, change.after) == ("unchanged", ["C1"], ["C1", "C2"])


@pytest.mark.parametrize("level", [5, 90, 165, 254])
def test_a_crack_that_was_covered_last_time_has_not_grown(level):
    before = wall()
    before.surface[30:230, 250:450], before.masks[Defect.CRACK][30:230, 250:450] = level, 0
    assert compare_known(before, wall()).verdict != "grown"


@pytest.mark.parametrize("blur_px", [2, 4])
def test_a_crack_that_was_partly_out_of_focus_last_time_has_not_grown(blur_px):
    before = wall(1.5)
    before.surface[:, 300:] = cv2.GaussianBlur(before.surface, (0, 0), blur_px)[:, 300:]
    before.masks[Defect.CRACK][:, 300:] = 0
    assert compare_known(before, wall(1.5)).verdict == "unchanged"


def test_a_shadow_that_falls_across_the_wall_is_no_growth():
    after = wall(3)
    shadow = cv2.fillPoly(np.zeros(SIZE[::-1], np.float32), [np.array([(0, 400), (480, 30), (480, 400)])], 0.5)
    after.surface *= 1 - cv2.GaussianBlur(shadow, (0, 0), 2)[..., None]
    assert compare_known(wall(3), after).verdict != "grown"


def test_a_crack_that_lay_under_the_marker_card_has_not_grown():
    assert compare_known(wall().card((330, 130), 1.0), wall()).verdict != "grown"


def test_only_the_overlap_is_judged():
    after = wall().crack([(20, 20), (40, 150)], 4)
    before = wall()
    before.surface, before.masks = before.surface[:, 70:], {name: mask[:, 70:] for name, mask in before.masks.items()}
    comparison = compare_known(before, after, zoom=0.9)
    assert comparison.verdict == "unchanged"
    assert [(each.change, each.after) for each in comparison.changes] == [
        ("cannot_tell", ["C2"]),
        ("unchanged", ["C1"]),
    ]


def test_a_wall_that_is_not_flat_is_still_unchanged():
    bulging, (y, x) = wall(2), np.float32(np.mgrid[: SIZE[1], : SIZE[0]])
    bulge = 5 * np.exp(-((x - 330) ** 2 + (y - 130) ** 2) / 2 / 90**2)
    bulging.surface = cv2.remap(bulging.surface, x + bulge, y + bulge, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    assert compare(wall(2), bulging).verdict == "unchanged"


@pytest.mark.parametrize(
    ("diameters_px", "outlined_px", "expected"),
    [((0, 90), None, "new"), ((70, 110), None, "grown"), ((90, 0), None, "gone"), ((70, 70), 110, "unchanged")],
)
def test_a_spall_changes_only_where_the_wall_does(diameters_px, outlined_px, expected):
    before, after = (wall(share=0).spall((240, 200), each) if each else wall(share=0) for each in diameters_px)
    if outlined_px:
        cv2.circle(after.masks[Defect.SPALL], (240, 200), outlined_px // 2, 255, -1)
    (change,) = compare_known(before, after).changes
    assert (change.defect, change.change) == ("spall", expected)
    true_px = np.pi / 4 * (diameters_px[1] ** 2 - diameters_px[0] ** 2)
    assert (change.area_change_px or 0) == pytest.approx(true_px, rel=0.2)


@pytest.mark.parametrize(
    ("after", "camera", "reason"),
    [
        (wall(seed=5), {}, "different walls"),
        (wall(5), {"blur_px": 5}, "blurred"),
        (wall(5), {"centre": (640, 205), "tilt_deg": 0}, "overlap|share"),
    ],
    ids=["another wall", "blurred", "little overlap"],
)
def test_photos_that_cannot_be_compared_say_why(after, camera, reason):
    comparison = compare(wall(), after, **camera)
    assert comparison.verdict == "cannot_tell" and any(words in comparison.reason for words in reason.split("|"))
    assert {change.change for change in comparison.changes} <= {"cannot_tell"}


def test_a_photo_is_unchanged_against_itself_with_or_without_findings():
    for photo in (encode(wall().rgb()), encode(wall(share=0).rgb())):
        assert inspector().compare(photo, photo).verdict == "unchanged"
