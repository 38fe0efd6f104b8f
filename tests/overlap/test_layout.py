from itertools import combinations, pairwise

import numpy as np
import pytest
from wallscan.align import Alignment
from wallscan.align.homography import shared_outline
from wallscan.measure.plane import WallPlane, frame_of, project
from wallscan.measure.scale import describe_plane
from wallscan.overlap.layout import lay_out
from wallscan.overlap.links import Link, find_links
from wallscan.schema.answer import ScaleSource
from wallscan.schema.stored import PhotoSummary, StoredPhoto

from tests import reports
from tests.shots import grid_of_poses, pose

SOUND = PhotoSummary.of_stored(StoredPhoto(file="", answer=reports.SOUND))
SIZE = (SOUND.photo.width, SOUND.photo.height)


def link_of(poses, first, second, rng, error_px=0.2):
    homography = poses[second] @ np.linalg.inv(poses[first])
    shared = shared_outline(SIZE, SIZE, homography)
    if len(shared) < 3 or np.ptp(shared, axis=0).min() < 120:
        return None
    link = Link.of(first, second, Alignment(homography, (0, 0), error_px, shared))
    return link._replace(there=(link.there + rng.normal(0, error_px, (4, 2))).tolist())


def all_links(poses):
    rng = np.random.default_rng(0)
    centres = [project(np.linalg.inv(each), np.array([SIZE]) / 2) for each in poses]
    near = (
        pair for pair in combinations(range(len(poses)), 2) if np.linalg.norm(centres[pair[0]] - centres[pair[1]]) < 500
    )
    return [link for pair in near if (link := link_of(poses, *pair, rng))]


def distortion(group, poses):
    """How far the map is from the wall, turned and zoomed to fit, as a share of the wall's size."""
    on_map = np.vstack([place.frame for place in group.values()]) @ (1, 1j)
    on_wall = np.vstack([project(np.linalg.inv(poses[photo]), frame_of(SIZE)) for photo in group]) @ (1, 1j)
    fitted = np.polyval(np.polyfit(on_map, on_wall, 1), on_map)
    return np.abs(fitted - on_wall).max() / np.abs(on_wall - on_wall.mean()).max()


@pytest.mark.parametrize(("columns", "rows"), [(4, 3), (20, 15), (60, 1)])
def test_hand_held_photos_give_a_map_of_the_walls_shape(columns, rows):
    poses = grid_of_poses((240 + 400 * columns, 180 + 300 * rows), SIZE, columns, rows, np.random.default_rng(0), 20)
    (group,) = lay_out([SOUND] * len(poses), all_links(poses))
    assert len(group) == len(poses)
    assert distortion(group, poses) < 0.01
    assert np.min([place.frame for place in group.values()], (0, 1)) == pytest.approx((-0.5, -0.5))


def test_photos_that_all_look_upward_give_the_walls_shape_with_a_card_and_roughly_without():
    poses = [pose(SIZE, (x, y), 1, 25, 0) for x in (0, 350, 700) for y in (0, 280)]
    plane = WallPlane(np.linalg.inv(poses[0]), 0.01, (320, 240), 2e-5)
    with_card = SOUND.model_copy(update={"scale": describe_plane(plane, ScaleSource.MARKER, SOUND.photo)})
    (group,) = lay_out([with_card] + [SOUND] * 5, all_links(poses))
    (guessed,) = lay_out([SOUND] * 6, all_links(poses))
    assert distortion(group, poses) < 0.01
    assert distortion(guessed, poses) < 0.05


def test_a_pair_through_a_long_lens_with_one_photo_far_off_square_stays_on_one_map():
    poses = [np.eye(3), np.array([(0.48, 0, 160), (0.01, 0.71, 60), (0, 0, 1)])]
    (group,) = lay_out([SOUND] * 2, [link_of(poses, 0, 1, np.random.default_rng(0))])
    assert max(place.tolerance_px / place.pixel_px for place in group.values()) < 8


def test_a_link_that_the_others_contradict_is_dropped():
    poses = grid_of_poses((1840, 1080), SIZE, 4, 3, np.random.default_rng(1))
    links = all_links(poses)
    links[7] = links[7]._replace(there=np.add(links[7].there, (90, 0)).tolist())
    (group,) = lay_out([SOUND] * 12, links)
    assert len(group) == 12
    assert max(place.tolerance_px for place in group.values()) < 7


def test_the_pairs_that_are_aligned_grow_in_step_with_the_photos_and_close_the_loops():
    """The likeliest candidates follow the photographer's path, up one row and down the next."""
    rng, asked = np.random.default_rng(0), []
    poses = grid_of_poses((4240, 1980), SIZE, 10, 6, rng)
    path = [10 * row + (9 - column if row % 2 else column) for row in range(6) for column in range(10)]
    along, across = list(pairwise(path)), [(upper, upper + 10) for upper in range(50)]
    votes = np.repeat([30, 10], [59, 50])

    def align_all(pairs):
        asked.extend(pairs)
        return [link_of(poses, *pair, rng) for pair in pairs]

    (group,) = lay_out([SOUND] * 60, find_links(np.sort(along + across), votes, [SIZE] * 60, align_all))
    assert len(asked) < 3 * 60
    for upper in range(50):
        middle = np.array([[320, 400]])
        below = project(poses[upper + 10] @ np.linalg.inv(poses[upper]), middle)
        gap = project(group[upper].to_map, middle) - project(group[upper + 10].to_map, below)
        assert np.linalg.norm(gap) < group[upper].tolerance_px
