"""File names as text that people can read and tell apart."""

import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath


def printable(name: str) -> str:
    """A file name with control characters and undecodable bytes spelt out."""
    text = os.fsencode(name).decode(errors="backslashreplace")
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: f"\\x{ord(control[0]):02x}", text)


def folded(text: str) -> str:
    """Equal for names that differ only in letter case, spacing or the way that accents are encoded."""
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


class UniqueNames:
    """Phones call many photos ``image.jpg``. The second becomes ``image (2).jpg``."""

    def __init__(self, key: Callable[[str], str] = str) -> None:
        self._key, self._last_number = key, dict[str, int]()

    def claim(self, wanted: str) -> str:
        name, suffix = wanted, PurePosixPath(wanted).suffix
        while self._key(name) in self._last_number:
            self._last_number[self._key(wanted)] += 1
            name = f"{wanted.removesuffix(suffix)} ({self._last_number[self._key(wanted)]}){suffix}"
        self._last_number[self._key(name)] = 1
        return name
