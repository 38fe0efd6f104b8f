"""Fit one homography to each photo of a group, so that all their links hold at once.

Each photo has coordinates of its own here: centred, in units of its side, as complex numbers x + iy.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import spsolve

from wallscan.arrays import Array

ROUNDS, SETTLED = 30, 0.01  # steps, until the cost changes by less than this share
SLACK, TIGHTENING = 0.05, 0.4
NUDGE = 1e-6
DAMPING = 0.1  # nothing else fixes the map's place, turn and size
OUTLIER_ERRORS = 3  # a link that misfits by more than this many of its errors loses weight
FOCAL_LENGTH, SHEAR_ERROR = 0.87, 0.015  # a phone's main lens; another matters only in a tilted photo
SQUARE = 0.5 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


Misses = Callable[..., Array]  # from homographies (n, 3, 3) to complex numbers (n, k) that should be zero


@dataclass(frozen=True)
class Ties:
    photos: Array  # (links, 2)
    points: Array  # (links, 2, 4) the same four places of the wall in both photos
    errors: Array  # (links,)


def adjust(ties: Ties, shapes: Array, shape_errors: Array) -> tuple[Array, Array]:
    """The homographies (photos, 3, 3) to the map, and each link's misfit.

    Links leave the map's own perspective open. ``shapes`` (photos, 4) settle it: what each photo's ``SQUARE`` is
    thought to look like on the wall, to within ``shape_errors``.
    """

    def distortions(homographies: Array) -> Array:
        return _unlikeness(_mapped(homographies, SQUARE), shapes)

    def tilts(first: Array, second: Array) -> Array:
        """How the link's places differ in shape, wherever the two photos lie."""
        return _unlikeness(_mapped(second, ties.points[:, 1]), _mapped(first, ties.points[:, 0])) / _sides(first)

    def gaps(first: Array, second: Array) -> Array:
        apart = _mapped(first, ties.points[:, 0]) - _mapped(second, ties.points[:, 1])
        return np.asarray(apart / np.maximum(_sides(first), _sides(second)))  # or the map would shrink

    # Homographies that are simply chained soon run off to a horizon. So each photo is first straightened where it is.
    priors = [(distortions, shape_errors), (_shears, np.full(len(shapes), SHEAR_ERROR))]
    straight, _ = _fitted(np.tile(np.eye(3), (len(shapes), 1, 1)), ties, tilts, priors)
    return _fitted(_chained(straight, ties), ties, gaps, priors)


def _fitted(
    homographies: Array, ties: Ties, link_misses: Misses, priors: list[tuple[Misses, Array]]
) -> tuple[Array, Array]:
    """Gauss-Newton. Links start slack and tighten, so a false one shows by its misfit before it can bend the map."""
    each, misfits, cost = np.arange(len(homographies))[:, None], np.zeros(len(ties.errors)), np.inf
    for done in range(ROUNDS):
        slack = SLACK * TIGHTENING**done
        errors = np.hypot(np.maximum(ties.errors, slack), misfits / OUTLIER_ERRORS)
        terms = [_linearised(link_misses, homographies, ties.photos, errors)]
        terms += [_linearised(prior, homographies, each, prior_errors) for prior, prior_errors in priors]
        slopes, misses = sparse.vstack([term[0] for term in terms]), np.concatenate([term[1] for term in terms])
        normal = slopes.T @ slopes + DAMPING * sparse.eye_array(slopes.shape[1])
        homographies = homographies @ _nudged(
            spsolve(normal.tocsc(), -slopes.T @ misses, "MMD_AT_PLUS_A").reshape(-1, 8)
        )
        misfits = np.abs(link_misses(*homographies[ties.photos.T])).max(1)
        cost, before = misses @ misses, cost
        if slack < ties.errors.min() and abs(cost - before) < SETTLED * (1 + cost):
            break
    return homographies / homographies[:, 2:, 2:], misfits


def _shears(homographies: Array) -> Array:
    """Zero if a camera can see the map so: its two axes must be equally long in space, and at right angles."""
    top, middle, bottom = homographies.swapaxes(0, 1)
    axes = np.cross(middle - 1j * top, bottom) * (1, 1, FOCAL_LENGTH)  # the inverse's first two columns, to a factor
    return np.asarray(np.sum(axes**2, 1, keepdims=True) / np.sum(abs(axes) ** 2, 1, keepdims=True))


def _chained(homographies: Array, ties: Ties) -> Array:
    """Turn, zoom and move each photo onto the one through which it is tied to the first."""
    photos, points = np.vstack([ties.photos, ties.photos[:, ::-1]]), np.vstack([ties.points, ties.points[:, ::-1]])
    points_of = dict(zip(map(tuple, photos.tolist()), points, strict=True))
    order, parents = breadth_first_order(sparse.csr_array((np.ones(len(photos)), tuple(photos.T))), 0)
    placed = homographies.copy()
    for photo in order[1:]:
        pair = [photo, parents[photo]]
        (turn,), (shift,) = _similarity(*_mapped(placed[pair], points_of[tuple(pair)]))
        placed[photo] = [(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag), (0, 0, 1)] @ placed[
            photo
        ]
    return placed


def _linearised(misses_of: Misses, homographies: Array, photos: Array, errors: Array) -> tuple[sparse.coo_array, Array]:
    """The slopes of a function of the ``photos`` (n, k), by each entry of their homographies, and its values."""
    arguments = list(homographies[photos.T])
    misses = misses_of(*arguments)
    slopes = [
        misses_of(*arguments[:side], arguments[side] @ nudge, *arguments[side + 1 :]) - misses
        for side in range(len(arguments))
        for nudge in _nudged(NUDGE * np.eye(8))
    ]
    values = (np.array(slopes) / (NUDGE * errors[:, None])).view(float)  # (8 k, n, 8)
    rows = np.arange(values[0].size).reshape(values[0].shape)
    columns = (8 * photos[:, :, None] + np.arange(8)).reshape(len(photos), -1).T[:, :, None]
    where = tuple(index.ravel() for index in np.broadcast_arrays(rows, columns))
    matrix = sparse.coo_array((values.ravel(), where), (rows.size, 8 * len(homographies)))
    return matrix, (misses / errors[:, None]).view(float).ravel()


def _nudged(steps: Array) -> Array:
    return np.asarray(np.eye(3) + np.pad(steps, ((0, 0), (0, 1))).reshape(-1, 3, 3))


def _mapped(homographies: Array, points: Array) -> Array:
    x, y, depth = (
        row[:, :1] * points.real + row[:, 1:2] * points.imag + row[:, 2:] for row in homographies.swapaxes(0, 1)
    )
    return np.asarray((x + 1j * y) / depth)


def _sides(homographies: Array) -> Array:
    """Of each photo on the map, going by its centre."""
    return np.asarray(np.sqrt(np.abs(np.linalg.det(homographies) / homographies[:, 2, 2] ** 3)))[:, None]


def _unlikeness(points: Array, shape: Array) -> Array:
    """What is left when the points are turned, zoomed and moved onto the shape."""
    turn, shift = _similarity(shape, points)
    return np.asarray((points - shift) / turn - shape)


def _similarity(here: Array, there: Array) -> tuple[Array, Array]:
    """The ``turn`` and ``shift`` with which ``turn * here + shift`` comes closest to ``there``, along the last axis."""
    centre = here.mean(-1, keepdims=True)
    turn = np.sum((here - centre).conj() * there, -1, keepdims=True) / np.sum(
        abs(here - centre) ** 2, -1, keepdims=True
    )
    return turn, there.mean(-1, keepdims=True) - turn * centre
