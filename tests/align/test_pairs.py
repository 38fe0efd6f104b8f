import cv2
import numpy as np
import pytest
from wallscan.align import Alignment, Features, align, pairs
from wallscan.align.homography import misfits
from wallscan.measure.marker import find_cards
from wallscan.measure.plane import frame_of, project

from tests.shots import bricks, pose, shoot
from tests.walls import Wall, meander

SIZE = (640, 480)
WALL = Wall(1100, 800, seed=1).rgb()
FIRST = pose(SIZE, (450, 380))
RETAKES = {
    "a step aside": ({"centre": (760, 450)}, {}),
    "25 degrees off": ({"centre": (520, 400), "tilt_deg": 25, "axis_deg": 60}, {}),
    "twice as close": ({"centre": (450, 380), "zoom": 2}, {}),
    "further, on its side": ({"centre": (520, 400), "zoom": 0.7, "roll_deg": 90}, {}),
    "blurred, dim and compressed": ({"centre": (500, 400)}, {"blur_px": 1.8, "light": 1, "quality": 50}),
}


def features(scene, homography, seed=0, **camera):
    rgb = shoot(scene, homography, SIZE, np.random.default_rng(seed), **camera)
    return Features.of_photo(rgb, [card.outline_px for card in find_cards(rgb)])


def worst_miss_px(alignment, first, second):
    assert isinstance(alignment, Alignment), alignment.reason
    truth = project(second @ np.linalg.inv(first), alignment.points)
    return misfits(alignment.homography, alignment.points, truth).max()


def painted(seed):
    """No texture but one crack."""
    wall = Wall(seed=seed, texture=np.full((800, 1100, 3), 190))
    return wall.crack(meander((150, 100), -35, 1000, wall.rng, sway=0.8)).rgb(noise=0)


@pytest.mark.parametrize("retake", RETAKES)
def test_a_retaken_photo_aligns_within_a_pixel(retake):
    second, camera = pose(SIZE, **RETAKES[retake][0]), RETAKES[retake][1]
    assert worst_miss_px(align(features(WALL, FIRST), features(WALL, second, 1, **camera)), FIRST, second) < 1


def test_the_homography_is_between_the_full_size_photos():
    large = cv2.resize(WALL, None, fx=2.6, fy=2.6)
    alignment = align(Features.of_photo(large), Features.of_photo(WALL[100:, 200:]))
    truth = np.add(frame_of((900, 700)), (200.5, 100.5)) * 2.6 - 0.5
    assert misfits(alignment.homography, truth, frame_of((900, 700))).max() < 0.5
    assert alignment.overlap == pytest.approx((900 * 700 / (1100 * 800), 1), abs=0.01)


def test_a_plain_wall_aligns_on_its_crack_and_not_on_another():
    second = pose(SIZE, (500, 400), 1.1, 15)
    first = features(painted(0), FIRST)
    # Along the crack there is little to go by, so the noise of one shot may slide it by several pixels.
    retakes = [features(painted(0), second, seed) for seed in range(1, 6)]
    assert np.median([worst_miss_px(align(first, retake), FIRST, second) for retake in retakes]) < 4
    assert not isinstance(align(first, features(painted(1), second, 1)), Alignment)


def test_another_wall_does_not_align_even_with_the_same_card():
    one, other = (Wall(1100, 800, seed).card((450, 380), 0.5).rgb() for seed in (2, 3))
    assert len((first := features(one, FIRST)).cards) == 1
    assert align(first, features(other, FIRST, 1)) == pairs.NOTHING_SHARED


@pytest.mark.parametrize("plain", [False, True])
def test_a_date_stamp_does_not_align_two_walls(plain):
    photos = [Wall(*SIZE, seed, np.full((480, 640, 3), 150) if plain else None).rgb(noise=0.5) for seed in (2, 3)]
    for rgb in photos:
        cv2.putText(rgb, "2 Jan 2027 10:41 Mill Lane", (380, 450), (255, 255, 255), cv2.FontFace("sans"), 18)
    assert not isinstance(align(*map(Features.of_photo, photos)), Alignment)


def test_the_same_gauge_held_against_two_walls_does_not_align_them():
    photos = [Wall(1100, 800, seed).rgb() for seed in (2, 3)]
    gauge = cv2.resize(
        np.random.default_rng(0).integers(0, 2, (30, 45), np.uint8) * 230, None, fx=10, fy=10, interpolation=0
    )
    for rgb in photos:
        rgb[230:530, 225:675] = gauge[..., None]
    assert align(features(photos[0], FIRST), features(photos[1], pose(SIZE, (470, 370), 1, 8), 1)) == pairs.ONE_OBJECT


def test_a_card_that_moved_does_not_mislead():
    one, other = (Wall(1100, 800, 2).card(centre, 0.7).rgb() for centre in ((350, 330), (540, 420)))
    assert worst_miss_px(align(features(one, FIRST), features(other, FIRST, 1)), FIRST, FIRST) < 1


def test_a_card_gives_the_guess_where_keypoints_give_none(monkeypatch):
    monkeypatch.setattr(pairs, "guess_homographies", lambda *_: iter(()))
    wall, second = Wall(1100, 800, 2).card((450, 380), 0.7).rgb(), pose(SIZE, (500, 400), 0.9, 20)
    assert worst_miss_px(align(features(wall, FIRST), features(wall, second, 1)), FIRST, second) < 1


@pytest.mark.parametrize("tilt_deg", [0, 20])
@pytest.mark.parametrize("brick_px", [(90, 32), (240, 80)])
def test_brick_aligns_by_its_grain_or_not_at_all(brick_px, tilt_deg):
    first, second = (pose(SIZE, centre, 1, tilt_deg) for centre in ((450, 380), (640, 410)))
    wall, other, clean = (bricks(1100, 800, seed, grain, brick_px) for seed, grain in ((0, 1), (1, 1), (0, 0)))
    assert worst_miss_px(align(features(wall, first), features(wall, second, 1)), first, second) < 1
    assert not isinstance(align(features(wall, first), features(other, second, 1)), Alignment)
    assert not isinstance(align(features(clean, first), features(clean, second, 1)), Alignment)


def test_a_pattern_that_repeats_grain_and_all_is_refused():
    paper = np.tile(WALL[:160, :220], (5, 5, 1))
    assert align(features(paper, FIRST), features(paper, pose(SIZE, (600, 420)), 1)) == pairs.REPEATING


@pytest.mark.parametrize("shape", [(480, 640), (16, 16), (20, 4000)])
def test_a_blank_photo_is_too_plain(shape):
    blank = Features.of_photo(np.full((*shape, 3), 180, np.uint8))
    assert align(blank, blank) == align(features(WALL, FIRST), blank) == pairs.TOO_PLAIN


def test_stored_features_align_as_fresh_ones_do():
    first, second = features(WALL, FIRST), features(WALL, pose(SIZE, (600, 420)), 1)
    stored = align(Features.from_bytes(first.to_bytes()), Features.from_bytes(second.to_bytes()))
    assert (
        misfits(stored.homography, stored.points, project(align(first, second).homography, stored.points)).max() < 0.1
    )
