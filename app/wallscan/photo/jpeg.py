"""Decode a JPEG only if all of it is there. OpenCV and Pillow paint the missing part grey and say nothing."""

import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, product

import numpy as np
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from wallscan.arrays import RgbImage

END = b"\xff\xd9"
MARKER = re.compile(rb"\xff([\x01-\xcf\xd8-\xfe])")  # not a stuffed byte, padding or a restart
START_OF_SCAN, END_OF_IMAGE = b"\xda", b"\xd9"
FILLER = 128  # what libjpeg paints where the data has run out
# Slips of camera firmware that libjpeg warns of, although every pixel is there.
QUIRKS = re.compile("extraneous bytes|Invalid SOS parameters|unknown JFIF revision|Unknown Adobe color")
MAX_SCANS = 100  # encoders write about ten; each costs a pass over the photo, however few bytes it has


def decode_jpeg(content: bytes, image: JpegImageFile) -> RgbImage:
    """OpenCV's pixels, or a ``ValueError``. A file may lack its end marker, or have anything after it."""
    progressive = "progressive" in image.info
    if not progressive:
        with suppress(ValueError):  # most files are in order, and finding their end would add a tenth to the time
            rgb: RgbImage = simplejpeg.decode_jpeg(content, strict=True)
            return rgb
    closed = _picture(content, [component[0] for component in image.layer], progressive)
    try:
        rgb = simplejpeg.decode_jpeg(closed, strict=True)
    except ValueError as error:
        # Strict decoding stops at the first warning, and reads only the usual chroma layouts.
        if not QUIRKS.search(str(error)) and "subsampling" not in str(error):
            raise
        rgb = np.array(Image.open(io.BytesIO(closed), formats=["JPEG"]).convert("RGB"))
        if (rgb[-1, -8:] == FILLER).all():
            raise ValueError("its data ends early") from error
    return rgb


def _picture(content: bytes, components: Collection[int], progressive: bool) -> bytes:
    """The file up to the end of the scan that completes every component. Phones append data of their own.

    A file that is cut between two scans draws no warning from libjpeg, but has lost its colour or its fine detail.
    """
    unfinished = set(product(components, range(64)))
    for header, end in islice(_scans(content), MAX_SCANS):
        first, last, precision = header[-3:] if progressive else (0, 63, 0)  # ITU-T T.81, B.2.3
        if precision & 15 == 0:
            unfinished -= set(product(header[1:-3:2], range(first, last + 1)))
        if not unfinished:
            # Zeros fill a download that broke off, and would decode as stripes.
            return (content[:end] if end else content.rstrip(b"\0") + b"\0") + END
    raise ValueError(f"its last scans are missing, or it has more than {MAX_SCANS}")


def _scans(content: bytes) -> Iterator[tuple[bytes, int | None]]:
    """Each scan's header, and where its data ends if a marker follows."""
    marker = MARKER.search(content, 2)
    while marker and marker[1] != END_OF_IMAGE:
        kind, start = marker[1], marker.end()
        at = start + int.from_bytes(content[start : start + 2])
        marker = MARKER.search(content, at)
        if kind == START_OF_SCAN:
            yield content[start + 2 : at], marker.start() if marker else None
