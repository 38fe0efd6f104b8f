"""Photograph a flat scene from known places, with a camera's faults."""

import cv2
import numpy as np

from tests.walls import concrete


def pose(size, centre, zoom=1.0, tilt_deg=0.0, axis_deg=90.0, roll_deg=0.0):
    """The homography from the scene to a phone's photo of ``size``, aimed at the scene's pixel ``centre``."""
    focal_px = 0.75 * max(size)
    axis = np.array([np.cos(np.radians(axis_deg)), np.sin(np.radians(axis_deg)), 0])
    turn = cv2.Rodrigues(np.radians([0.0, 0, roll_deg]))[0] @ cv2.Rodrigues(np.radians(tilt_deg) * axis)[0]
    turn[:, 2] = 0, 0, focal_px / zoom
    camera = np.array([[focal_px, 0, size[0] / 2], [0, focal_px, size[1] / 2], [0, 0, 1]])
    return camera @ turn @ [[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, 1]]


def shoot(scene, homography, size, rng, blur_px=0.0, light=0.0, noise=1.5, quality=90):
    """``light`` is the strength of a change in exposure, contrast and shading. Beyond the scene lies flat grey."""
    beyond = cv2.mean(scene)[:3]
    seen = cv2.warpPerspective(scene, homography, size, flags=cv2.INTER_CUBIC, borderValue=beyond).astype(np.float32)
    if blur_px:
        seen = cv2.GaussianBlur(seen, (0, 0), blur_px)
    shading = cv2.resize(np.exp(light * rng.uniform(-0.6, 0.2, (3, 3))), size, interpolation=cv2.INTER_CUBIC)
    seen = 255 * cv2.pow(seen / 255, float(np.exp(light * rng.uniform(-0.3, 0.3)))) * np.float32(shading[..., None])
    seen += noise * rng.standard_normal((*size[::-1], 1), np.float32)
    jpeg = cv2.imencode(".jpg", seen.clip(0, 255).round().astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def bricks(width, height, seed, grain=1.0, brick_px=(90, 32)):
    """Identical bricks with identical joints. Only the ``grain`` tells one place, or one wall, from another."""
    y, x = np.mgrid[:height, :width]
    joints = (y % brick_px[1] < 4) | ((x + y // brick_px[1] % 2 * brick_px[0] // 2) % brick_px[0] < 4)
    pattern = np.where(joints[..., None], np.float32([205, 200, 190]), np.float32([150, 80, 60]))
    mottling = concrete(width, height, np.random.default_rng(seed))
    return cv2.GaussianBlur(pattern + grain * (mottling - mottling.mean()), (0, 0), 0.7).clip(0, 255).astype(np.uint8)


def grid_of_poses(scene_size, size, columns, rows, rng, tilt_deg=8, zoom=1.0):
    """Hand-held shots in rows, which reach from one edge of the scene to the other."""
    half = np.divide(size, 2 * zoom)
    xs, ys = (
        np.linspace(half[axis], scene_size[axis] - half[axis], count) for axis, count in enumerate((columns, rows))
    )
    turns = rng.uniform((0, 0, -0.4 * tilt_deg), (tilt_deg, 360, 0.4 * tilt_deg), (rows, columns, 3))
    return [pose(size, (x, y), zoom, *turns[row, column]) for row, y in enumerate(ys) for column, x in enumerate(xs)]
