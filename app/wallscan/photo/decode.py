"""Decode an upload into an upright 8-bit sRGB photo."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import pillow_heif
from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from wallscan.arrays import Array, RgbImage
from wallscan.errors import DamagedPhotoError, UnsupportedFormatError, WallscanError
from wallscan.limits.sizes import Limits
from wallscan.photo import tiff
from wallscan.photo.cicp import Cicp, cicp_to_srgb, find_cicp
from wallscan.photo.metadata import Metadata, read_metadata, read_orientation
from wallscan.photo.pixels import read_pixels
from wallscan.photo.srgb import to_srgb

Image.MAX_IMAGE_PIXELS = None  # Pillow's guard trips below a 200-megapixel photo; `Limits` takes its place
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1.{4,20}avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}
RAW_SIGNATURE = rb"....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0"  # CR3, RAF, ORF and RW2; the others are TIFFs
ANIMATED = ("PNG", "WEBP", "AVIF")  # a JPEG or HEIC with several pictures names its main one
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
        profile, cicp = image.info.get("icc_profile"), _cicp(content, image)
        pixels = read_pixels(content, image)
        orientation = 1 if image.format == "TIFF" else read_orientation(image)  # its decoders turn a TIFF
        metadata = read_metadata(image)
    rgb = _without_alpha(pixels)
    del pixels
    rgb = cicp_to_srgb(rgb, cicp) if cicp and not profile else to_srgb(rgb, profile)
    return Photo(upright(rgb, orientation), hashlib.sha256(content).hexdigest(), metadata)


@contextmanager
def _opened(content: bytes, limits: Limits | None) -> Iterator[Image.Image]:
    limits = limits or Limits()
    if not content:
        raise DamagedPhotoError("The file is empty. Send the photo again.")
    limits.check_bytes(len(content))
    name = format_of(content)
    try:
        if re.match(RAW_SIGNATURE, content, re.DOTALL) or (name == "TIFF" and tiff.is_raw(content)):
            raise UnsupportedFormatError("The file is a camera's RAW data. Export it as a JPEG or TIFF at full size.")
        if name is None:
            raise UnsupportedFormatError("The file is not a JPEG, PNG, WebP, TIFF, BMP, HEIC or AVIF photo.")
        image = Image.open(io.BytesIO(content), formats=[name])
        if name in ANIMATED and (frames := getattr(image, "n_frames", 1)) > 1:
            raise UnsupportedFormatError(f"The {name} file has {frames} frames. Save each as a photo of its own.")
        if isinstance(image, TiffImageFile):
            image.seek(tiff.main_page(content))
        limits.check_size(*image.size)
        yield image
        image.close()
    except WallscanError:
        raise
    except Exception as error:  # on bad data the decoders raise nearly every built-in type
        cause = "its header cannot be read" if isinstance(error, UnidentifiedImageError) else str(error).strip()
        raise DamagedPhotoError(f"The {name} file is cut off or damaged ({cause}). Send the original again.") from error


def _cicp(content: bytes, image: Image.Image) -> Cicp | None:
    if nclx := image.info.get("nclx_profile"):
        return Cicp(nclx["color_primaries"], nclx["transfer_characteristics"])
    return find_cicp(content, image.format)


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


def upright(rgb: Array, orientation: int) -> Array:
    """Turn a picture as this EXIF orientation says, in place where that is possible."""
    transpose, flip = UPRIGHT.get(orientation, (False, None))
    if transpose:
        rgb = cv2.transpose(rgb)
    return rgb if flip is None else cv2.flip(rgb, flip, dst=rgb)


PhotoSource: TypeAlias = Photo | bytes | str | PathLike[str]


def open_photo(source: PhotoSource) -> Photo:
    if isinstance(source, Photo):
        return source
    return decode_photo(source if isinstance(source, bytes) else Limits().read(Path(source)))
