"""The sizes of photo that wallscan accepts."""

from dataclasses import dataclass
from pathlib import Path

from wallscan.errors import PhotoTooLargeError, PhotoTooSmallError

MIB = 2**20
MIN_SIDE_PX = 64  # the smallest labelled photos that the models were checked on have about 90
MAX_SIDE_PX = 65_500  # the most that a JPEG, and so an overlay, can hold


@dataclass(frozen=True)
class Limits:
    """Both sit above the photo of a 200-megapixel phone."""

    max_bytes: int = 256 * MIB
    max_pixels: int = 210_000_000

    def check_bytes(self, count: int) -> None:
        if count > self.max_bytes:
            raise PhotoTooLargeError(
                f"The file is larger than the limit of {self.max_bytes:,} bytes. "
                "Save the photo as a JPEG or raise WALLSCAN_MAX_BYTES."
            )

    def read(self, path: Path) -> bytes:
        """A file's content, unless it is too large."""
        self.check_bytes(path.stat().st_size)
        return path.read_bytes()

    def check_size(self, width: int, height: int) -> None:
        if width * height > self.max_pixels:
            raise PhotoTooLargeError(
                f"The photo has {width * height / 1e6:.4g} megapixels; the limit is {self.max_pixels / 1e6:.4g}. "
                "Resize it, or raise WALLSCAN_MAX_PIXELS and the service's memory."
            )
        if max(width, height) > MAX_SIDE_PX:
            raise PhotoTooLargeError(f"The photo is {width}x{height} pixels; no side may pass {MAX_SIDE_PX}. Crop it.")
        if min(width, height) < MIN_SIDE_PX:
            raise PhotoTooSmallError(
                f"The photo is {width}x{height} pixels, too small to judge: each side needs {MIN_SIDE_PX}. "
                "Send the original, not a thumbnail."
            )
