"""The map from the photo's pixels to millimetres on the wall."""

from dataclasses import dataclass

import numpy as np

from wallscan.arrays import Array
from wallscan.schema.answer import Scale


def project(homography: Array, points: Array) -> Array:
    """Apply a 3x3 homography to ``(n, 2)`` points."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[:, :2] / mapped[:, 2:]  # type: ignore[no-any-return]


def frame_of(size: tuple[int, ...]) -> Array:
    """The corners of a photo of this width and height, clockwise from the top left."""
    return np.subtract([(0, 0), (size[0], 0), size, (0, size[1])], 0.5)


@dataclass(frozen=True)
class WallPlane:
    """``error`` is the scale's relative uncertainty at ``anchor_px``; it grows by ``error_per_px`` away from there."""

    homography: Array
    error: float = 0.0
    anchor_px: tuple[float, float] = (0.0, 0.0)
    error_per_px: float = 0.0

    @classmethod
    def square_on(cls, mm_per_px: float, error: float = 0.0) -> "WallPlane":
        return cls(np.diag([mm_per_px, mm_per_px, 1.0]), error)

    @classmethod
    def of(cls, scale: Scale) -> "WallPlane":
        return cls(
            np.array(scale.homography), scale.uncertainty, scale.card_xy or (0, 0), scale.uncertainty_per_px or 0
        )

    def to_mm(self, points: Array) -> Array:
        return project(self.homography, points)

    def depth(self, points: Array) -> Array:
        """Inversely proportional to the distance from the camera; it changes sign at the wall's horizon."""
        return points @ self.homography[2, :2] + self.homography[2, 2]  # type: ignore[no-any-return]

    def mm2_per_px(self, points: Array) -> Array:
        return np.abs(np.linalg.det(self.homography) / self.depth(points) ** 3)  # type: ignore[no-any-return]

    def mm_along(self, points: Array, directions: Array) -> Array:
        """Millimetres per pixel along unit ``directions``."""
        return np.hypot(*(self.to_mm(points + directions / 2) - self.to_mm(points - directions / 2)).T)  # type: ignore[no-any-return]

    def mm_across(self, points: Array, directions: Array) -> Array:
        """Millimetres per pixel of the width of a band that runs along unit ``directions``."""
        # Rounded, so that in a square-on photo no place is wider than its equal by an error of arithmetic.
        return (self.mm2_per_px(points) / self.mm_along(points, directions)).astype(np.float32)

    def jacobian(self, point: Array) -> Array:
        """The 2x2 map from small steps at one point to millimetres."""
        return (self.to_mm(point + np.eye(2) / 2) - self.to_mm(point - np.eye(2) / 2)).T

    def relative_error(self, points: Array) -> Array:
        return self.error + self.error_per_px * np.hypot(*(points - self.anchor_px).T)  # type: ignore[no-any-return]
