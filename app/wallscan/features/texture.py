"""The bughole paper's 108 variables: 64 Gabor features, then 44 run-length features."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from wallscan.arrays import Array
from wallscan.features import gabor, run_length

GABOR = list(product(gabor.ANGLES_DEG, gabor.FREQUENCIES, gabor.STATISTICS))
RUNS = list(product(run_length.ANGLES_DEG, run_length.STATISTICS))
NAMES = [
    *(f"Gabor {statistic}, {angle} deg, {frequency:.2f} per px" for angle, frequency, statistic in GABOR),
    *(f"run length {statistic}, {angle} deg" for angle, statistic in RUNS),
]
PATCHES_PER_BATCH = 256  # a batch's responses fit the processor's cache


def texture_features(patches: Array, variables: Sequence[int] = range(len(NAMES))) -> Array:
    """The wanted variables of ``(patches, 20, 20)`` bytes. No other is computed."""
    features = np.empty((len(patches), len(variables)), np.float32)
    for start in range(0, len(patches), PATCHES_PER_BATCH):
        batch = slice(start, start + PATCHES_PER_BATCH)
        features[batch] = _features(patches[batch], variables)
    return features


def _features(patches: Array, variables: Sequence[int]) -> Array:
    planes = np.ascontiguousarray(patches.transpose(1, 2, 0), np.float32)
    filters = {GABOR[variable][:2] for variable in variables if variable < len(GABOR)}
    angles = {RUNS[variable - len(GABOR)][0] for variable in variables if variable >= len(GABOR)}
    columns = {}
    for angle, frequency in filters:
        response = gabor.gabor_response(planes, angle, frequency)
        for variable in variables:
            if variable < len(GABOR) and GABOR[variable][:2] == (angle, frequency):
                columns[variable] = gabor.response_statistic(response, GABOR[variable][2])
    for angle in angles:
        first = len(GABOR) + RUNS.index((angle, run_length.STATISTICS[0]))
        columns |= dict(enumerate(run_length.run_length_statistics(patches, angle).T, first))
    return np.column_stack([columns[variable] for variable in variables])
