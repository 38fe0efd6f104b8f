"""Find the one full-size picture in a TIFF, which may also hold thumbnails, further pages or a camera's RAW data."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import cv2
import numpy as np
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from wallscan.errors import UnsupportedFormatError

COPY_OR_MASK = 0b101  # bits of NewSubfileType (TIFF 6.0, section 8)
RAW_PHOTOMETRICS = (32803, 34892)  # a colour filter array, and linear raw
SIZE_TAGS = (b"\0\1", b"\1\0", b"\1\1")  # ImageWidth in either byte order, and ImageLength
MAX_PICTURES = 32  # a pyramid of the largest photo has about ten
PREVIEW_PX, PREVIEW_LEVELS = 32, 16  # at this size, a reduced copy differs from its original by no more than this


def is_raw(content: bytes) -> bool:
    """DNG, NEF, ARW, PEF and CR2 are TIFFs whose first picture, if they have one, is a preview."""
    tags: Mapping[int, Any] = next(_directories(content), {})
    is_preview = tags.get(Base.NewSubfileType, 0) & COPY_OR_MASK and Base.SubIFDs in tags
    is_sensor_data = Base.DNGVersion in tags or tags.get(Base.PhotometricInterpretation) in RAW_PHOTOMETRICS
    return bool(is_preview or is_sensor_data or content[8:11] == b"CR\2")


def main_page(content: bytes) -> int:
    """The number of the largest picture, from the headers alone."""
    return _pages(content)[0]


def check_copies(content: bytes, image: TiffImageFile) -> None:
    """Not every writer marks a thumbnail as one, so refuse the file unless each small page shows the main one."""
    page, others = _pages(content)
    previews = []
    for number in [*others, page] if others else []:
        image.seek(number)
        grey = np.asarray(image) // 257 if image.mode.startswith("I;16") else np.asarray(image.convert("L"))
        previews.append(cv2.resize(grey.astype(np.uint8), (PREVIEW_PX, PREVIEW_PX), interpolation=cv2.INTER_AREA))
    if differing := sum(cv2.absdiff(preview, previews[-1]).max() > PREVIEW_LEVELS for preview in previews):
        raise _several_pages(str(differing + 1))


def _pages(content: bytes) -> tuple[int, list[int]]:
    """The largest picture, and those that are small enough to be copies of it but do not say so."""
    pixels, unmarked = {}, []
    for number, tags in enumerate(_directories(content)):
        if number == MAX_PICTURES:
            raise _several_pages(f"more than {MAX_PICTURES}")
        pixels[number] = tags.get(Base.ImageWidth, 0) * tags.get(Base.ImageLength, 0)
        if not tags.get(Base.NewSubfileType, 0) & COPY_OR_MASK:
            unmarked.append(number)
    largest = max(pixels, key=pixels.__getitem__)
    others = [number for number in unmarked if number != largest]
    if 2 * sum(pixels[number] for number in others) > pixels[largest]:
        raise _several_pages(str(len(others) + 1))
    return largest, others


def _directories(content: bytes) -> Iterator[ImageFileDirectory_v2]:
    """Each picture's tags, also where Pillow could not open it, as with a mask or sensor data."""
    header, file, seen = content[: 16 if b"+" in content[2:4] else 8], io.BytesIO(content), {0}
    at = ImageFileDirectory_v2(header).next
    while at not in seen:
        seen.add(file.seek(at))
        tags = ImageFileDirectory_v2(header)
        tags.load(file)
        _check_one_size(content[at : file.tell()], is_big=len(header) == 16)
        at = tags.next
        yield tags


def _check_one_size(directory: bytes, is_big: bool) -> None:
    """Of two widths or heights Pillow takes the last and OpenCV the first, which would slip past the limits."""
    first, step = (8, 20) if is_big else (2, 12)
    tags = Counter(directory[at : at + 2] for at in range(first, len(directory) - step, step))
    if any(tags[tag] > 1 for tag in SIZE_TAGS):
        raise ValueError("it states its size twice")


def _several_pages(count: str) -> UnsupportedFormatError:
    return UnsupportedFormatError(f"The TIFF file has {count} pages. Save each page as a photo of its own.")
