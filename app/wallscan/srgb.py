"""Convert pixels from an embedded colour profile to sRGB, the space that the models were trained in."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageCms

from wallscan.arrays import Array, RgbImage

BAND_PX = 1 << 18  # small enough to stay in the processor's cache
# Every mix of six levels: enough to tell one colour space from another.
PROBE = (np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * 51).astype(np.uint8, order="C")


def bands(pixels: Array) -> Iterator[slice]:
    """Runs of rows that cover an image."""
    height, step = len(pixels), max(1, BAND_PX // pixels.shape[1])
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def to_srgb(rgb: RgbImage, profile: bytes | None) -> RgbImage:
    """Convert in place. With no profile, or one that is sRGB under any name, the pixels stay as they are."""
    transform = _transform(profile, "RGB")
    if transform is None or np.abs(_apply(transform, PROBE).astype(int) - PROBE).max() <= 1:
        return rgb
    for rows in bands(rgb):
        rgb[rows] = _apply(transform, rgb[rows])
    return rgb


def ink_to_srgb(cmyk: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, "CMYK")
    return transform.apply(cmyk) if transform else cmyk.convert("RGB")


def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is missing, broken or for other channels; viewers ignore those too."""
    if not isinstance(profile, bytes):
        return None
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")  # type: ignore[arg-type]
    except ImageCms.PyCMSError:
        return None


def _apply(transform: ImageCms.ImageCmsTransform, rgb: RgbImage) -> RgbImage:
    return np.asarray(transform.apply(Image.fromarray(rgb)))
