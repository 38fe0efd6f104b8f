"""The bughole paper's section 2.1, one patch at a time."""

from itertools import groupby

import numpy as np
from scipy import ndimage, stats
from skimage.filters import gabor_kernel

ANGLES_DEG = (0, 45, 90, 135)


def gabor_features(patch):
    features = []
    for angle in ANGLES_DEG:
        for cycles in (1, 2, 4, 8):
            frequency = np.sqrt(2) * cycles / len(patch)
            sigma = 0.3 / frequency
            reach = int(np.ceil(3 * sigma))
            kernel = gabor_kernel(frequency, np.radians(angle), sigma_x=sigma, sigma_y=sigma, n_stds=6).real
            cut = len(kernel) // 2 - reach
            kernel = kernel[cut:-cut, cut:-cut]
            response = ndimage.convolve(patch.astype(float), kernel, mode="reflect")
            _, histogram = np.unique(np.rint(response), return_counts=True)
            features += [
                response.mean(),
                response.std(),
                stats.skew(response, axis=None),
                stats.entropy(histogram, base=2),
            ]
    return np.array(features)


def run_length_features(patch):
    levels = patch // 8 + 1
    offsets = range(1 - len(patch), len(patch))
    lines = {
        0: levels,
        45: [np.diagonal(levels, offset) for offset in offsets],
        90: levels.T,
        135: [np.diagonal(levels[:, ::-1], offset) for offset in offsets],
    }
    features = []
    for angle in ANGLES_DEG:
        p = np.zeros((32, len(patch)))
        for line in lines[angle]:
            for level, run in groupby(line):
                p[level - 1, len(list(run)) - 1] += 1
        i, j = np.indices(p.shape) + 1
        runs = p.sum()
        features += [
            (p / j**2).sum() / runs,
            (p * j**2).sum() / runs,
            (p.sum(axis=1) ** 2).sum() / runs,
            (p.sum(axis=0) ** 2).sum() / runs,
            runs / patch.size,
            (p / i**2).sum() / runs,
            (p * i**2).sum() / runs,
            (p / (i**2 * j**2)).sum() / runs,
            (p * i**2 / j**2).sum() / runs,
            (p * j**2 / i**2).sum() / runs,
            (p * i**2 * j**2).sum() / runs,
        ]
    return np.array(features)


def features(patch):
    return np.concatenate([gabor_features(patch), run_length_features(patch)])
