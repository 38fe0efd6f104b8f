import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wallscan.evidence import DefectEvidence, Evidence
from wallscan.measure.findings import describe_defect
from wallscan.measure.plane import project
from wallscan.overlap.layout import Place
from wallscan.overlap.wall_map import WallMap
from wallscan.photo import Photo
from wallscan.review import apply_review
from wallscan.schema.answer import Answer, Origin, PhotoInfo, ScaleSource
from wallscan.schema.options import Options
from wallscan.schema.review import Review
from wallscan.schema.stored import PhotoSummary, StoredPhoto
from wallscan.vocabulary import Defect

from tests.shots import pose, shoot
from tests.walls import Wall, inspector_of, meander

SIZE, MM_PER_PX = (640, 480), 0.5
WALL = Wall(1400, 480)
WALL.crack(meander((60, 120), -4, 1280, WALL.rng), 4).crack([(480, 300), (500, 440)], 2)
WALL.spall((700, 370), 170).efflorescence((1200, 390), 90)
for x in range(100, 1400, 100):
    WALL.bughole((x, 40))
RGB = WALL.rgb()
WHOLE = WALL.inspector().inspect(Photo(RGB, "whole"), Options(mm_per_px=MM_PER_PX))
POSES = {"left": pose(SIZE, (320, 240)), "middle": pose(SIZE, (700, 240), 0.9, 6), "right": pose(SIZE, (1080, 240))}


def view(name, homography, masks=WALL.masks, **options):
    photo = Photo(shoot(RGB, homography, SIZE, np.random.default_rng(0)), name)
    seen = {defect: cv2.warpPerspective(mask, homography, SIZE) for defect, mask in masks.items()}
    return photo, inspector_of(seen).inspect(photo, Options(**options))


VIEWS = {name: view(name, each, **({"mm_per_px": MM_PER_PX} if name == "left" else {})) for name, each in POSES.items()}


def place(name, answer, to_map, tolerance_px):
    return Place(PhotoSummary.of_stored(StoredPhoto.model_construct(file=name, answer=answer)), to_map, tolerance_px)


def mapped(views=VIEWS, poses=POSES, reviews=None):
    """Each photo lies a pixel or two off, as after a real alignment."""
    offsets = [np.array([(1, 0, 0), (0, 1, 1.5 * (at % 2)), (0, 0, 1)]) for at in range(len(poses))]
    wall = WallMap(
        {
            name: place(name, views[name][1], off @ np.linalg.inv(poses[name]), 4)
            for name, off in zip(poses, offsets, strict=True)
        }
    )
    for name, (photo, answer) in views.items():
        review = Review.model_validate((reviews or {}).get(name, {}))
        wall.add(name, wall.scales.carry_to(wall.places[name], apply_review(answer, review, photo=photo)))
    return wall.finish()


def at(name, *points):
    return project(POSES[name], np.array(points, float)).tolist()


def rejection(name):
    return {"action": "reject", "defect": "crack", "place": at(name, (490, 370))}


def test_each_finding_counts_once_and_has_the_size_that_one_photo_of_the_whole_wall_gives():
    answer, sources = mapped()
    for defect in (Defect.CRACK, Defect.SPALL, Defect.BUGHOLE, Defect.EFFLORESCENCE):
        found, whole = answer.defects[defect], WHOLE.defects[defect]
        assert found.count == whole.count
        assert (found.length_mm or found.area_mm2) == pytest.approx(whole.length_mm or whole.area_mm2, rel=0.03)
    assert {photo for photo, _ in sources["C1"]} == set(POSES)
    assert answer.defects[Defect.CRACK].max_width_mm == pytest.approx(2, abs=0.2)
    assert answer.defects[Defect.CRACK].rating.text == WHOLE.defects[Defect.CRACK].rating.text


def test_a_spall_that_no_photo_shows_whole_is_pieced_together():
    poses = {"left": pose(SIZE, (410, 240)), "right": pose(SIZE, (990, 240))}
    answer, _ = mapped({name: view(name, each, mm_per_px=MM_PER_PX) for name, each in poses.items()}, poses)
    (spall,), (whole,) = answer.defects[Defect.SPALL].regions, WHOLE.defects[Defect.SPALL].regions
    assert (spall.area_mm2, spall.extent_mm) == pytest.approx((whole.area_mm2, whole.extent_mm), rel=0.03)


def test_a_carried_scale_says_where_it_came_from_and_is_less_sure():
    wall = WallMap({name: place(name, VIEWS[name][1], np.linalg.inv(POSES[name]), 4) for name in POSES})
    middle = wall.scales.carry_to(wall.places["middle"], VIEWS["middle"][1])
    assert (middle.scale.source, middle.scale_note) == (ScaleSource.OVERLAP, "The scale was carried over from left.")
    assert middle.scale.mm_per_px == pytest.approx(MM_PER_PX / 0.9, rel=0.01)
    assert middle.scale.uncertainty >= 0.02
    assert VIEWS["middle"][1].scale is VIEWS["middle"][1].defects[Defect.CRACK].regions[0].length_mm is None


def test_scales_that_disagree_are_named():
    answer, _ = mapped(VIEWS | {"right": view("right", POSES["right"], mm_per_px=0.7)})
    assert "differ by up to 40%" in answer.scale_note


def test_a_width_comes_from_the_closest_photo():
    poses = {"far": pose(SIZE, (490, 300), 0.6), "near": pose(SIZE, (490, 340), 2)}
    views = {
        name: view(name, each, mm_per_px=MM_PER_PX / zoom)
        for (name, each), zoom in zip(poses.items(), (0.6, 2), strict=True)
    }
    answer, sources = mapped(views, poses)
    (near,) = views["near"][1].defects[Defect.CRACK].regions[:1]
    assert sources["C2"] == [("near", near.number), ("far", "C2")]
    assert answer.defects[Defect.CRACK].regions[1].max_width_uncertainty_mm == near.max_width_uncertainty_mm


def test_a_crack_that_only_one_photo_found_still_counts():
    for blind in ("left", "middle"):
        answer, _ = mapped(VIEWS | {blind: view(blind, POSES[blind], {})})
        assert any(crack.direction == "longitudinal" for crack in answer.defects[Defect.CRACK].regions)


def test_a_hairline_counts_only_where_its_photo_is_the_best_whether_or_not_it_is_checked():
    photo, answer = view("middle", POSES["middle"])
    for crack in answer.defects[Defect.CRACK].regions:
        crack.mean_width_px = 0.5
    views = {"left": view("left", POSES["left"], {}, mm_per_px=MM_PER_PX), "middle": (photo, answer)}
    poses = {name: POSES[name] for name in views}
    clipped, checked = (mapped(views, poses, {"middle": {"checked": each}})[0].defects[Defect.CRACK] for each in (0, 1))
    assert clipped == checked and clipped.count == 1
    assert clipped.length_px < 0.8 * answer.defects[Defect.CRACK].regions[0].length_px / 0.9


@pytest.mark.parametrize("photo", ["left", "middle"])
def test_a_finding_rejected_in_one_photo_is_gone_from_the_map(photo):
    answer, _ = mapped(reviews={photo: {"steps": [rejection(photo)]}})
    assert [crack.direction for crack in answer.defects[Defect.CRACK].regions] == ["transverse"]


def test_it_stays_if_a_person_checked_it_in_another_photo():
    answer, sources = mapped(reviews={"left": {"steps": [rejection("left")]}, "middle": {"checked": True}})
    assert answer.defects[Defect.CRACK].count == 2
    assert [photo for photo, _ in sources["C2"]] == ["middle"]


def test_a_relabelled_finding_counts_only_as_its_new_defect():
    step = {"action": "relabel", "defect": "bughole", "place": at("middle", (400, 40)), "to": "spall"}
    answer, _ = mapped(reviews={"middle": {"steps": [step]}})
    assert (answer.defects[Defect.BUGHOLE].count, answer.defects[Defect.SPALL].count) == (12, 2)


def test_a_gauge_reading_and_a_note_reach_the_map_from_any_photo():
    steps = [
        {"action": "gauge", "place": at("middle", (490, 370)), "width_mm": 0.35},
        {"action": "note", "defect": "crack", "place": at("middle", (490, 370)), "text": "Tell-tale fitted"},
    ]
    crack = mapped(reviews={"middle": {"steps": steps}})[0].defects[Defect.CRACK].regions[1]
    assert (crack.max_width_mm, crack.note, crack.origin) == (0.35, "Tell-tale fitted", Origin.CORRECTED)


@given(st.integers(0, 10_000), st.sampled_from([Defect.CRACK, Defect.SPALL, Defect.BUGHOLE, Defect.REBAR]))
def test_specks_and_tangles_merge_into_a_valid_answer_with_no_more_than_their_sum(seed, defect):
    rng, views = np.random.default_rng(seed), {}
    for name in "abc":
        noise = cv2.GaussianBlur(rng.standard_normal((60, 80)), (0, 0), rng.uniform(0.4, 3))
        heat = 255 * np.uint8(noise > np.quantile(noise, rng.uniform(0.6, 0.995)))
        photo = Photo(np.ascontiguousarray(RGB[200:260, :80]), name)
        answer = VIEWS["left"][1].model_copy(update={"photo": PhotoInfo(width=80, height=60, sha256=name)})
        answer.defects = {
            defect: describe_defect(
                photo, defect, Evidence({defect: DefectEvidence(0.9, heat)}), answer.scale, Options()
            )
        }
        views[name] = answer
    poses = {name: pose((80, 60), rng.uniform(20, 60, 2), rng.uniform(0.7, 1.4), 10) for name in views}
    wall = WallMap({name: place(name, answer, np.linalg.inv(poses[name]), 1.5) for name, answer in views.items()})
    for name, answer in views.items():
        wall.add(name, answer)
    merged = Answer.model_validate_json(wall.finish()[0].model_dump_json()).defects[defect]
    for size in ("count", "length_mm", "area_mm2"):
        summed = sum(getattr(answer.defects[defect], size) or 0 for answer in views.values())
        assert (getattr(merged, size) or 0) <= 1.001 * summed


def test_two_bugholes_side_by_side_stay_two():
    wall = Wall(1400, 480).bughole((510, 240), 6).bughole((518, 240), 6)
    poses = dict.fromkeys("ab", POSES["left"])
    answer, _ = mapped({name: view(name, each, wall.masks) for name, each in poses.items()}, poses)
    assert answer.defects[Defect.BUGHOLE].count == 2
