import numpy as np
from wallscan.align import candidate_pairs, find_features

from tests.walls import Wall

STRIP = Wall(1800, 300).rgb()
ORDER = [3, 0, 6, 2, 5, 1, 7, 4]
DESCRIPTORS = [find_features(STRIP[:, 200 * at : 200 * at + 400]).keypoints.descriptors for at in ORDER]


def test_the_likeliest_pairs_are_those_that_overlap():
    pairs = candidate_pairs(DESCRIPTORS, per_photo=2)
    assert [abs(ORDER[first] - ORDER[second]) for first, second in pairs[:7]] == [1] * 7


def test_only_photos_on_different_sides_are_paired():
    pairs = candidate_pairs(DESCRIPTORS + DESCRIPTORS[::-1], per_photo=1, sides=[0] * 8 + [1] * 8)
    assert sorted(pairs) == [(at, 15 - at) for at in range(8)]


def test_photos_without_keypoints_have_no_pairs():
    assert candidate_pairs([np.empty((0, 32), np.uint8)] * 3) == candidate_pairs(DESCRIPTORS[:1]) == []
