"""Share a memory ceiling between the program, the uploads and the photos being judged."""

from bisect import bisect_right
from dataclasses import dataclass

from wallscan.errors import BadSettingError
from wallscan.limits import MIB, Limits

# Upper bounds over all models and formats, from `python -m benchmarks.memory`.
PROGRAM_BYTES = 350 * MIB
BYTES_PER_PIXEL = 12
VIEW_BYTES_PER_PIXEL, VIEW_PIXELS = 40, 12_000_000  # the models work on a view of bounded size
UPLOAD_SHARE = 1 / 16  # of the ceiling; as much again is kept for copies and answers on their way out
MIN_CEILING_MIB = 512


def working_bytes(pixels: int) -> int:
    """The most memory that judging one photo takes."""
    return BYTES_PER_PIXEL * pixels + VIEW_BYTES_PER_PIXEL * min(pixels, VIEW_PIXELS)


@dataclass(frozen=True)
class MemoryPlan:
    upload_bytes: int
    work_bytes: int

    @classmethod
    def within(cls, ceiling_mib: int) -> "MemoryPlan":
        if ceiling_mib < MIN_CEILING_MIB:
            raise BadSettingError(f"wallscan needs {MIN_CEILING_MIB} MiB of memory and has {ceiling_mib}.")
        uploads = int(ceiling_mib * MIB * UPLOAD_SHARE)
        return cls(uploads, ceiling_mib * MIB - PROGRAM_BYTES - 2 * uploads)

    def tighten(self, limits: Limits) -> Limits:
        """Lower the limits to the largest photo that fits when it is alone."""
        pixels = bisect_right(range(1, limits.max_pixels + 1), self.work_bytes, key=working_bytes)
        return Limits(min(limits.max_bytes, self.upload_bytes), pixels)
