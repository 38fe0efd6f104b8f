import base64

import numpy as np
import pytest
from wallscan import Inspector, Options
from wallscan.photo import Photo
from wallscan.report.formats import start_report, write_report
from wallscan.schema.review import Review
from wallscan.schema.stored import StoredPhoto, TitlePage
from wallscan.site import HeldRecords, ResolvedMap, Site
from wallscan.vocabulary import Defect
from wallscan.wording import quantity

from tests import stand_ins
from tests.reports import rows_of, text_of
from tests.shots import pose, shoot
from tests.walls import Wall

INSPECTOR = Inspector(stand_ins.registry())
SIZE = (400, 300)


def stored(name, rgb, review=None, thumbnail=True, **fields):
    answer = INSPECTOR.inspect(stand_ins.encode(rgb), Options(mm_per_px=0.5, thumbnail=thumbnail))
    return StoredPhoto(file=name, answer=answer, review=review and Review.model_validate(review), **fields)


def site_of(photos):
    records = HeldRecords()
    for photo in photos:
        records.add(photo)
    return Site(records)


def cracks(photos):
    """Their count and their length in pixels."""
    rows = rows_of(write_report("quantities", site_of(photos), TitlePage()).content)
    return sum(int(row["count"]) for row in rows), sum(2 * float(row["length_mm"]) for row in rows)


def test_many_hand_held_frames_of_one_crack_give_one_crack():
    rgb, rng = (
        Wall(700, 600).crack([(270, 240), (350, 310), (430, 360)], 4, darkness=0.95).rgb(),
        np.random.default_rng(0),
    )
    poses = [pose(SIZE, rng.normal((350, 300), 12), 1, *rng.uniform((0, 0, -4), (5, 360, 4))) for _ in range(40)]
    frames = [stored(f"{at}.png", shoot(rgb, each, SIZE, rng)) for at, each in enumerate(poses)]
    assert cracks(frames) == (1, pytest.approx(np.hypot(80, 70) + np.hypot(80, 50), rel=0.05))


@pytest.mark.parametrize("turned_px", range(0, 200, 40))
def test_photos_all_round_a_pier_count_each_crack_once_also_where_the_map_is_cut(turned_px):
    wall = Wall(1600, 300)
    for left in range(30, 1600, 200):
        wall.crack([(left, 60), (left + 140, 240)], 4, darkness=0.95)
    ring = np.tile(np.roll(wall.rgb(), turned_px, 1), (1, 2, 1))
    photos = [stored(f"{left}.png", ring[:, left : left + 400]) for left in range(0, 1600, 200)]
    assert cracks(photos) == (8, pytest.approx(8 * np.hypot(140, 180), rel=0.03))


STRIP = Wall(800, 300).crack([(30, 100), (400, 190), (770, 120)], 4, darkness=0.95).rgb()
VIEWS = [STRIP[:, left : left + 400] for left in (0, 200, 400)]


def test_names_order_copies_spelling_and_checking_change_no_total():
    plain = cracks(stored(f"north/{at}.png", rgb) for at, rgb in enumerate(VIEWS))
    assert plain == (1, pytest.approx(np.hypot(370, 90) + np.hypot(370, 70), rel=0.02))
    assert cracks(stored("image.png", rgb) for rgb in VIEWS[::-1] + VIEWS * 5) == plain
    assert (
        cracks(
            stored("a", rgb, element=name) for name, rgb in zip(("Pier 4", "pier  4", " PIER 4"), VIEWS, strict=True)
        )
        == plain
    )
    assert cracks(stored("a", rgb, {"checked": at > 0}) for at, rgb in enumerate(VIEWS)) == plain


def test_photos_come_in_the_order_given_and_a_map_after_its_last():
    photos = [
        stored(name, rgb) for name, rgb in zip(("z/2", "a/1", "z/1", "b/1"), VIEWS[:1] * 2 + VIEWS[1:], strict=True)
    ]
    resolved = [each.name for each in site_of(photos)]
    assert resolved == ["z/2", "a/1", "z/1", "Wall map 1", "b/1"]


def test_a_wall_map_is_drawn_in_colour():
    *_, wall = site_of(stored("a", rgb // np.uint8([1, 2, 2]) | 8 * (rgb > 60).astype(np.uint8)) for rgb in VIEWS)
    red, green, blue = np.median(wall.mosaic(400), (0, 1))
    assert isinstance(wall, ResolvedMap) and red > 1.6 * max(green, blue)


@pytest.mark.parametrize(
    "thumbnail",
    [None, "é", base64.b64encode(stand_ins.encode(STRIP, "JPEG")).decode()],
    ids=["none", "no base64", "of another size"],
)
def test_a_report_says_how_many_photos_it_could_not_align(thumbnail):
    photos = [stored("a", VIEWS[0]), stored("b", VIEWS[1], thumbnail=False, thumbnail_jpeg=thumbnail)]
    written = write_report("pdf", site_of(photos), TitlePage())
    assert written.not_aligned == 1 and "could not be checked for overlaps: 1" in text_of(written.content)


def test_a_report_that_python_builds_counts_overlaps_once():
    report = start_report("quantities")
    for at, rgb in enumerate(VIEWS):
        report.add("a.png", INSPECTOR.classify("crack-spall", Photo(rgb.copy(), str(at)), Options(mm_per_px=0.5)), rgb)
    assert [(row["count"], row["photos"]) for row in rows_of(report.finish())] == [("1", "3")]


def test_with_no_scale_a_gauge_reading_speaks_for_its_own_crack_alone():
    rgb = stand_ins.wall(2)
    rgb[10:-10, 100:112] = 5
    gauged = {"steps": [{"action": "gauge", "place": [(41, 60)], "width_mm": 0.1}]}
    automatic = INSPECTOR.inspect(stand_ins.encode(rgb))
    site = site_of([StoredPhoto(file="a", answer=automatic, review=Review.model_validate(gauged))])
    wide, fine = rows_of(write_report("csv", site, TitlePage()).content)
    assert (wide["rating"], wide["max_width_mm"], fine["max_width_mm"]) == ("", "", "0.1") and fine["rating"]
    (photo,) = rows_of(write_report("summary", site, TitlePage()).content)
    assert (photo["crack_max_width_mm"], photo["crack_rating"], float(photo["severity"])) == (
        "",
        "",
        automatic.severity,
    )
    assert quantity(Defect.CRACK, site.photo("a").answer.defects[Defect.CRACK]).endswith(" px")


def test_two_bursts_of_near_copies_that_overlap_each_other_are_one_map():
    rng = np.random.default_rng(0)
    frames = [np.ascontiguousarray(rgb) for rgb in VIEWS[:2] for _ in range(16)]
    for rgb in frames:
        rgb[-1, rng.integers(0, 400, 5)] = 255
    assert cracks(stored("a", rgb) for rgb in frames) == pytest.approx(
        cracks(stored("a", rgb) for rgb in VIEWS[:2]), rel=0.01
    )
