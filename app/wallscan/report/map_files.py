"""A wall map as files of its own: a drawing, and a table of its findings."""

from wallscan.report.dxf import DxfReport
from wallscan.report.entry import Entry, MapEntry
from wallscan.report.spreadsheet import CsvReport


def map_files(wall: MapEntry) -> dict[str, bytes]:
    """The files' contents by their names."""
    drawing, table = DxfReport(in_pixels=wall.answer.scale is None), CsvReport(every_photo=False)
    drawing.add_map(wall)
    noted = wall.answer.model_copy(update={"defects": {}})
    for defect, found in wall.answer.defects.items():
        regions = [
            region.model_copy(update={"note": f"{region.note or ''} {wall.seen_as(region.number)}".strip()})
            for region in found.regions
        ]
        noted.defects[defect] = found.model_copy(update={"regions": regions})
    table.add_entry(Entry(wall.name, noted, element=wall.element))
    stem = wall.name.lower().replace(" ", "-")
    return {f"{stem}.dxf": drawing.finish(), f"{stem}.csv": table.finish()}
