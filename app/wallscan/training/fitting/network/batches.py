"""Views of one size as tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wallscan.arrays import Array
from wallscan.training.fitting.network.views import View


class Batch(NamedTuple):
    """The fields of ``View``, with images as ``(N, channels, rows, columns)``."""

    scene_rgb: Tensor
    scene_states: Tensor
    crop_rgb: Tensor
    crop_states: Tensor
    crop_place: Tensor

    @classmethod
    def of(cls, views: Sequence[View]) -> "Batch":
        *images, places = zip(*views, strict=True)
        scene_rgb, scene_states, crop_rgb, crop_states = map(stacked, images)
        return cls(scene_rgb, scene_states, crop_rgb, crop_states, torch.from_numpy(np.stack(places)))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(part.to(device, non_blocking=True) for part in self))


def stacked(images: Sequence[Array]) -> Tensor:
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2)
