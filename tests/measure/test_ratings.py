import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wallscan import Options
from wallscan.measure.ratings import rate_cracks, rate_spall, rate_voids
from wallscan.photo import Photo
from wallscan.schema.answer import Region

from tests.walls import Wall


def crack(width_mm, doubt_mm, **sizes):
    sizes |= {"max_width_mm": width_mm, "max_width_uncertainty_mm": doubt_mm}
    return Region(id="", box_xyxy=(0, 0, 1, 1), polygon=[(0, 0)], area_px=1, probability=1, **sizes)


@pytest.mark.parametrize(
    ("scale", "width_mm", "doubt_mm", "text"),
    [
        ("bre-251", 0.05, 0.02, "at least category 0"),
        ("bre-251", 0.95, 0.1, "at least category 1 or 2"),
        ("bre-251", 10, 1, "at least category 3"),
        ("bre-251", 20, 1, "at least category 4"),
        ("bre-251", 27, 1, "at least category 5"),
        ("aashto", 0.2, 0.05, "at least CS1"),
        ("aashto", 1.25, 0.1, "at least CS2 or CS3"),
        ("aashto", 0.8, 0.6, "at least CS1 to CS3"),
        ("aci-224r", 0.05, 0.01, "acceptable for any exposure"),
        ("aci-224r", 0.1, 0.02, "may be too wide for water-retaining structures; acceptable for seawater"),
        ("aci-224r", 0.165, 0.01, "too wide for seawater; acceptable for de-icing salts"),
        ("aci-224r", 0.35, 0.02, "too wide for humid air or soil; acceptable for dry air"),
        ("aci-224r", 0.35, 0.1, "too wide for de-icing salts; may be too wide for any exposure"),
        ("aci-224r", 0.5, 0.02, "too wide for any exposure"),
        ("aci-224r", 0.3, 0.25, "too uncertain to rate; move closer or use a gauge"),
    ],
)
def test_a_crack_gets_every_class_that_its_uncertainty_touches(scale, width_mm, doubt_mm, text):
    assert rate_cracks([crack(width_mm, doubt_mm)], scale).text == text


@pytest.mark.parametrize(("extent_mm", "classes"), [(100, ["CS2"]), (150, ["CS2", "CS3"]), (200, ["CS3"])])
def test_a_spalls_state_is_a_lower_bound(extent_mm, classes):
    rating = rate_spall(extent_mm)
    assert rating.classes == classes and rating.text.startswith("at least")


def test_a_photos_rating_quotes_its_widest_crack_and_not_its_least_certain():
    rating = rate_cracks([crack(4.24, 1.5), crack(5.04, 0.5)], "bre-251")
    assert (rating.classes, rating.basis) == (["2", "3"], "greatest width 5.04 ± 0.50 mm")
    assert rate_cracks([crack(0.5, 0.4), crack(0.45, 0.1)], "aashto").classes == ["CS2"]
    assert "may reach 1.40 mm" in rate_cracks([crack(0.8, 0.1), crack(0.7, 0.7)], "aashto").basis


@given(st.lists(st.tuples(st.floats(0.01, 30), st.floats(0, 3), st.booleans()), min_size=1, max_size=5))
def test_a_photos_rating_is_at_both_ends_as_bad_as_that_of_each_crack(sizes):
    cracks = [crack(width, doubt, width_under_mm=width + doubt if fine else None) for width, doubt, fine in sizes]
    each = [rate_cracks([one], "bre-251").classes for one in cracks]
    whole = rate_cracks(cracks, "bre-251").classes
    assert (whole[0], whole[-1]) == (max(classes[0] for classes in each), max(classes[-1] for classes in each))


def voids(diameters_mm, scale, wall_side_mm=500, mm_per_px=0.2):
    centres = np.random.default_rng(0).uniform(0, 480, (len(diameters_mm), 2))
    return rate_voids(np.array(diameters_mm, float), centres, wall_side_mm**2, mm_per_px, scale)


@pytest.mark.parametrize(
    ("count", "classes"), [(20, ["P4"]), (38, ["P4", "P3"]), (58, ["P3"]), (95, ["P2"]), (200, ["worse than P1"])]
)
def test_voids_are_rated_by_their_share(count, classes):
    assert voids([5] * count, "dbv").classes == classes


def test_each_scale_counts_its_own_sizes():
    assert voids([1.5] * 2000 + [18] * 20, "dbv").classes == ["P4"]
    assert voids([12], "aci-347").classes == ["SVR2"]
    assert voids([25], "aci-347").classes == ["worse than SVR1"]


def test_a_bad_patch_is_not_averaged_away_over_a_large_wall():
    assert voids([5] * 95, "dbv", wall_side_mm=3000).classes == ["P2"]


def test_the_rating_says_when_the_photo_is_too_small_or_too_coarse_for_the_scale():
    assert "less than" in voids([5], "dbv", wall_side_mm=200).basis
    assert "may be missed" in voids([9], "dbv", mm_per_px=1).basis
    assert (voids([9], "dbv", mm_per_px=1).text, voids([9], "dbv").text) == ("P4 at best", "P4")
    assert "may be missed" not in voids([9], "dbv").basis


@pytest.mark.parametrize(("size", "qualified"), [((1600, 1200), False), ((4000, 3000), True)])
def test_a_large_photo_is_searched_at_a_coarser_scale_than_its_own(size, qualified):
    wall = Wall(*size).bughole((500, 500), 30)
    answer = wall.inspector().inspect(Photo(wall.rgb(), ""), Options(mm_per_px=0.2))
    assert answer.defects["bughole"].rating.text.endswith("at best") is qualified
