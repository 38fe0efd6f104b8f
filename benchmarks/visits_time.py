"""A comparison's time against that of inspecting each of its photos, from their JPEG files.

python -m benchmarks.visits_time PHOTO...
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from wallscan.inspector import Inspector
from wallscan.photo import decode_photo

from tests.shots import pose, shoot
from tests.walls import encode

REPEATS = 3


def seconds(job: Callable[[], object]) -> np.ndarray:
    """On the clock and on the processor."""
    start = np.array([time.perf_counter(), time.process_time()])
    job()
    return np.array([time.perf_counter(), time.process_time()]) - start


def main() -> None:
    inspector = Inspector()
    for path in map(Path, sys.argv[1:]):
        before = path.read_bytes()
        rgb = decode_photo(before).rgb
        size = rgb.shape[1::-1]
        view = pose(size, np.divide(size, 2), zoom=1.15, tilt_deg=12, roll_deg=3)
        after = encode(
            shoot(rgb, view, size, np.random.default_rng(0), light=0.5), ".jpg", cv2.IMWRITE_JPEG_QUALITY, 90
        )
        jobs = (
            partial(inspector.inspect, before),
            partial(inspector.inspect, after),
            partial(inspector.compare, before, after),
        )
        first, second, pair = np.min([[seconds(job) for job in jobs] for _ in range(REPEATS)], axis=0)
        ratios = pair / ((first + second) / 2)
        print(f"{path.name}: {pair[0]:.2f} s, {ratios[0]:.2f} inspections; {ratios[1]:.2f} in processor time")


if __name__ == "__main__":
    main()
