"""The photo of a sample: a file of its own, or the copy that LabelMe keeps inside its JSON."""

import base64
import io
import json
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from wallscan.photo.metadata import read_orientation

UPRIGHT, QUARTER_TURNS = 1, (5, 6, 7, 8)  # EXIF orientations


class Header(NamedTuple):
    size: tuple[int, int]  # width and height, upright
    orientation: int


def photo_bytes(path: Path) -> bytes:
    content = path.read_bytes()
    return base64.b64decode(json.loads(content)["imageData"]) if path.suffix.lower() == ".json" else content


def read_header(path: Path) -> Header:
    """A damaged photo passes as a square one here, and is named when it is decoded."""
    try:
        with Image.open(io.BytesIO(photo_bytes(path))) as image:
            orientation = read_orientation(image)
            is_sideways = orientation in QUARTER_TURNS and image.format != "TIFF"  # Pillow turns a TIFF's size itself
            return Header(image.size[::-1] if is_sideways else image.size, orientation)
    except (OSError, ValueError):
        return Header((1, 1), UPRIGHT)
