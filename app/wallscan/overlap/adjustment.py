"""Fit one homography to each photo of a group, so that all their links hold at once.

Each photo has coordinates of its own here: centred, in units of its side, as complex numbers x + iy.
`scipy.optimize.least_squares` has no direct sparse solver, and is far slower (`benchmarks.libraries`).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, dijkstra
from scipy.sparse.linalg import spsolve

from wallscan.arrays import Array

ROUNDS, SETTLED = 30, 0.01  # rounds, until the cost changes by less than this share
SLACK, SHEAR_SLACK, TIGHTENING = 0.05, 0.2, 0.4  # errors in the first round, and their share in each next
STEP = 1e-6  # of the finite differences
DAMPING = 1  # nothing else fixes the map's place, turn and size
OUTLIER_ERRORS = 3  # a link that misfits by more than this many of its errors loses weight
FOCAL_LENGTH, SHEAR_ERROR = 0.87, 0.015  # a phone's main lens; another matters only in a tilted photo
RING_GAP_SIDES, RING_GAP_OF_WAY = 0.75, 0.25  # a link's gap, beyond what errors add up to on the way round
SQUARE = 0.5 * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])


Residuals = Callable[..., Array]  # from homographies (n, 3, 3) to complex numbers (n, k) that should be zero


class Ties(NamedTuple):
    photos: Array  # (links, 2)
    points: Array  # (links, 2, 4) the same four places of the wall in both photos
    errors: Array  # (links,)


def adjust(ties: Ties, shapes: Array, shape_errors: Array) -> tuple[Array, Array]:
    """The homographies (photos, 3, 3) to the map, and each link's misfit: NaN if it closes a ring, as round a pier.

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
    straight, _ = _fitted(np.tile(np.eye(3), (len(shapes), 1, 1)), ties, tilts, distortions, shape_errors)
    chained, closes_ring = _chained(straight, ties)
    ties, misfits = Ties(*(field[~closes_ring] for field in ties)), np.full(len(closes_ring), np.nan)
    homographies, misfits[~closes_ring] = _fitted(chained, ties, gaps, distortions, shape_errors)
    return homographies, misfits


def _fitted(
    homographies: Array, ties: Ties, link_residuals: Residuals, distortions: Residuals, shape_errors: Array
) -> tuple[Array, Array]:
    """Gauss-Newton. Links start slack and tighten, so a false one shows by its misfit before it can bend the map."""
    each, misfits, cost = np.arange(len(homographies))[:, None], np.zeros(len(ties.errors)), np.inf
    for done in range(ROUNDS):
        slack = SLACK * TIGHTENING**done
        errors = np.hypot(np.maximum(ties.errors, slack), misfits / OUTLIER_ERRORS)
        terms = [_linearised(link_residuals, homographies, ties.photos, errors)]
        # A photo through another lens than a phone's has a shear that no likely tilt explains, so it loses weight too.
        shear_errors = np.hypot(max(SHEAR_ERROR, SHEAR_SLACK * TIGHTENING**done), abs(_shears(homographies)[:, 0]))
        terms += [_linearised(distortions, homographies, each, shape_errors)]
        terms += [_linearised(_shears, homographies, each, shear_errors)]
        jacobian, residuals = sparse.vstack([term[0] for term in terms]), np.concatenate([term[1] for term in terms])
        normal = jacobian.T @ jacobian + DAMPING * sparse.eye_array(jacobian.shape[1])
        homographies = homographies @ _stepped(
            spsolve(normal.tocsc(), -jacobian.T @ residuals, "MMD_AT_PLUS_A").reshape(-1, 8)
        )
        misfits = np.abs(link_residuals(*homographies[ties.photos.T])).max(1)
        cost, before = residuals @ residuals, cost
        if slack < ties.errors.min() and abs(cost - before) < SETTLED * (1 + cost):
            break
    return homographies / homographies[:, 2:, 2:], misfits


def _shears(homographies: Array) -> Array:
    """Zero if a camera can see the map so: its two axes must be equally long in space, and at right angles."""
    top, middle, bottom = homographies.swapaxes(0, 1)
    axes = np.cross(middle - 1j * top, bottom) * (1, 1, FOCAL_LENGTH)  # the inverse's first two columns, to a factor
    return np.asarray(np.sum(axes**2, 1, keepdims=True) / np.sum(abs(axes) ** 2, 1, keepdims=True))


def _chained(homographies: Array, ties: Ties) -> tuple[Array, Array]:
    """Turn, zoom and move each photo onto the one through which it is tied to the first.

    Also tells the links whose two photos then lie far apart: no flat map can hold those.
    """
    photos, points = np.vstack([ties.photos, ties.photos[:, ::-1]]), np.vstack([ties.points, ties.points[:, ::-1]])
    points_of = dict(zip(map(tuple, photos.tolist()), points, strict=True))
    order, parents = breadth_first_order(sparse.csr_array((np.ones(len(photos)), tuple(photos.T))), 0)
    placed = homographies.copy()
    for photo in order[1:]:
        pair = [photo, parents[photo]]
        (turn,), (shift,) = _similarity(*_mapped(placed[pair], points_of[tuple(pair)]))
        onto = np.array([(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag), (0, 0, 1)])
        placed[photo] = onto @ placed[photo]
    here, there = (_mapped(placed[ties.photos[:, side]], ties.points[:, side]).mean(1) for side in (0, 1))
    gaps, centres, children = abs(here - there), _mapped(placed, np.zeros(1))[:, 0], order[1:]
    steps = abs(centres[children] - centres[parents[children]])
    tree = sparse.csr_array((steps, (children, parents[children])), (len(order),) * 2)
    far = gaps > RING_GAP_SIDES * _sides(placed)[ties.photos, 0].max(1)
    ways = [dijkstra(tree, directed=False, indices=first)[second] for first, second in ties.photos[far]]
    far[far] = gaps[far] > RING_GAP_OF_WAY * np.array(ways)
    return placed, far


def _linearised(
    residuals_of: Residuals, homographies: Array, photos: Array, errors: Array
) -> tuple[sparse.coo_array, Array]:
    """The Jacobian of a function of the ``photos`` (n, k), by each entry of their homographies, and its values."""
    arguments = list(homographies[photos.T])
    residuals = residuals_of(*arguments)
    jacobian = [
        residuals_of(*arguments[:side], arguments[side] @ step, *arguments[side + 1 :]) - residuals
        for side in range(len(arguments))
        for step in _stepped(STEP * np.eye(8))
    ]
    values = (np.array(jacobian) / (STEP * errors[:, None])).view(float)  # (8 k, n, 8)
    rows = np.arange(values[0].size).reshape(values[0].shape)
    columns = (8 * photos[:, :, None] + np.arange(8)).reshape(len(photos), -1).T[:, :, None]
    where = tuple(index.ravel() for index in np.broadcast_arrays(rows, columns))
    matrix = sparse.coo_array((values.ravel(), where), (rows.size, 8 * len(homographies)))
    return matrix, (residuals / errors[:, None]).view(float).ravel()


def _stepped(steps: Array) -> Array:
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
