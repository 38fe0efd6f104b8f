"""The places where wallscan does by hand what a library offers, each timed against that library.

python -m benchmarks.libraries
"""

import time
from unittest.mock import patch

import cv2
import numpy as np
import shapely
from scipy import sparse
from scipy.optimize import least_squares
from skimage.graph import shortest_path
from wallscan.align import Features, candidate_pairs
from wallscan.measure.polygons import extents, ring_areas, stack
from wallscan.overlap import adjustment
from wallscan.overlap.layout import lay_out
from wallscan.review.drawn_cracks import _cheapest_path

from benchmarks.targets import Table
from tests.overlap.test_layout import SIZE, SOUND, all_links, distortion
from tests.shots import grid_of_poses
from tests.walls import Wall

FLANN_LSH = {"algorithm": 6, "table_number": 6, "key_size": 20, "multi_probe_level": 1}
MOST_EVALUATIONS = 200


def seconds(job, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def fitted_by_scipy(homographies, ties, link_residuals, distortions, shape_errors):
    count = len(homographies)

    def stepped(steps):
        return homographies @ adjustment._stepped(steps.reshape(-1, 8))

    def residuals(steps):
        now = stepped(steps)
        links = link_residuals(*now[ties.photos.T]) / ties.errors[:, None]
        priors = np.hstack([distortions(now) / shape_errors[:, None], adjustment._shears(now) / adjustment.SHEAR_ERROR])
        return np.concatenate([links.view(float).ravel(), priors.view(float).ravel()])

    rows = np.arange(len(ties.photos)).repeat(2)
    touched = sparse.csr_array((np.ones(len(rows)), (rows, ties.photos.ravel())), (len(ties.photos), count))
    blocks = [sparse.kron(touched, np.ones((8, 8))), sparse.kron(sparse.eye_array(count), np.ones((10, 8)))]
    settings = {"jac_sparsity": sparse.vstack(blocks), "x_scale": "jac", "ftol": 1e-4, "max_nfev": MOST_EVALUATIONS}
    found = stepped(least_squares(residuals, np.zeros(8 * count), **settings).x)
    return found / found[:, 2:, 2:], np.abs(link_residuals(*found[ties.photos.T])).max(1)


def adjusting():
    poses = grid_of_poses((4240, 3180), SIZE, 10, 10, np.random.default_rng(0), 20)
    links, errors = all_links(poses), []

    def run():
        errors.append(max(distortion(group, poses) for group in lay_out([SOUND] * len(poses), links)))

    ours = seconds(run)
    with patch.object(adjustment, "_fitted", fitted_by_scipy):
        theirs = seconds(run)
    return ours, theirs, "; the map is out by {:.1%} and {:.1%}".format(*errors)


def indexing():
    strips = [Wall(2400, 520, seed).rgb() for seed in range(20)]
    photos = [
        Features.of_photo(strip[:, left : left + 692]).keypoints for strip in strips for left in range(0, 1700, 400)
    ]
    every = np.vstack([each.descriptors for each in photos])
    theirs = seconds(lambda: cv2.flann.Index(every, FLANN_LSH).knnSearch(every, 4, params={}))
    return seconds(lambda: candidate_pairs(photos, len(photos))), theirs, ""


def following():
    costs = np.random.default_rng(0).normal(20, 5, (2000, 101)).clip(0)
    return seconds(lambda: _cheapest_path(costs), 5), seconds(lambda: shortest_path(costs, axis=0), 5), ""


def measuring():
    rng, turns = np.random.default_rng(0), np.exp(1j * np.linspace(0, 2 * np.pi, 12, endpoint=False))
    rings = rng.uniform(0, 4000, (5000, 1)) * (1 + 1j) + rng.uniform(4, 9, (5000, 12)) * turns
    corners, runs = stack(np.stack([rings.real, rings.imag], -1).tolist())

    def with_shapely():
        polygons = shapely.polygons(shapely.linearrings(corners, indices=np.arange(len(rings)).repeat(runs.sizes)))
        return shapely.area(polygons), 2 * shapely.minimum_bounding_radius(polygons)

    return seconds(lambda: (ring_areas(corners, runs), extents(corners, runs)), 5), seconds(with_shapely, 5), ""


def main():
    cv2.setNumThreads(1)
    results = Table()
    for job, measure in {
        "laying out 100 photos; scipy's least_squares": adjusting,
        "finding pairs among 100 photos; OpenCV's FLANN": indexing,
        "following a drawn crack; skimage.graph": following,
        "areas and extents of 5,000 voids; shapely": measuring,
    }.items():
        ours, theirs, note = measure()
        figure = f"{ours * 1000:,.0f} and {theirs * 1000:,.0f} ms: {theirs / ours:.1f} times{note}"
        results.row(job, figure, "the library is clearly slower", theirs > 1.5 * ours)
    results.exit()


if __name__ == "__main__":
    main()
