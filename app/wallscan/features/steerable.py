"""The steerable filter of Hoang 2018, eq. 1-4."""

import math

import cv2
import numpy as np

from wallscan.arrays import ByteImage, FloatImage

MEDIAN_SIDE = 5  # section 3
RADII_PER_KERNEL = 4


def steerable_response(grey: ByteImage, r: float = 2.0) -> FloatImage:
    """The strongest response over every 30 degrees, after the median filter.

    It is signed: positive along a dark line and on the dark side of an edge. ``r`` is the Gaussian's
    deviation in pixels. The image is mirrored at its border.
    """
    image = cv2.medianBlur(grey, MEDIAN_SIDE)
    reach = math.ceil(RADII_PER_KERNEL * r)
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-(x**2) / (2 * r**2))
    second = (x**2 - r**2) * bell
    second -= bell * second.sum() / bell.sum()  # the cut-off tails would let brightness through
    scale = 1 / (math.sqrt(2 * math.pi) * r**5)
    xx, yy, xy = (
        cv2.sepFilter2D(image, cv2.CV_32F, scale * across, down, borderType=cv2.BORDER_REFLECT)
        for across, down in ((second, bell), (bell, second), (x * bell, x * bell))
    )
    # Eq. 2 is mean + half_difference cos(2 theta) + xy sin(2 theta), and 2 theta steps by 60 degrees.
    half_difference = cv2.absdiff(xx, yy) / 2
    oblique = half_difference / 2 + np.abs(xy) * np.float32(math.sqrt(3) / 2)
    response: FloatImage = (xx + yy) / 2 + np.maximum(half_difference, oblique)
    return response
