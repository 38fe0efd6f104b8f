"""Decode a JPEG only if all of it is there. OpenCV and Pillow paint the missing part grey and say nothing."""

import io
import re
from collections.abc import Iterator

import numpy as np
import simplejpeg
from PIL import Image

from wallscan.arrays import RgbImage

END = b"\xff\xd9"
MARKER = re.compile(rb"\xff([\xc0-\xcf\xd9-\xfe])")  # not a stuffed byte, padding or a restart
START_OF_SCAN, END_OF_IMAGE = b"\xda", b"\xd9"
FILLER = 128  # what libjpeg paints where the data has run out
# Slips of camera firmware that libjpeg warns of, although every pixel is there.
QUIRKS = re.compile("extraneous bytes|Invalid SOS parameters|unknown JFIF revision|Unknown Adobe color")
MAX_SCANS = 100  # encoders write about ten; each costs a pass over the photo, however few bytes it has


def decode_jpeg(content: bytes, progressive: bool) -> RgbImage:
    """OpenCV's pixels, or a ``ValueError``. A file may lack its end marker, or have anything after it."""
    if progressive:
        _check_scans(content)
    closed = content if content.endswith(END) else content + END
    try:
        rgb: RgbImage = simplejpeg.decode_jpeg(closed, strict=True)
    except ValueError as error:
        # Strict decoding stops at the first warning, and reads only the usual chroma layouts.
        if not QUIRKS.search(str(error)) and "subsampling" not in str(error):
            raise
        rgb = np.array(Image.open(io.BytesIO(closed), formats=["JPEG"]).convert("RGB"))
        if (rgb[-1, -8:] == FILLER).all():
            raise ValueError("its data ends early") from error
    return rgb


def _check_scans(content: bytes) -> None:
    """A progressive file that is cut between two scans draws no warning, but has lost the fine detail."""
    unfinished = set()
    for count, header in enumerate(_scan_headers(content)):
        if count == MAX_SCANS:
            raise ValueError(f"it has more than {MAX_SCANS} scans")
        components, (first, last, precision) = header[1:-3:2], header[-3:]  # ITU-T T.81, B.2.3
        if first == 0 and precision >> 4 == 0:
            unfinished |= {(component, coefficient) for component in components for coefficient in range(64)}
        if precision & 15 == 0:
            unfinished -= {
                (component, coefficient) for component in components for coefficient in range(first, last + 1)
            }
    if unfinished:
        raise ValueError("its last scans are missing")


def _scan_headers(content: bytes) -> Iterator[bytes]:
    at = 2
    while (marker := MARKER.search(content, at)) and marker[1] != END_OF_IMAGE:
        start = marker.end()
        at = start + int.from_bytes(content[start : start + 2])
        if marker[1] == START_OF_SCAN:
            yield content[start + 2 : at]
