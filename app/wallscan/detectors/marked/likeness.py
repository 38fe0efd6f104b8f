"""Spread the marks over the photo by how alike two places look, to the network and in colour.

Gaussian process regression on the marks as +1 and -1 (Rasmussen and Williams 2006, chapters 2 and 5). Two
kernels compete, and the marks' likelihood under each weighs their answers: the network's features usually win,
and colour, which has the sharper edges, wins where it alone tells the marks apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit, softmax

from wallscan.arrays import Array, ByteImage, FloatImage, RgbImage
from wallscan.detectors.marked.marks import Marks, lay_marks
from wallscan.detectors.network.networks import Scene
from wallscan.features.scales import resize, scaled_size
from wallscan.schema.areas import TrainingArea
from wallscan.vocabulary import Defect

GRID_SIDE = 320  # cells, for a square photo
CELLS_PER_POINT, POINTS_PER_LABEL = 150, 40  # neighbouring cells repeat each other
AREAS_PER_LABEL = 50  # each gives a point, and each point takes memory for the whole grid


@dataclass(frozen=True)
class Kernel:
    """Two places' covariance is the exponential of minus their squared distance in these units."""

    units: tuple[float, ...]  # one per channel of ``_describe``
    token_weight: float
    log_prior: float


# The figures from here down were fitted on dacl10k's training photos, with 2, 3 and 10 marks a label.
KERNELS = (
    Kernel((150, 40, 40, 150, 3.3), token_weight=0.7, log_prior=0),
    Kernel((40, 18, 18, np.inf, np.inf), token_weight=0.05, log_prior=-2),
)
NOISE = 0.06
# Far from any mark: mostly sound wall, but less so where it is light, lighter than its surroundings or rough.
PRIOR_LEVEL, PRIOR_SLOPES = -0.34, (0.0013, 0, 0, 0.004, 0.19)
SHARPNESS = 6.0  # logits per unit of the regression
# The marks are half deposit, but a wall is not. The margin trades a little accuracy for a truer area.
MARGIN = 0.2
# Not fitted, as the network was trained on those photos. Where no mark speaks, a belief of 0.8 makes a deposit.
NETWORK_WEIGHT = 0.7


def heat_by_likeness(scene_of: Callable[[RgbImage], Scene], rgb: RgbImage, areas: Sequence[TrainingArea]) -> ByteImage:
    side_px = np.sqrt(rgb.shape[0] * rgb.shape[1])
    grid = resize(rgb, *scaled_size(rgb, GRID_SIDE / side_px, GRID_SIDE**2))
    marks = lay_marks(areas, rgb, grid)
    points, targets = _points(marks.thinned(AREAS_PER_LABEL), grid.shape[1])
    scene, traits = scene_of(rgb), _describe(grid)
    belief = expit(cv2.resize(scene.logits[Defect.EFFLORESCENCE], grid.shape[1::-1])).ravel()
    prior = PRIOR_LEVEL + traits @ np.array(PRIOR_SLOPES, np.float32) + NETWORK_WEIGHT * (belief - belief.mean())
    token_distances = _token_distances(scene.tokens, grid.shape[:2], points)

    surprise = targets - prior[points]
    answers, evidence = [], []
    for kernel in KERNELS:
        covariance = _covariance(kernel, traits, token_distances, points)
        among_points = covariance[:, points] + NOISE * np.eye(len(points))
        weights = np.linalg.solve(among_points, surprise)
        answers.append(weights.astype(np.float32) @ covariance)
        evidence.append(kernel.log_prior - (weights @ surprise + np.linalg.slogdet(among_points)[1]) / 2)
    probability = expit(SHARPNESS * (prior + softmax(evidence) @ answers - MARGIN))
    return marks.impose(np.rint(255 * probability).astype(np.uint8).reshape(grid.shape[:2]))


def _points(marks: Marks, width: int) -> tuple[Array, Array]:
    """A cell near each area's middle and, in a large area, some more; and +1 or -1 for each."""
    random, chosen = np.random.default_rng(0), []
    for cells, quota in zip(marks.cells, marks.quotas(POINTS_PER_LABEL), strict=True):
        places = np.column_stack(np.divmod(cells, width))
        middle = cells[np.square(places - places.mean(axis=0)).sum(axis=1).argmin()]
        chosen.append([middle, *random.choice(cells, min(len(cells) // CELLS_PER_POINT, quota - 1), replace=False)])
    return np.concatenate(chosen), np.repeat(np.where(marks.deposit, 1.0, -1.0), [len(each) for each in chosen])


def _describe(grid: RgbImage) -> Array:
    """Per cell, less the photo's mean: L*, a*, b*, L* above its surroundings, and log roughness."""
    lab = cv2.cvtColor(grid.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    smooth = cv2.GaussianBlur(lab, (0, 0), 1)
    lightness = smooth[..., 0]
    roughness = np.log(cv2.GaussianBlur(np.abs(lab[..., 0] - lightness), (0, 0), 3) + 0.2)
    channels = np.dstack([smooth, lightness - cv2.blur(lightness, (49, 49)), roughness])
    traits: Array = channels.reshape(-1, channels.shape[2])
    traits -= traits.mean(axis=0, dtype=np.float64)
    return traits


def _token_distances(tokens: FloatImage, shape: tuple[int, ...], points: Array) -> Array:
    """Twice one minus the cosine, as ``(points, cells)``. The cosines are enlarged, not the 1,152 channels."""
    centred = tokens - tokens.mean(axis=(0, 1))  # what the whole photo shares tells no two places apart
    unit = centred / (np.linalg.norm(centred, axis=2, keepdims=True) + 1e-6)
    down, across = (
        cv2.resize(np.eye(coarse, dtype=np.float32), (coarse, fine))
        for coarse, fine in zip(tokens.shape[:2], shape, strict=True)
    )
    rows, columns = np.divmod(points, shape[1])
    at_points = np.tensordot(down[rows, :, None] * across[columns, None], unit, 2)
    distances: Array = down @ (2 - 2 * np.tensordot(at_points, unit, (1, 2))) @ across.T
    return distances.reshape(len(points), -1)


def _covariance(kernel: Kernel, traits: Array, token_distances: Array, points: Array) -> Array:
    """Between each point and every cell."""
    scaled = traits / np.array(kernel.units, np.float32)
    lengths = np.square(scaled).sum(axis=1)
    exponent: Array = 2 * scaled[points] @ scaled.T
    exponent -= lengths
    exponent -= lengths[points, None]
    exponent -= kernel.token_weight * token_distances
    return np.exp(exponent, out=exponent)
