import cv2
import numpy as np
import pytest
from wallscan.training.datasets.duplicates import near_duplicates, signature

from tests.walls import Wall

WALLS = [Wall(480, 360, seed).crack([(40, 30), (200, 200), (420, 330)]).rgb() for seed in range(6)]
COPIES = {
    "reduced": lambda rgb: cv2.resize(rgb, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    "darker mirror image": lambda rgb: rgb[:, ::-1] // 3 * 2,
    "a step to the side": lambda rgb: rgb[40:, 70:],
    "quarter turn": np.rot90,
}


@pytest.mark.parametrize("change", COPIES)
def test_a_changed_copy_is_paired_with_its_original_and_nothing_else(change):
    photos = [*WALLS, np.ascontiguousarray(COPIES[change](WALLS[2]))]
    assert list(near_duplicates([signature(rgb) for rgb in photos])) == [(2, 6)]


def test_a_marker_in_every_photo_does_not_make_them_twins():
    photos = [rgb.copy() for rgb in WALLS]
    for rgb in photos:
        rgb[20:110, 300:390] = np.kron(np.random.default_rng(0).integers(0, 2, (9, 9, 1)), np.full((10, 10, 1), 255))
    assert not list(near_duplicates([signature(rgb) for rgb in photos]))


def test_blank_photos_have_no_twins():
    assert not list(near_duplicates([signature(np.full((200, 200, 3), grey, np.uint8)) for grey in (0, 200)]))
