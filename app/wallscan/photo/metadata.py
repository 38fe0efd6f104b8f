"""What a photo's EXIF says of the camera, the time and the place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from math import hypot, inf, isclose
from typing import Any, NamedTuple, TypeVar

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

Fact = TypeVar("Fact")
Tags = Mapping[int, Any]

FILM_DIAGONAL_MM = hypot(36, 24)  # a 35 mm equivalent keeps the diagonal's angle of view
MM_PER_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}  # FocalPlaneResolutionUnit
PROPORTION_TOLERANCE = 0.02  # what rounding the sides of a reduced copy can do
PANORAMA_PROPORTION = 2.3  # longer than a phone's 20:9 frame, so stitched from many views
MOST_DIGITAL_ZOOM = 1.02  # above it, makers differ on whether the focal length includes the zoom


class Gps(NamedTuple):
    latitude: float  # degrees north
    longitude: float  # degrees east


@dataclass(frozen=True)
class Metadata:
    """Each fact is None where EXIF lacks it, or gives one that cannot be trusted."""

    focal_length_px: float | None = None  # in the decoded photo's pixels
    taken_at: datetime | None = None  # by the camera's clock; with a time zone if the camera wrote one
    gps: Gps | None = None
    focal_length_mm: float | None = None  # the lens's own, not its 35 mm equivalent


def read_metadata(image: Image.Image) -> Metadata:
    return Metadata(
        _fact(lambda: _focal_length_px(image.getexif().get_ifd(IFD.Exif), image.size)),
        _fact(lambda: _taken_at(image.getexif().get_ifd(IFD.Exif))),
        _fact(lambda: _gps(image.getexif().get_ifd(IFD.GPSInfo))),
        _fact(lambda: _focal_length_mm(image.getexif().get_ifd(IFD.Exif))),
    )


def read_orientation(image: Image.Image) -> int:
    return _fact(lambda: int(image.getexif()[Base.Orientation])) or 1


def _fact(read: Callable[[], Fact | None]) -> Fact | None:
    try:
        return read()
    except Exception:  # a missing or broken tag loses that fact alone, as in a viewer
        return None


def _focal_length_px(tags: Tags, size: tuple[int, int]) -> float | None:
    """Holds for a reduced or turned copy. A crop, a panorama or a digital zoom hides the angle of view."""
    short, long = sorted(size)
    taken = sorted((tags.get(Base.ExifImageWidth) or short, tags.get(Base.ExifImageHeight) or long))
    is_cropped = not isclose(taken[1] / taken[0], long / short, rel_tol=PROPORTION_TOLERANCE)
    if is_cropped or long / short > PANORAMA_PROPORTION or tags.get(Base.DigitalZoomRatio, 1) > MOST_DIGITAL_ZOOM:
        return None
    if equivalent_mm := tags.get(Base.FocalLengthIn35mmFilm):
        length_px = float(equivalent_mm) * hypot(*size) / FILM_DIAGONAL_MM
    else:
        px_per_mm = tags[Base.FocalPlaneXResolution] / MM_PER_UNIT[tags.get(Base.FocalPlaneResolutionUnit, 2)]
        taken_px = max(tags[Base.ExifImageWidth], tags[Base.ExifImageHeight])
        length_px = float(tags[Base.FocalLength] * px_per_mm * long / taken_px)
    return length_px if 0 < length_px < inf else None


def _focal_length_mm(tags: Tags) -> float | None:
    length_mm = float(tags[Base.FocalLength])
    return length_mm if 0 < length_mm < inf else None


def _taken_at(tags: Tags) -> datetime:
    local = datetime.strptime(tags[Base.DateTimeOriginal].strip("\0 "), "%Y:%m:%d %H:%M:%S")
    zone = _fact(lambda: datetime.strptime(tags[Base.OffsetTimeOriginal].strip("\0 "), "%z").tzinfo)
    return local.replace(tzinfo=zone)


def _gps(tags: Tags) -> Gps | None:
    latitude = _degrees(tags[GPS.GPSLatitude]) * {"N": 1, "S": -1}[tags[GPS.GPSLatitudeRef]]
    longitude = _degrees(tags[GPS.GPSLongitude]) * {"E": 1, "W": -1}[tags[GPS.GPSLongitudeRef]]
    has_fix = tags.get(GPS.GPSStatus) != "V" and (latitude or longitude)  # a camera without one writes zeros
    return Gps(latitude, longitude) if has_fix and abs(latitude) <= 90 and abs(longitude) <= 180 else None


def _degrees(parts: tuple[float, float, float]) -> float:
    degrees, minutes, seconds = map(float, parts)
    return round(degrees + minutes / 60 + seconds / 3600, 7)
