import cv2
import numpy as np
import pytest
from wallscan import Inspector, Options
from wallscan.detectors.network import NetworkDetector
from wallscan.photo import Photo
from wallscan.registry import Registry, load_model, newest_shipped
from wallscan.schema.manifest import read_model
from wallscan.training.evaluation.overlap import line_followed
from wallscan.vocabulary import Condition, Defect, Label

from tests.walls import Wall, meander


@pytest.fixture(scope="module")
def inspector():
    return Inspector(Registry([load_model(newest_shipped("wallnet"), threads=2)]))


def photo_of(wall):
    return Photo(wall.rgb(), sha256="")


def cracked(width, height, angle_deg, width_px, darkness=0.7):
    wall, length_px = Wall(width, height), 0.7 * min(width, height)
    heading = np.array([np.cos(np.radians(angle_deg)), -np.sin(np.radians(angle_deg))])
    line = meander(np.array([width, height]) / 2 - heading * length_px / 2, angle_deg, length_px, wall.rng)
    return wall.crack(line + wall.rng.normal(0, 0.3, line.shape), width_px, darkness)


@pytest.mark.parametrize(
    ("angle_deg", "label"),
    [
        (90, Label.LONGITUDINAL_CRACK),
        (0, Label.TRANSVERSE_CRACK),
        (45, Label.DIAGONAL_CRACK),
        (135, Label.DIAGONAL_CRACK),
    ],
)
def test_a_crack_is_named_for_its_direction(inspector, angle_deg, label):
    answer = inspector.classify("crack-spall", photo_of(cracked(500, 300, angle_deg, 3)))
    assert answer.label is label
    assert sum(answer.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("size", [(200, 200), (64, 3000), (4000, 3000)])
def test_a_sound_wall_of_any_size_has_no_defect(inspector, size):
    answer = inspector.inspect(photo_of(Wall(*size)))
    assert (answer.status, list(answer.defects), list(answer.also_seen)) == ("intact", list(Defect), list(Condition))


def test_a_hairline_in_twelve_megapixels_is_one_finding_that_follows_it(inspector):
    wall = cracked(4000, 3000, 60, width_px=2, darkness=0.45)
    crack = inspector.inspect(photo_of(wall), Options(mask="rle")).defects[Defect.CRACK]
    followed = line_followed(wall.masks[Defect.CRACK] > 0, crack.mask_array())
    assert followed.hits > 0.9 * followed.total
    assert crack.count == 1


@pytest.mark.parametrize("size", [(1000, 750), (4000, 3000)])
def test_a_crack_100_px_wide_is_filled(inspector, size):
    wall = Wall(*size)
    rows = np.linspace(-50, size[1] + 50, 14)
    wall.crack(np.column_stack([size[0] / 2 + wall.rng.normal(0, size[0] / 80, 14), rows]), 100, 0.85)
    found = inspector.inspect(photo_of(wall), Options(mask="rle")).defects[Defect.CRACK].mask_array()
    assert found[wall.masks[Defect.CRACK] > 0].mean() > 0.7


def test_figures_written_beside_a_crack_do_not_set_its_width(inspector):
    rgb = cracked(3000, 2000, 80, width_px=4).rgb()
    for place in ((1700, 700), (1000, 1300)):
        cv2.putText(rgb, "0.25", place, (30, 30, 40), cv2.FontFace("italic"), 150, 300)
    assert inspector.inspect(Photo(rgb, "")).defects[Defect.CRACK].max_width_px == pytest.approx(4, abs=1)


def test_the_manifest_sets_the_threshold_and_the_view():
    manifest, files = read_model(newest_shipped("wallnet"))
    rgb = cracked(640, 480, 45, 3).rgb()

    def heat(**changes):
        detector = NetworkDetector(manifest.model_copy(update=changes), files, 1)
        return detector.detect(rgb, [Defect.CRACK]).defects[Defect.CRACK].heat

    smaller = manifest.parameters["views"] | {"detail_side_px": 0.75 * (640 * 480) ** 0.5}
    assert heat().shape == (240, 320)
    assert heat(parameters=manifest.parameters | {"views": smaller}).shape[1] == 240
    assert heat(thresholds=manifest.thresholds | {"crack": 1}) is None


def test_a_wall_that_is_a_quarter_voids_is_not_intact(inspector):
    wall = Wall(800, 600)
    for place in np.ndindex(25, 19):
        wall.bughole(32 * np.add(place, 0.5) + wall.rng.uniform(-6, 6, 2), wall.rng.uniform(14, 21))
    assert inspector.inspect(photo_of(wall)).defects[Defect.BUGHOLE].count > 300


def test_voids_that_only_the_detail_view_shows_are_found(inspector):
    wall = Wall(4000, 3000)
    for place in np.ndindex(8, 6):
        wall.bughole(450 * np.add(place, 0.5) + wall.rng.uniform(-150, 150, 2), 22)
    assert inspector.inspect(photo_of(wall)).defects[Defect.BUGHOLE].count >= 40
