import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wallscan.features.scales import scaled_size, spread, top_mean, window_corners


@given(st.integers(20, 300), st.integers(20, 300))
def test_windows_reach_every_edge_and_overlap_by_half(height, width):
    for starts, length in zip(window_corners(np.empty((height, width)), 20), (height, width), strict=True):
        assert (starts[0], starts[-1]) == (0, length - 20)
        assert np.diff(starts).max(initial=0) <= 10


def test_a_windows_value_peaks_at_its_middle():
    grid = np.zeros((3, 5))
    grid[1, 3] = 1

    spread_out = spread(grid, np.empty((40, 60)))

    assert [np.average(axis, weights=spread_out) for axis in np.indices((40, 60))] == pytest.approx([19.5, 39.5])


def test_pooling_does_not_grow_with_the_number_of_windows():
    few, many = (top_mean(np.random.default_rng(0).normal(size=count), 0.1) for count in (500, 500_000))

    assert many == pytest.approx(few, abs=0.2)


def test_a_thin_strip_is_not_stretched_past_the_pixel_limit():
    width, height = scaled_size(np.broadcast_to(0, (64, 1_000_000)), 3, 4_000_000, 200)

    assert height == 200
    assert width * height <= 4_000_000
