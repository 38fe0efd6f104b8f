"""Hoang 2018, eq. 1-6, one patch and one orientation at a time."""

import numpy as np
from scipy import ndimage


def response(grey, r=2.0):
    image = ndimage.median_filter(grey, size=5, mode="nearest").astype(float)
    image -= image.mean()  # the exact kernels sum to zero; the cut-off ones only nearly
    y, x = np.mgrid[-int(4 * r) : int(4 * r) + 1, -int(4 * r) : int(4 * r) + 1]
    bell = np.exp(-(x**2 + y**2) / (2 * r**2)) / (np.sqrt(2 * np.pi) * r**5)
    gxx, gyy, gxy = (x**2 - r**2) * bell, (y**2 - r**2) * bell, x * y * bell
    responses = []
    for theta in np.radians(np.arange(0, 360, 30)):
        steered = gxx * np.cos(theta) ** 2 + 2 * gxy * np.cos(theta) * np.sin(theta) + gyy * np.sin(theta) ** 2
        responses.append(ndimage.convolve(image, steered, mode="reflect"))
    return np.max(responses, axis=0)


def projections(patch):
    def averaged(lines):
        width = len(lines) // 10
        return [np.concatenate(lines[start : start + width]).mean() for start in range(0, len(lines), width)]

    def diagonals(image):
        # Each of the 399 twice, so that the ten bands can share the middle one.
        lines = [np.diagonal(image, offset) for offset in range(199, -200, -1) for _ in range(2)]
        return averaged([np.empty(0), *lines, np.empty(0)])

    return np.concatenate([averaged(patch), averaged(patch.T), diagonals(patch[:, ::-1]), diagonals(patch)])


def features(patch):
    logs = np.log(projections(np.maximum(response(patch), 0) ** 2) + 0.01)
    return logs - 0.85 * logs.mean()
