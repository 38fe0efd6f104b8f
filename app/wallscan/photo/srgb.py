"""Convert pixels from an embedded colour profile to sRGB, the space that the models were trained in."""

import io
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image, ImageCms

from wallscan.arrays import Array, RgbImage

Conversion = Callable[[RgbImage], RgbImage]

BAND_PX = 1 << 16  # small enough to stay in the processor's cache
# Every mix of six levels: enough to tell one colour space from another.
PROBE = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8, order="C")
GREYS = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))

_level = np.arange(256) / 255
LIGHT_OF_LEVEL = 65535 * np.where(_level <= 0.04045, _level / 12.92, ((_level + 0.055) / 1.055) ** 2.4)  # IEC 61966-2-1
LEVEL_OF_LIGHT = np.interp(np.arange(65536), LIGHT_OF_LEVEL, np.arange(256)).round().astype(np.uint8)


def bands(pixels: Array) -> Iterator[slice]:
    """Runs of rows that cover an image."""
    height, step = len(pixels), max(1, BAND_PX // pixels.shape[1])
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def to_srgb(rgb: RgbImage, profile: bytes | None) -> RgbImage:
    """Convert in place. With no profile, or one that is sRGB under any name, the pixels stay as they are."""
    transform = _transform(profile, "RGB")
    if transform is None:
        return rgb
    convert: Conversion = partial(_by_littlecms, transform)
    expected = convert(PROBE)
    if cv2.absdiff(expected, PROBE).max() <= 1:
        return rgb
    source = ImageCms.getOpenProfile(io.BytesIO(profile or b""))
    if source.profile.is_matrix_shaper:
        matrix = np.linalg.solve(_primaries_xyz(SRGB), _primaries_xyz(source))
        quick = matrix_conversion(LIGHT_OF_LEVEL[convert(GREYS)[0, :, 1]], matrix)
        if cv2.absdiff(expected, quick(PROBE)).mean() < 0.5:
            convert = quick
    for rows in bands(rgb):
        rgb[rows] = convert(rgb[rows])
    return rgb


def matrix_conversion(light_of_level: Array, matrix: Array) -> Conversion:
    """A tone curve and a matrix are all that a camera's profile holds, and OpenCV applies them six times faster."""
    light = light_of_level.round().astype(np.uint16)
    return lambda rgb: cv2.LUT(cv2.transform(cv2.LUT(rgb, light), matrix), LEVEL_OF_LIGHT)


def ink_to_srgb(profile: bytes | None) -> Callable[[Image.Image], Image.Image]:
    """The conversion for CMYK images with this profile."""
    transform = _transform(profile, "CMYK")
    return transform.apply if transform else lambda cmyk: cmyk.convert("RGB")


def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is missing, broken or for other channels; viewers ignore those too."""
    if not isinstance(profile, bytes):
        return None
    try:
        return ImageCms.buildTransform(ImageCms.getOpenProfile(io.BytesIO(profile)), SRGB, mode, "RGB")
    except ImageCms.PyCMSError:
        return None


def _by_littlecms(transform: ImageCms.ImageCmsTransform, rgb: RgbImage) -> RgbImage:
    return np.asarray(transform.apply(Image.fromarray(rgb)))


def _primaries_xyz(profile: ImageCms.ImageCmsProfile) -> Array:
    colorants = (profile.profile.red_colorant, profile.profile.green_colorant, profile.profile.blue_colorant)
    return np.array([colorant[0] if colorant else (0, 0, 0) for colorant in colorants]).T
