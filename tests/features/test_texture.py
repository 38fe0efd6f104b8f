import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wallscan.features.texture import NAMES, PATCHES_PER_BATCH, texture_features

from tests.reference import texture as reference
from tests.walls import Wall


@pytest.fixture(scope="module")
def patches():
    wall = Wall(60, 20).bughole((10, 9), 9).crack([(25, 0), (36, 19)]).rgb()[..., 1]
    noise = np.random.default_rng(0).integers(0, 256, (20, 20), np.uint8)
    return np.array([*np.hsplit(wall, 3), noise])


def test_the_gabor_features_are_the_papers(patches):
    """Within 0.002; an entropy within 0.02 bits, as a value may round to the next grey level."""
    expected = np.array([reference.gabor_features(patch) for patch in patches]).reshape(-1, 4)
    features = texture_features(patches)[:, :64].reshape(-1, 4)

    np.testing.assert_allclose(features[:, :3], expected[:, :3], atol=2e-3)
    np.testing.assert_allclose(features[:, 3], expected[:, 3], atol=0.02)


def test_the_run_length_features_are_the_papers_within_a_hundred_thousandth(patches):
    expected = [reference.run_length_features(patch) for patch in patches]

    np.testing.assert_allclose(texture_features(patches)[:, 64:], expected, rtol=1e-5)


@given(st.lists(st.integers(0, 107), min_size=1, max_size=6))
def test_selected_variables_are_those_of_the_full_set(patches, variables):
    np.testing.assert_array_equal(texture_features(patches, variables), texture_features(patches)[:, variables])


def test_a_patch_gets_the_same_features_in_any_batch(patches):
    many = texture_features(np.tile(patches, (PATCHES_PER_BATCH // 4 + 1, 1, 1)))

    np.testing.assert_allclose(many[-4:], many[:4], rtol=1e-3, atol=0.02)


@pytest.mark.parametrize("level", [0, 255])
def test_a_flat_patch_has_no_skewness_and_one_run_per_row(level):
    features = dict(zip(NAMES, texture_features(np.full((1, 20, 20), level, np.uint8))[0], strict=True))

    assert {value for name, value in features.items() if "skewness" in name} == {0}
    assert features["run length RP, 0 deg"] == pytest.approx(20 / 400)
