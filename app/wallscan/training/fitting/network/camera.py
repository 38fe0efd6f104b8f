"""Other light and other cameras, for training."""

import cv2
import numpy as np
from numpy.random import Generator

from wallscan.arrays import RgbImage


def augment(rgb: RgbImage, rng: Generator) -> RgbImage:
    """Vary shade, exposure, contrast, white balance, focus, noise and compression."""
    if rng.random() < 0.3:
        field = cv2.resize(rng.uniform(-1, 1, (3, 3)).astype(np.float32), rgb.shape[1::-1], None, 0, 0, cv2.INTER_CUBIC)
        shade = np.clip(0.5 + field * rng.choice([0.5, 0.5, 10, 60]), 0, 1)  # uneven light, or a cast shadow
        rgb = (rgb * (1 - rng.uniform(0, 0.5) * shade[..., None])).astype(np.uint8)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15))
    levels = 0.5 + (levels - 0.5) * rng.uniform(0.7, 1.15)
    levels = levels * np.exp(rng.normal(-0.05, 0.18) + rng.normal(0, 0.04, 3))
    rgb = cv2.LUT(rgb, np.clip(255 * levels + 0.5, 0, 255).astype(np.uint8)[:, None])
    if rng.random() < 0.08:
        rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.2:
        blurred = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.3))
        rgb = blurred if rng.random() < 0.65 else cv2.addWeighted(rgb, 1.8, blurred, -0.8, 0)
    if rng.random() < 0.2:
        grain = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * rng.uniform(1, 5)
        rgb = np.clip(rgb + grain + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.35:
        content = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1]
        rgb = np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB))
    return rgb
