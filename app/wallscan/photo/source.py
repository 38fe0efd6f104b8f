"""A photo as a Python caller may give it."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from wallscan.limits.sizes import Limits
from wallscan.photo.decode import Photo, decode_photo

PhotoSource: TypeAlias = Photo | bytes | str | PathLike[str]


def open_photo(source: PhotoSource) -> Photo:
    if isinstance(source, Photo):
        return source
    return decode_photo(source if isinstance(source, bytes) else Limits().read(Path(source)))
