"""Does a photo keep its defects when it is turned, darkened, saved again or enlarged?

python -m benchmarks.steadiness CORPUS [--every 5]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from wallscan.registry import Registry
from wallscan.training.datasets.readers.index import read_index
from wallscan.vocabulary import TASK_DEFECTS

HALF_A_STOP = 2 ** (-0.5 / 2.2)  # in sRGB levels
ENLARGED_PIXELS, ENLARGE_EVERY = 12e6, 5


def saved_again(rgb):
    return cv2.imdecode(cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_COLOR_RGB)


def enlarged(rgb):
    scale = (ENLARGED_PIXELS / rgb[..., 0].size) ** 0.5
    return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


CHANGES = {
    "turned": lambda rgb: cv2.rotate(rgb, cv2.ROTATE_90_CLOCKWISE),
    "mirrored": lambda rgb: cv2.flip(rgb, 1),
    "half a stop darker": lambda rgb: cv2.convertScaleAbs(rgb, alpha=HALF_A_STOP),
    "JPEG quality 70": saved_again,
    "enlarged to 12 megapixels": enlarged,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=5, help="take every n-th validation photo")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    detector = Registry.load(threads=arguments.threads).find("wallnet").detector

    def probabilities(rgb):
        return np.array([seen.probability for seen in detector.detect(rgb, TASK_DEFECTS).defects.values()])

    pairs = defaultdict(list)
    for index, sample in enumerate(read_index(arguments.corpus).val[:: arguments.every]):
        rgb = sample.rgb()
        before = probabilities(rgb)
        for name, change in CHANGES.items():
            if change is not enlarged or index % ENLARGE_EVERY == 0:
                pairs[name].append((before, probabilities(change(rgb))))
    print(f"{'change':28}photos  same defects  none lost  drift of absent defects' probability")
    for name, answers in pairs.items():
        before, after = np.swapaxes(answers, 0, 1)
        same, kept = (fmean(each.all(1)) for each in ((before > 0.5) == (after > 0.5), (before > 0.5) <= (after > 0.5)))
        print(f"{name:28}{len(answers):6}{same:14.3f}{kept:11.3f}  {(after - before)[before <= 0.5].mean():+.3f}")


if __name__ == "__main__":
    main()
