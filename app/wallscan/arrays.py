"""Names for the array types that cross module boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs return arrays of any dtype, so these document a layout more than they enforce it.
RgbImage: TypeAlias = NDArray[Any]  # (height, width, 3) uint8, sRGB
ByteImage: TypeAlias = NDArray[Any]  # (height, width) uint8
FloatImage: TypeAlias = NDArray[Any]  # (height, width) or (height, width, channels) float32
Mask: TypeAlias = NDArray[np.bool_]  # (height, width)
Array: TypeAlias = NDArray[Any]
