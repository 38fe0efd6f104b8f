"""How long the papers' plain references would take on a whole photo, extrapolated from a sample of it."""

import argparse
import time

import cv2
import numpy as np

from tests.reference import colour, steerable, texture

SAMPLE_PIXELS = 4000
TRAINING_PIXELS = 2000


def reference_seconds(rgb):
    """Processor seconds by model name, for windows that tile the photo once at full size."""
    random = np.random.default_rng(0)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)

    def tiled(features, side, count):
        corners = random.integers(0, np.array(grey.shape) - side + 1, (count, 2))
        patches = [grey[top : top + side, left : left + side] for top, left in corners]
        return _seconds(lambda: [features(patch) for patch in patches]) * grey.size / (count * side**2)

    seconds = dict.fromkeys(("steerable-lssvm", "steerable-svm"), tiled(steerable.features, 200, 3))
    seconds["gabor-ensemble"] = tiled(texture.features, 20, 8)

    # The brighter half stands for deposit, with one label in five wrong, as the classes overlap in real photos.
    pixels, sample = (
        random.choice(rgb.reshape(-1, 3), count).astype(float) for count in (TRAINING_PIXELS, SAMPLE_PIXELS)
    )
    pixels += random.normal(0, 1, pixels.shape)
    deposit = (pixels.sum(1) > np.median(pixels.sum(1))) ^ (random.random(len(pixels)) < 0.2)
    for name, fit in colour.CLASSIFIERS.items():
        seconds[name] = _seconds(fit(pixels, deposit), sample) * grey.size / len(sample)
    return seconds


def _seconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo")
    for name, seconds in reference_seconds(cv2.imread(parser.parse_args().photo, cv2.IMREAD_COLOR_RGB)).items():
        print(f"{name:20} {seconds:8.1f} s")
