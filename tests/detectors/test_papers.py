"""The six shipped paper models."""

import subprocess
import sys
from functools import cache

import cv2
import numpy as np
import pytest
from wallscan.detectors.steerable import LABELS
from wallscan.evidence import HEAT_THRESHOLD
from wallscan.measure.masks import enlarge
from wallscan.registry import SHIPPED_MODELS, load_model
from wallscan.vocabulary import Defect, Label, Task

from tests.reference import steerable as reference
from tests.walls import Wall

STEERABLE = ["steerable-lssvm", "steerable-svm"]
COLOUR = ["rgb-svm", "rgb-max-likelihood", "rgb-forest"]
NAMES = [*STEERABLE, "gabor-ensemble", *COLOUR]


@cache
def detector(name):
    return load_model(SHIPPED_MODELS / name / "1.0.0").detector


def mask_of(name, rgb, defect):
    found = detector(name).detect(rgb, [defect]).defects[defect]
    assert found.present
    return enlarge(found.heat, *rgb.shape[:2]) >= HEAT_THRESHOLD


@pytest.mark.parametrize("name", STEERABLE)
@pytest.mark.parametrize(
    ("points", "label"),
    [
        ([(300, 0), (320, 200), (305, 479)], Label.LONGITUDINAL_CRACK),
        ([(0, 250), (300, 230), (639, 245)], Label.TRANSVERSE_CRACK),
        ([(80, 479), (330, 240), (560, 0)], Label.DIAGONAL_CRACK),
    ],
)
def test_a_crack_gets_its_direction_and_a_mask_that_follows_it(name, points, label):
    wall = Wall().crack(points, 4)
    rgb = wall.rgb()

    mask = mask_of(name, rgb, Defect.CRACK)

    assert detector(name).detect(rgb, []).label(Task.CRACK_SPALL) is label
    assert cv2.dilate(wall.masks[Defect.CRACK], np.ones((5, 5)))[mask].all()
    assert mask[wall.masks[Defect.CRACK] > 0].mean() > 0.4


@pytest.mark.parametrize("name", STEERABLE)
def test_a_spalls_mask_covers_it_and_little_else(name):
    wall = Wall().spall((320, 240), 290)

    mask, truth = mask_of(name, wall.rgb(), Defect.SPALL), wall.masks[Defect.SPALL] > 0

    assert (mask & truth).sum() / (mask | truth).sum() > 0.6


@pytest.mark.parametrize("name", STEERABLE)
def test_a_200_pixel_photo_gets_the_classifiers_answer_to_the_papers_features(name):
    rgb = Wall(200, 200).crack([(90, 0), (110, 199)], 4).rgb()
    windows = detector(name).windows
    features = windows.scaling.apply(reference.features(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)))
    expected = windows.calibration.probabilities(windows.machine.decisions(features[None]))[0]

    evidence = detector(name).detect(rgb, [])

    np.testing.assert_allclose(list(evidence.crack_spall.values()), expected, atol=0.01)
    assert evidence.label(Task.CRACK_SPALL) is LABELS[expected.argmax()] is Label.LONGITUDINAL_CRACK


def test_each_bughole_of_a_pitted_wall_gets_its_own_outline():
    wall = Wall()
    for x in range(40, 640, 70):
        for y in range(40, 480, 80):
            wall.bughole((x + y // 20, y + x // 30), 12 + x // 70)

    mask, truth = mask_of("gabor-ensemble", wall.rgb(), Defect.BUGHOLE), wall.masks[Defect.BUGHOLE] > 0

    assert (mask & truth).sum() / (mask | truth).sum() > 0.6


@pytest.mark.parametrize("name", COLOUR)
def test_a_white_deposit_is_outlined(name):
    wall = Wall().efflorescence((320, 240), 330)

    mask, truth = mask_of(name, wall.rgb(), Defect.EFFLORESCENCE), wall.masks[Defect.EFFLORESCENCE] > 0

    assert (mask & truth).sum() / (mask | truth).sum() > 0.6


@pytest.mark.parametrize("name", NAMES)
def test_many_windows_of_sound_wall_do_not_add_up_to_a_finding(name):
    large = np.pad(Wall().rgb(), ((0, 1200), (0, 1500), (0, 0)), "symmetric")

    assert not any(found.present for found in detector(name).detect(large, []).defects.values())


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(32, 32), (64, 2000), (200, 200), (401, 199)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_photo_of_any_shape_is_sound(name, shape, level):
    evidence = detector(name).detect(np.full((*shape, 3), level, np.uint8), [])

    assert not any(found.present for found in evidence.defects.values())
    assert not evidence.crack_spall or sum(evidence.crack_spall.values()) == pytest.approx(1)


def test_the_detectors_do_not_load_scikit_learn():
    code = "import sys; from wallscan.detectors import colour, gabor, steerable; sys.exit('sklearn' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
