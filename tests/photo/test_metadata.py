from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from wallscan.photo import Metadata, decode_photo

from tests.stand_ins import encode, wall

PHONE = {"FocalLengthIn35mmFilm": 26, "ExifImageWidth": 4000, "ExifImageHeight": 3000}
CAMERA = {"FocalLength": 24.0, "FocalPlaneXResolution": 5080.0, "ExifImageWidth": 4000, "ExifImageHeight": 3000}
SYDNEY = {"GPSLatitude": (33, 51, 36), "GPSLatitudeRef": "S", "GPSLongitude": (151, 12, 0), "GPSLongitudeRef": "E"}


def metadata(tags=(), gps=(), orientation=1, width=160):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    exif[IFD.Exif] = {Base[name]: value for name, value in dict(tags).items()}
    exif[IFD.GPSInfo] = {GPS[name]: value for name, value in dict(gps).items()}
    return decode_photo(encode(wall(width=width), "JPEG", exif=exif)).metadata


@pytest.mark.parametrize("orientation", [1, 6])
def test_the_focal_length_is_in_the_pixels_of_a_reduced_or_turned_copy(orientation):
    assert metadata(PHONE, orientation=orientation).focal_length_px == pytest.approx(26 * 200 / 43.267, rel=1e-4)
    assert metadata(CAMERA, orientation=orientation).focal_length_px == pytest.approx(24 / 20 * 160)


@pytest.mark.parametrize(
    ("tags", "width"),
    [(PHONE, 120), (PHONE | {"DigitalZoomRatio": 2.0}, 160), ({"FocalLengthIn35mmFilm": 26}, 600), ({}, 160)],
    ids=["cropped", "zoomed", "panorama", "no tags"],
)
def test_an_unknown_angle_of_view_gives_no_focal_length(tags, width):
    assert metadata(tags, width=width) == Metadata()


def test_the_time_has_a_zone_only_if_the_camera_wrote_one():
    time = {"DateTimeOriginal": "2026:05:04 12:30:00"}
    assert metadata(time).taken_at == datetime(2026, 5, 4, 12, 30)
    assert metadata(time | {"OffsetTimeOriginal": "+02:00"}).taken_at == datetime(2026, 5, 4, 10, 30, tzinfo=UTC)
    assert metadata({"DateTimeOriginal": "0000:00:00 00:00:00"}).taken_at is None


def test_a_place_is_in_signed_degrees_and_needs_a_fix():
    assert metadata(gps=SYDNEY).gps == (-33.86, 151.2)
    assert metadata(gps=SYDNEY | {"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)}).gps is None


def test_a_real_cameras_place_and_time(shared):
    read = decode_photo((shared / "formats" / "with-gps.jpg").read_bytes()).metadata
    assert read.gps == pytest.approx((43.467, 11.885), abs=0.01) and read.taken_at.year == 2008
