import numpy as np
from wallscan.align import Features, candidate_pairs, likeliest
from wallscan.align.keypoints import NO_KEYPOINTS

from tests.walls import Wall

STRIP = Wall(1800, 300).rgb()
ORDER = [3, 0, 6, 2, 5, 1, 7, 4]
KEYPOINTS = [Features.of_photo(STRIP[:, 200 * at : 200 * at + 400]).keypoints for at in ORDER]


def test_the_likeliest_pairs_are_those_that_overlap():
    pairs, votes = candidate_pairs(KEYPOINTS, len(KEYPOINTS))
    assert [abs(ORDER[first] - ORDER[second]) for first, second in pairs[:7]] == [1] * 7
    assert votes[6] > 5 * votes[7:].max(initial=0)


def test_a_pair_is_kept_if_it_is_among_the_likeliest_of_either_photo():
    assert likeliest(np.array([(0, 1), (0, 2), (1, 2), (2, 3)]), per_photo=1) == [(0, 1), (0, 2), (2, 3)]


def test_photos_without_keypoints_have_no_pairs():
    for photos in ([], [NO_KEYPOINTS] * 3, KEYPOINTS[:1]):
        assert len(candidate_pairs(photos, len(photos))[0]) == 0
