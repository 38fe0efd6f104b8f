"""From a file's bytes to an upright 8-bit sRGB photo."""

from wallscan.photo.decode import Photo, count_pixels, decode_photo, format_of

__all__ = ["Photo", "count_pixels", "decode_photo", "format_of"]
