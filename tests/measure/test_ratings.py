import numpy as np
import pytest
from wallscan.measure.ratings import rate_crack, rate_spall, rate_voids, worst_rating
from wallscan.schema.answer import Region


def region(**sizes):
    return Region(id="", box_xyxy=(0, 0, 1, 1), polygon=[], area_px=1, probability=1, **sizes)


@pytest.mark.parametrize(
    ("scale", "width_mm", "doubt_mm", "text"),
    [
        ("bre-251", 0.05, 0.02, "category 0"),
        ("bre-251", 0.95, 0.1, "category 1 or 2"),
        ("bre-251", 10, 1, "category 3"),
        ("bre-251", 20, 1, "category 4"),
        ("bre-251", 27, 1, "category 5"),
        ("aashto", 0.2, 0.05, "CS1"),
        ("aashto", 1.25, 0.1, "CS2 or CS3"),
        ("aashto", 0.8, 0.6, "CS1 to CS3"),
        ("aci-224r", 0.165, 0.01, "harshest tolerable exposure: de-icing salts"),
        ("aci-224r", 0.35, 0.02, "harshest tolerable exposure: dry air"),
        ("aci-224r", 0.5, 0.02, "harshest tolerable exposure: none"),
    ],
)
def test_a_crack_gets_every_class_that_its_uncertainty_touches(scale, width_mm, doubt_mm, text):
    assert rate_crack(region(max_width_mm=width_mm, max_width_uncertainty_mm=doubt_mm), scale).text == text


@pytest.mark.parametrize(("extent_mm", "classes"), [(100, ["CS2"]), (150, ["CS2", "CS3"]), (200, ["CS3"])])
def test_a_spalls_state_is_a_lower_bound(extent_mm, classes):
    rating = rate_spall(region(extent_mm=extent_mm))
    assert rating.classes == classes and rating.text.startswith("at least")


def test_a_defect_is_rated_by_its_widest_crack_and_not_by_its_longest():
    cracks = [region(max_width_mm=width, max_width_uncertainty_mm=0.1) for width in (0.5, 3, 0.7)]
    for crack in cracks:
        crack.rating = rate_crack(crack, "bre-251")
    assert worst_rating(cracks).classes == ["2"]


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
    assert "may be missed" not in voids([9], "dbv").basis
