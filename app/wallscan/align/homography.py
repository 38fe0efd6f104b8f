"""Fit and describe homographies."""

import cv2
import numpy as np

from wallscan.arrays import Array
from wallscan.measure.plane import frame_of, project

UNIT_PX = 300  # coordinates are fitted in this unit, about half a thumbnail
STIFFNESS = 0.02  # a tile's error over a usual tilt, both in that unit
# Times a homography's first eight entries, these give zero if it only turns, zooms and moves.
UNTILTED = np.array([(1, 0, 0, 0, -1, 0, 0, 0), (0, 1, 0, 1, 0, 0, 0, 0), *np.eye(8)[6:]])


def misfits(homography: Array, here: Array, there: Array) -> Array:
    return np.asarray(np.hypot(*(project(homography, here) - there).T))


def zoom_at(homography: Array, point: Array) -> float:
    """By how much lengths grow at a point; 0 if it is mirrored or lies beyond the horizon."""
    return float(np.sqrt(max(np.linalg.det(homography) / (homography[2] @ (*point, 1)) ** 3, 0)))


def fit_homography(here: Array, there: Array, stiffness: float = STIFFNESS) -> Array:
    """Least squares, with a slight pull towards no tilt, which decides where the points lie along one crack."""
    centre, target = here.mean(0), there.mean(0)
    (x, y), (u, v) = (here - centre).T / UNIT_PX, (there - target).T / UNIT_PX
    one, zero = np.ones_like(x), np.zeros_like(x)
    rows = np.hstack([[x, y, one, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, one, -v * x, -v * y]]).T
    entries = np.linalg.lstsq(np.vstack([rows, stiffness * UNTILTED]), np.concatenate([u, v, np.zeros(4)]))[0]
    return np.asarray(_from_units(target) @ np.append(entries, 1).reshape(3, 3) @ np.linalg.inv(_from_units(centre)))


def _from_units(centre: Array) -> Array:
    return np.array([[UNIT_PX, 0, centre[0]], [0, UNIT_PX, centre[1]], [0, 0, 1]])


def shift_matrix(shift: Array) -> Array:
    return np.array([[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]], float)


def zoom_matrix(zoom: float) -> Array:
    """The homography of a resize, for coordinates that name pixel centres."""
    return np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]])


def shared_outline(size: tuple[int, ...], other_size: tuple[int, ...], homography: Array) -> Array:
    """The part of a photo that another shows, as corners (n, 2); none if no camera could give the homography."""
    corners = frame_of(size)
    if all(zoom_at(homography, corner) for corner in corners):
        seen = project(homography, corners).astype(np.float32)
        area, ring = cv2.intersectConvexConvex(seen, frame_of(other_size).astype(np.float32))
        if area > 0:
            return project(np.linalg.inv(homography), ring.reshape(-1, 2))
    return np.empty((0, 2))
