"""A finding as a shape with properties, for the formats of other programs."""

from typing import Any

import numpy as np

from wallscan.arrays import Array
from wallscan.schema.answer import Region

GEOMETRY_FIELDS = {"polygon", "holes", "centre_lines", "rating"}


def edge_rings(region: Region) -> list[Array]:
    """The outline and the holes, moved from the centres of the outermost pixels to their edges."""
    outline = np.array(region.polygon, float)
    if _signed_area(outline) == 0:
        x0, y0, x1, y1 = np.subtract(region.box_xyxy, 0.5)
        return [np.array([(x0, y0), (x0, y1), (x1, y1), (x1, y0)])]
    rings = []
    for ring in (outline, *(np.array(hole, float) for hole in region.holes or [])):
        sides = np.roll(ring, -1, axis=0) - ring
        outward = sides[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*sides.T), 1)[:, None]
        before = np.roll(outward, 1, axis=0)
        mitre = np.maximum(1 + (outward * before).sum(1, keepdims=True), 0.5)
        rings.append(ring + 0.5 * (outward + before) / mitre)
    return rings


def slit_outline(region: Region) -> Array:
    """One ring, for a format whose polygons have no holes: each is reached through a slit of no width."""
    outline, *holes = edge_rings(region)
    return np.vstack([outline, *(np.vstack([outline[:1], closed(hole), outline[:1]]) for hole in holes)])


def _signed_area(ring: Array) -> float:
    return float(ring[:, 0] @ np.roll(ring[:, 1], -1) - ring[:, 1] @ np.roll(ring[:, 0], -1)) / 2


def closed(ring: Array) -> Array:
    return np.vstack([ring, ring[:1]])


def properties(region: Region) -> dict[str, Any]:
    """All that is known of a finding but its shape."""
    rating = {"rating": region.rating.text, "rating_scale": region.rating.scale} if region.rating else {}
    return {**region.model_dump(exclude=GEOMETRY_FIELDS, exclude_none=True), **rating}
