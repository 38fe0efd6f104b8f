"""Decode an upload into an upright 8-bit sRGB photo."""

import hashlib
import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import cv2
import numpy as np
import pi_heif
from PIL import Image, UnidentifiedImageError

from wallscan.arrays import Array, RgbImage
from wallscan.errors import DamagedPhotoError, UnsupportedFormatError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.photo.jpeg import decode_jpeg
from wallscan.photo.metadata import Metadata, read_metadata, read_orientation
from wallscan.photo.srgb import bands, ink_to_srgb, to_srgb

Image.MAX_IMAGE_PIXELS = None  # Pillow's guard trips below a 200-megapixel photo; `Limits` takes its place
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1.{4,20}avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}
# EXIF orientation: whether to transpose, then OpenCV's flip code.
UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


@dataclass(frozen=True)
class Photo:
    rgb: RgbImage
    sha256: str
    metadata: Metadata = field(default_factory=Metadata, repr=False)  # private: pass it on only when asked


def format_of(content: bytes) -> str | None:
    """The photo format that a file's first bytes announce."""
    return next((name for name, start in SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)


def count_pixels(content: bytes, limits: Limits | None = None) -> int:
    """Check a file against the limits from its header alone, and return its pixel count."""
    with _opened(content, limits) as image:
        return image.width * image.height


def decode_photo(content: bytes, limits: Limits | None = None) -> Photo:
    """Decode a whole photo, or raise a ``WallscanError`` that names the cause."""
    with _opened(content, limits) as image:
        profile = image.info.get("icc_profile")
        if image.format in ("JPEG", "MPO"):
            pixels = decode_jpeg(content, "progressive" in image.info)
            if image.mode == "CMYK":  # now known to be whole; Pillow knows the conventions of ink
                pixels = _pillow_pixels(image)
        elif image.format == "HEIF":
            pixels = _heif_pixels(content)
        else:
            pixels = _pillow_pixels(image)
        orientation, metadata = read_orientation(image), read_metadata(image)
    pixels = to_srgb(_without_alpha(pixels), profile)
    return Photo(_upright(pixels, orientation), hashlib.sha256(content).hexdigest(), metadata)


@contextmanager
def _opened(content: bytes, limits: Limits | None) -> Iterator[Image.Image]:
    limits = limits or Limits()
    if not content:
        raise DamagedPhotoError("The file is empty. Send the photo again.")
    limits.check_bytes(len(content))
    name = format_of(content)
    if name is None:
        raise UnsupportedFormatError("The file is not a JPEG, PNG, WebP, TIFF, BMP, HEIC or AVIF photo.")
    try:
        image = Image.open(io.BytesIO(content), formats=[name])
        limits.check_size(*image.size)
        yield image
        image.close()
    except WallscanError:
        raise
    except Exception as error:  # on bad data the decoders raise nearly every built-in type
        cause = "its header cannot be read" if isinstance(error, UnidentifiedImageError) else str(error).strip()
        raise DamagedPhotoError(f"The {name} file is cut off or damaged ({cause}). Send the original again.") from error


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
    return np.array(pi_heif.open_heif(io.BytesIO(content)))


def _pillow_pixels(image: Image.Image) -> Array:
    """RGB or RGBA, converted a band at a time so that no further full-size copy is made."""
    if image.mode in ("I", "F"):
        raise UnsupportedFormatError("The file has signed or 32-bit samples. Save it with 8 or 16 bits a channel.")
    image.load()
    mode = "RGBA" if image.has_transparency_data and not image.mode.startswith("I;16") else "RGB"
    pixels = np.empty((image.height, image.width, len(mode)), np.uint8)
    from_ink = ink_to_srgb(image.info.get("icc_profile"))
    for rows in bands(pixels):
        band = image.crop((0, rows.start, image.width, rows.stop))
        if band.mode.startswith("I;16"):
            band = Image.fromarray((np.asarray(band) >> 8).astype(np.uint8))
        elif band.mode == "CMYK":
            band = from_ink(band)
        pixels[rows] = np.asarray(band.convert(mode))
    return pixels


def _without_alpha(pixels: Array) -> RgbImage:
    """Paint what is fully transparent in the wall's mean colour: black would be a hole, and white a deposit."""
    if pixels.ndim == 2:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if pixels.shape[2] == 3:
        return pixels
    rgb, alpha = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), cv2.extractChannel(pixels, 3)
    if alpha.any() and not alpha.all():
        np.copyto(rgb, np.rint(cv2.mean(rgb, alpha)[:3]).astype(np.uint8), where=(alpha == 0)[..., None])
    return rgb


def _upright(rgb: RgbImage, orientation: int) -> RgbImage:
    transpose, flip = UPRIGHT.get(orientation, (False, None))
    if transpose:
        rgb = cv2.transpose(rgb)
    return rgb if flip is None else cv2.flip(rgb, flip, dst=rgb)
