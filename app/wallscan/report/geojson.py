"""Findings as GeoJSON: cracks as their centre lines and the rest as polygons, in each photo's pixels."""

import json
from typing import Any

from wallscan.report.filling import Report
from wallscan.report.geometry import closed, edge_rings, properties
from wallscan.schema.answer import Region
from wallscan.site import ResolvedPhoto


class GeoJsonReport(Report):
    """``photos`` gives the status of each, since one with no feature may be sound or may not have been seen."""

    def __init__(self) -> None:
        super().__init__()
        self._photos: list[dict[str, Any]] = []
        self._features: list[dict[str, Any]] = []

    def add(self, photo: ResolvedPhoto) -> None:
        place = {"file": photo.file, "element": photo.element}
        self._photos.append(place | {"status": photo.status, "checked": photo.checked, "reason": photo.problem})
        if answer := photo.answer:
            self._features += [
                {
                    "type": "Feature",
                    "id": region.id,
                    "geometry": _geometry(region),
                    "properties": {**place, "reference": answer.reference, "defect": defect, **properties(region)},
                }
                for defect, region in answer.findings()
            ]

    def finish(self) -> bytes:
        about = {"format_version": 1, "coordinate_units": "pixels of the upright photo, x right, y down"}
        parts = {"photos": self._photos, "features": self._features}
        return json.dumps({"type": "FeatureCollection", **about, **parts}).encode()


def _geometry(region: Region) -> dict[str, Any]:
    if region.centre_lines:
        return {"type": "MultiLineString", "coordinates": region.centre_lines}
    # Traced outlines wind the other way from RFC 7946's.
    return {"type": "Polygon", "coordinates": [closed(ring)[::-1].round(2).tolist() for ring in edge_rings(region)]}
