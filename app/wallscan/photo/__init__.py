"""From a file's bytes to an upright 8-bit sRGB photo."""

from wallscan.photo.decode import Photo, count_pixels, decode_photo, format_of
from wallscan.photo.metadata import Gps, Metadata

__all__ = ["Gps", "Metadata", "Photo", "count_pixels", "decode_photo", "format_of"]
