import cv2
import numpy as np
import pytest
from wallscan.photo import decode_photo

from tests.stand_ins import wall

WALL = wall(crack_px=6).astype(np.uint16)


def decoded(samples, suffix=".png"):
    return decode_photo(cv2.imencode(suffix, np.atleast_3d(samples)[..., ::-1])[1].tobytes()).rgb.astype(int)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_sensor_with_fewer_bits_gives_the_plain_photo(bits, suffix):
    noise = np.random.default_rng(0).integers(0, 1 << (bits - 8), WALL.shape, np.uint16)
    assert (decoded(WALL << (bits - 8) | noise, suffix) == WALL).all()


@pytest.mark.parametrize("samples", [WALL, WALL[..., 2:]], ids=["colour", "grey"])
def test_a_narrow_range_keeps_its_contrast_in_spite_of_a_hot_pixel(samples):
    narrow = samples + 29_000
    narrow[0, 0, 0] = 65_535
    assert np.abs(decoded(narrow) - samples)[1:].max() <= 6


@pytest.mark.parametrize("plain", [WALL // 12, WALL // 16 + 140], ids=["dark", "flat"])
def test_a_widened_8_bit_photo_is_not_stretched(plain):
    assert (decoded(plain * 257) == plain).all()
