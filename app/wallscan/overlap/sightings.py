"""A finding as one photo shows it, moved onto the map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from wallscan.arrays import Array
from wallscan.measure.plane import WallPlane, project
from wallscan.measure.polygons import stack
from wallscan.schema.answer import Point, Region

LENGTHS_PX = [name for name in Region.model_fields if name.endswith("_px") and name != "area_px"]


@dataclass(frozen=True)
class Sighting:
    """Where two sightings cover the same wall, the one of lower ``rank`` counts."""

    photo: str
    region: Region  # in pixels of the map; its millimetres are as the photo measured them
    shape: Any  # its centre lines or its area
    offered: Any  # what of that may count
    rank: tuple[int, float, str, str]
    tolerance_px: float
    repeat: Array | None  # as its photo's place has it
    checked: bool  # by a person, so that a review of another photo does not withdraw it
    withdrawn: bool = False  # by a review: it counts as nothing, and so does the same finding in another photo


def shape_of(region: Region) -> Any:
    if region.centre_lines:
        x, y = region.centre_lines[0][0]
        lines = [line for line in region.centre_lines if len(set(line)) > 1]  # GEOS refuses a line of no length
        return shapely.MultiLineString(lines or [[(x, y), (x + 1, y)]])
    outline, *holes = ([*ring, ring[0], ring[0]] for ring in region.rings)  # GEOS refuses a ring of under 3 corners
    return shapely.Polygon(outline, holes).buffer(0.5, join_style="bevel")


def half_stroke_px(region: Region) -> float:
    """Half the width of a crack's mask, anywhere within which its centre line may run."""
    return max(region.area_px / max(region.length_px or 0, 1) / 2, 1) if region.centre_lines else 0


def centres(regions: Sequence[Region]) -> Array:
    return np.asarray(np.reshape([region.box_xyxy for region in regions], (-1, 2, 2)).mean(1) - 0.5)


def moved(regions: Sequence[Region], homography: Array) -> list[Region]:
    """Copies whose outlines and sizes in pixels are those on the map."""
    if not regions:
        return []
    zooms = np.sqrt(WallPlane(homography).mm2_per_px(centres(regions))).tolist()
    corners, runs = stack([region.polygon for region in regions])
    corners = project(homography, corners).round().astype(int)
    boxes = np.hstack([np.minimum.reduceat(corners, runs.firsts), np.maximum.reduceat(corners, runs.firsts) + 1])

    def line(points: Sequence[Point]) -> list[Point]:
        return [(x, y) for x, y in project(homography, np.array(points)).round(1).tolist()]

    return [
        region.model_copy(
            update={name: size * zoom for name in LENGTHS_PX if (size := getattr(region, name)) is not None}
            | {
                "area_px": round(region.area_px * zoom**2),
                "box_xyxy": tuple(box),
                "polygon": ring(polygon),
                "holes": region.holes and [ring(np.array(line(hole))) for hole in region.holes],
                "centre_lines": region.centre_lines and list(map(line, region.centre_lines)),
                "max_width_xy": region.max_width_xy and line([region.max_width_xy])[0],
            }
        )
        for region, zoom, box, polygon in zip(
            regions, zooms, boxes.tolist(), np.split(corners, runs.firsts[1:]), strict=True
        )
    ]


def ring(corners: Array) -> list[tuple[int, int]]:
    return list(zip(*np.rint(corners).astype(int).T.tolist(), strict=True))
