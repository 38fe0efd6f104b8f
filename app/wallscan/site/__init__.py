"""From the records of a site's photos to its one result. Nothing here knows of disks or HTTP."""

from wallscan.site.records import HeldRecords, Records
from wallscan.site.resolved import ResolvedMap, ResolvedPhoto
from wallscan.site.resolving import Site

__all__ = ["HeldRecords", "Records", "ResolvedMap", "ResolvedPhoto", "Site"]
