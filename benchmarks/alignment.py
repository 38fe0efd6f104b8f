"""How often retaken photos align, how exactly, how often other walls do, and how long it takes.

python -m benchmarks.alignment PHOTO...

Each photo is the wall for two shots. The second is moved, 0.64 to 1.57 times as close, 5 to 25 degrees off square,
blurred, lit otherwise and compressed harder. "Another wall" is the next photo's second shot.
"""

import sys
import time

import cv2
import numpy as np
from wallscan.align import Alignment, Features, align
from wallscan.align.homography import misfits, shared_outline
from wallscan.measure.plane import project

from tests.shots import pose, shoot

SHOT_SHARE = 0.75  # of the photo's sides


def two_shots(wall, rng):
    sides = np.array(wall.shape[1::-1])
    size = tuple((SHOT_SHARE * sides).astype(int).tolist())
    first = pose(size, sides * (0.42, 0.45))
    zoom, turns = np.exp(rng.uniform(-0.45, 0.45)), rng.uniform((5, 0, -12), (25, 360, 12))
    second = pose(size, sides * rng.uniform(0.45, 0.62, 2), zoom, *turns)
    faults = {"blur_px": rng.uniform(0.3, 1.6), "light": 1, "noise": 2.5, "quality": int(rng.uniform(55, 92))}
    return shoot(wall, first, size, rng), shoot(wall, second, size, rng, **faults), second @ np.linalg.inv(first)


def main():
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    errors_px, seconds, false, earlier = [], [], 0, None
    for path in sys.argv[1:]:
        *shots, truth = two_shots(cv2.imread(path, cv2.IMREAD_COLOR_RGB), rng)
        start = time.process_time()
        first, second = map(Features.of_photo, shots)
        found = align(first, second)
        seconds.append(time.process_time() - start)
        if isinstance(found, Alignment):
            corners = shared_outline(first.size, second.size, truth)
            errors_px.append(misfits(found.homography, corners, project(truth, corners)).mean())
        else:
            print(f"{path}: {found.reason}")
        if earlier and isinstance(align(earlier, second), Alignment):
            print(f"{path}: aligned with the photo before it")
            false += 1
        earlier = first
    print(f"Aligned: {len(errors_px)} of {len(seconds)}. With another wall: {false} of {len(seconds) - 1}.")
    print("Error at the overlap's corners: median {:.2f}, worst {:.1f} px.".format(*np.quantile(errors_px, (0.5, 1))))
    print(f"Processor time for a pair, features included: median {np.median(seconds):.3f} s.")


if __name__ == "__main__":
    main()
