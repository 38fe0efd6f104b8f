"""One finding from the parts that several photos add to it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from wallscan.bridging import bridges
from wallscan.measure.polygons import extents, stack
from wallscan.measure.sizes import plain
from wallscan.overlap.merging import Part
from wallscan.overlap.sightings import half_stroke_px, ring
from wallscan.schema.answer import Origin, Region

MEAN_WIDTHS = [name for name in Region.model_fields if name.startswith("mean_width")]


def join(parts: Sequence[Part]) -> Region:
    """``parts`` are best first. Each adds its share of the millimetres that its own photo measured."""
    regions = [part.sighting.region for part in parts]
    notes = " ".join(dict.fromkeys(region.note for region in regions if region.note))
    counted = [part for part in parts if part.share]
    if regions[0].centre_lines:
        region, sizes = _widest(parts), _crack_sizes(counted)
    else:
        region, sizes = regions[0], _patch_sizes(counted) if _is_pieced(counted) else {}
    origins = {part.sighting.region.origin for part in counted} | {region.origin}
    if len(origins) > 1:
        sizes["origin"] = Origin.CORRECTED if origins & {Origin.CORRECTED, Origin.MANUAL} else Origin.PAINTED
    return region.model_copy(update=sizes | {"number": "", "note": notes or None})


def _is_pieced(parts: Sequence[Part]) -> bool:
    return len(parts) > 1 or parts[0].share < 1


def _widest(parts: Sequence[Part]) -> Region:
    """A photo's greatest width counts only if no better photo shows that place. A gauge reading always does."""
    seen = [
        sighting.region
        for sighting, shape, share in parts
        if sighting.region.gauge_width_mm
        or share == 1
        or shapely.dwithin(shape, shapely.Point(sighting.region.max_width_xy), sighting.tolerance_px)
    ]
    return max(seen or [parts[0].sighting.region], key=lambda crack: (crack.max_width_mm or 0, crack.max_width_px or 0))


def _crack_sizes(parts: Sequence[Part]) -> dict[str, Any]:
    longest = max(parts, key=lambda part: part.shape.length).sighting.region
    lines = sorted((line for part in parts for line in shapely.get_parts(part.shape)), key=lambda line: -line.length)
    sizes = {
        "centre_lines": [list(line.coords) for line in lines],
        "direction": longest.direction,
        "angle_deg": longest.angle_deg,
        **{name: _sum(parts, name) for name in ("length_px", "length_mm")},
    }
    for name in MEAN_WIDTHS if not _widest(parts).filled else ():
        known = [(width, part.shape.length) for part in parts if (width := getattr(part.sighting.region, name))]
        widths, lengths = np.reshape(known, (-1, 2)).T
        sizes[name] = plain(np.average(widths, weights=lengths + 1e-9)) if known else None
    strokes = [part.shape.buffer(half_stroke_px(part.sighting.region), quad_segs=2) for part in parts]
    return sizes | _outline(strokes, parts)


def _patch_sizes(parts: Sequence[Part]) -> dict[str, Any]:
    best, sizes = parts[0].sighting.region, _outline([part.shape for part in parts], parts)
    if best.diameter_px is None or best.extent_px is None:  # located, not measured
        return sizes
    area_mm2, extent_px = _sum(parts, "area_mm2"), float(extents(*stack([sizes["polygon"]]))[0])
    return sizes | {
        "area_mm2": area_mm2,
        "diameter_mm": area_mm2 and plain(2 * math.sqrt(area_mm2 / math.pi)),
        "diameter_px": plain(2 * math.sqrt(sizes["area_px"] / math.pi)),
        "extent_mm": best.extent_mm and plain(best.extent_mm * extent_px / best.extent_px),
        "extent_px": plain(extent_px),
    }


def _outline(shapes: list[Any], parts: Sequence[Part]) -> dict[str, Any]:
    """Around all the shapes. Where the photos do not quite meet, it bridges the gap."""
    whole, reach_px = shapely.union_all(shapes), max(part.sighting.tolerance_px for part in parts)
    outline, gap_px = whole, reach_px
    while outline.geom_type != "Polygon":
        lines = shapely.linestrings(bridges(shapely.get_parts(outline), gap_px))
        outline, gap_px = shapely.union_all([outline, *shapely.buffer(lines, 1, quad_segs=1)]), 4 * gap_px
    outline = outline.simplify(0.5)
    corners = np.rint(outline.exterior.coords[:-1]).astype(int)
    holes = [ring(np.array(hole.coords[:-1])) for hole in outline.interiors if shapely.Polygon(hole).area > reach_px**2]
    return {
        "polygon": ring(corners),
        "holes": holes or None,
        "box_xyxy": (*corners.min(0).tolist(), *(corners.max(0) + 1).tolist()),
        "area_px": round(_sum(parts, "area_px") or 0),
    }


def _sum(parts: Sequence[Part], name: str) -> float | None:
    sizes = [size * part.share for part in parts if (size := getattr(part.sighting.region, name)) is not None]
    return plain(sum(sizes)) if sizes else None
