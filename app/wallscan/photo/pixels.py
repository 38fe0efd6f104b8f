"""Read an opened file's pixels, each kind by the library that reads it right."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
from PIL import Image
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from wallscan.arrays import Array
from wallscan.errors import UnsupportedFormatError
from wallscan.photo import tiff
from wallscan.photo.depth import to_8_bits
from wallscan.photo.jpeg import decode_jpeg
from wallscan.photo.srgb import bands, ink_to_srgb

PNG_BIT_DEPTH_AT = 24
WHITE_IS_ZERO, SEPARATE_PLANES = 0, 2  # a TIFF's PhotometricInterpretation and PlanarConfiguration


def read_pixels(content: bytes, image: Image.Image) -> Array:
    """Grey, RGB or RGBA in 8 bits, in the file's own colour space."""
    if image.mode in ("I", "F"):
        raise UnsupportedFormatError("The file has signed or 32-bit samples. Save it with 8 or 16 bits a channel.")
    if isinstance(image, JpegImageFile):
        rgb = decode_jpeg(content, image)
        return _pillow_pixels(image) if image.mode == "CMYK" else rgb  # known to be whole; Pillow knows about ink
    if image.format == "HEIF":
        return _heif_pixels(content)
    if isinstance(image, TiffImageFile):
        tiff.check_copies(content, image)
        if max(image.tag_v2.get(Base.BitsPerSample, (1,))) > 8 and image.mode != "CMYK":
            return _deep_tiff_pixels(content, image)
    if image.format == "PNG" and content[PNG_BIT_DEPTH_AT] == 16:
        return _deep_pixels(content)
    return _pillow_pixels(image)


def _deep_tiff_pixels(content: bytes, image: TiffImageFile) -> Array:
    if image.tag_v2.get(Base.PlanarConfiguration) == SEPARATE_PLANES and len(image.getbands()) > 1:
        raise UnsupportedFormatError(  # OpenCV and Pillow both read stripes
            "The TIFF file keeps its 16-bit colours in separate planes. Save it interleaved, or with 8 bits."
        )
    pixels = _deep_pixels(content, image.tell())
    return ~pixels if image.tag_v2.get(Base.PhotometricInterpretation) == WHITE_IS_ZERO else pixels


def _deep_pixels(content: bytes, page: int = 0) -> Array:
    """By OpenCV, since Pillow keeps only the high byte of a 16-bit colour."""
    is_read, pages = cv2.imdecodemulti(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not is_read:
        raise ValueError("its pixels cannot be read")
    pixels = to_8_bits(np.atleast_3d(pages[0]))
    del pages
    return cv2.cvtColor(pixels, {1: cv2.COLOR_GRAY2RGB, 3: cv2.COLOR_BGR2RGB, 4: cv2.COLOR_BGRA2RGBA}[pixels.shape[2]])


def _heif_pixels(content: bytes) -> Array:
    """Straight from libheif, which turns the photo upright itself; through Pillow it is copied twice."""
    at = 0
    while at + 16 <= len(content):  # libheif fills in the tiles that a cut-off file lacks, so measure its boxes
        size, kind, long_size = struct.unpack_from(">I4sQ", content, at)
        at += max(8, long_size if size == 1 else size or len(content) - at)
        if kind == b"mdat":
            if at > len(content):
                raise ValueError(f"{at - len(content):,} bytes are missing")
            break
    return np.array(pillow_heif.open_heif(io.BytesIO(content)))


def _pillow_pixels(image: Image.Image) -> Array:
    """RGB or RGBA, converted a band at a time so that no further full-size copy is made."""
    image.load()
    mode = "RGBA" if image.has_transparency_data else "RGB"
    pixels = np.empty((image.height, image.width, len(mode)), np.uint8)
    from_ink = ink_to_srgb(image.info.get("icc_profile"))
    for rows in bands(pixels):
        band = image.crop((0, rows.start, image.width, rows.stop))
        if band.mode == "CMYK":
            band = from_ink(band)
        pixels[rows] = np.asarray(band.convert(mode))
    return pixels
