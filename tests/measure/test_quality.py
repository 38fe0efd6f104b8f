import cv2
import numpy as np
import pytest
from wallscan.measure.quality import assess_quality
from wallscan.vocabulary import Label, Task

from tests.walls import Wall, damaged_wall, encode


def painted_wall(width, height, level=200):
    light = np.linspace(-25, 15, width)[None, :, None] + np.linspace(-8, 8, height)[:, None, None]
    grain = np.random.default_rng(0).normal(0, 1, (height, width, 1))
    return (level + light + grain + (3, 0, -6)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda rgb: rgb // 12, "too_dark"),
        (lambda rgb: rgb * (np.arange(640) > 0.72 * 640)[:, None], "too_dark"),
        (lambda rgb: cv2.convertScaleAbs(rgb, alpha=3), "blown_out"),
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 7), "blurred"),
        (lambda rgb: cv2.resize(cv2.GaussianBlur(rgb, (0, 0), 7), None, fx=5, fy=5), "blurred"),
    ],
)
def test_a_spoiled_photo_names_its_problem(spoil, problem):
    rgb = damaged_wall().rgb()
    assert assess_quality(rgb).usable
    quality = assess_quality(spoil(rgb))
    assert (quality.usable, quality.problems) == (False, [problem])
    assert quality.advice


@pytest.mark.parametrize("size", [(200, 200), (800, 600), (3000, 2000), (4000, 64)])
@pytest.mark.parametrize("level", [70, 235])
def test_a_smooth_painted_wall_is_not_blurred(size, level):
    assert assess_quality(painted_wall(*size, level)).usable


def test_a_wall_that_could_not_be_seen_is_not_called_intact():
    wall = Wall()
    assert wall.inspector().classify(Task.CRACK_SPALL, encode(wall.rgb())).label is Label.INTACT
    assert wall.inspector().classify(Task.CRACK_SPALL, encode(wall.rgb() // 12)).label is Label.UNDETERMINED
