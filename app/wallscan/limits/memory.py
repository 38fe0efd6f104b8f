"""Share a memory ceiling between the program, the uploads and the photos being judged."""

from bisect import bisect_right
from dataclasses import dataclass

from wallscan.errors import BadSettingError
from wallscan.limits.sizes import MIB, Limits

# Upper bounds over all models and formats, from `python -m benchmarks.memory`.
PROGRAM_BYTES = 400 * MIB
DECODING_BYTES_PER_PIXEL = 17
JUDGING_BYTES_PER_PIXEL = 9
VIEW_BYTES_PER_PIXEL, VIEW_PIXELS = 60, 6_000_000  # the models work on a view of bounded size
UPLOAD_SHARE, ANSWER_SHARE = 1 / 16, 1 / 32  # of the ceiling
MIN_CEILING_MIB = 768


def working_bytes(pixels: int) -> int:
    """The most memory that judging one photo takes."""
    judging = JUDGING_BYTES_PER_PIXEL * pixels + VIEW_BYTES_PER_PIXEL * min(pixels, VIEW_PIXELS)
    return max(DECODING_BYTES_PER_PIXEL * pixels, judging)


@dataclass(frozen=True)
class MemoryPlan:
    upload_bytes: int
    work_bytes: int

    @classmethod
    def within(cls, ceiling_mib: int) -> "MemoryPlan":
        if ceiling_mib < MIN_CEILING_MIB:
            raise BadSettingError(f"wallscan needs {MIN_CEILING_MIB} MiB of memory and has {ceiling_mib}.")
        ceiling = ceiling_mib * MIB
        return cls(int(ceiling * UPLOAD_SHARE), int(ceiling * (1 - UPLOAD_SHARE - ANSWER_SHARE)) - PROGRAM_BYTES)

    def tighten(self, limits: Limits) -> Limits:
        """Lower the limits to the largest photo that fits when it is alone."""
        pixels = bisect_right(range(1, limits.max_pixels + 1), self.work_bytes, key=working_bytes)
        return Limits(min(limits.max_bytes, self.upload_bytes), pixels)
