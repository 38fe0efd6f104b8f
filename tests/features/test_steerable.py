import numpy as np
import pytest
from wallscan.detectors.steerable import window_features
from wallscan.features.projection import COLUMNS, FALLING, RISING, ROWS, projection_integrals
from wallscan.features.steerable import steerable_response

from tests.reference import steerable as reference
from tests.walls import Wall


@pytest.fixture(scope="module")
def patch():
    return Wall(200, 200).crack([(20, 5), (90, 110), (120, 195)], 5).spall((150, 60), 50).rgb()[..., 1].copy()


@pytest.mark.parametrize("r", [1.0, 2.0, 3.0])
def test_the_response_is_the_papers_within_a_thousandth_of_its_peak(patch, r):
    expected = reference.response(patch, r)

    np.testing.assert_allclose(steerable_response(patch, r), expected, atol=1e-3 * expected.max())


def test_the_projections_are_the_papers_within_a_ten_thousandth():
    patch = np.random.default_rng(0).random((200, 200), np.float32) ** 8

    np.testing.assert_allclose(projection_integrals(patch), reference.projections(patch), rtol=1e-4)


def test_the_forty_features_are_the_references_within_two_hundredths(patch):
    np.testing.assert_allclose(window_features(steerable_response(patch))[0, 0], reference.features(patch), atol=0.02)


def test_a_plain_wall_has_no_response_however_bright():
    assert np.abs(steerable_response(np.full((60, 60), 255, np.uint8))).max() < 1e-3


@pytest.mark.parametrize(
    ("ends", "projection"),
    [
        ([(0, 70), (199, 70)], ROWS),
        ([(70, 0), (70, 199)], COLUMNS),
        ([(0, 180), (180, 0)], RISING),
        ([(20, 0), (199, 179)], FALLING),
    ],
)
def test_a_crack_peaks_in_the_projection_that_runs_along_it(ends, projection):
    grey = Wall(200, 200).crack(ends, 5).rgb()[..., 1].copy()

    assert window_features(steerable_response(grey)).argmax() // 10 == projection
