"""All that follows the encoder: the part that fine-tuning changes."""

import io
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wallscan.training.fitting.network.batches import Batch
from wallscan.training.fitting.network.layers.decoder import Decoder
from wallscan.training.fitting.network.layers.detail import CONTEXT_STRIDE_PX, Detail
from wallscan.training.fitting.network.layers.head import PhotoHead
from wallscan.training.fitting.network.states import TRACED
from wallscan.vocabulary import TARGETS

TUNABLE_FILE = "tunable.npz"  # the graphs fold their normalisation away, so fine-tuning starts from this
IMAGENET_MEAN, IMAGENET_STD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Logits(NamedTuple):
    scene: Tensor  # of every output, at a quarter of the scene view
    detail: Tensor  # of the traced defects, at half of the crop


def normalised(rgb: Tensor) -> Tensor:
    mean, std = (torch.tensor(each, device=rgb.device).view(3, 1, 1) for each in (IMAGENET_MEAN, IMAGENET_STD))
    return (rgb.float() - mean) / std


class Tunable(nn.Module):
    def __init__(self, token_channels: int, decoder_width: int) -> None:
        super().__init__()
        self.decoder, self.detail = Decoder(token_channels, decoder_width, len(TARGETS)), Detail(len(TRACED))
        self.head = PhotoHead(token_channels, len(TARGETS))
        self.not_a_wall = nn.Linear(token_channels, 1).requires_grad_(False)  # on the mean token
        nn.init.zeros_(self.not_a_wall.weight)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, tokens: Tensor, batch: Batch) -> Logits:
        scene, context = self.decoder(tokens, normalised(batch.scene_rgb))
        cells = batch.crop_rgb.shape[2] // CONTEXT_STRIDE_PX
        under_crop = functional.affine_grid(batch.crop_place, [len(context), 1, cells, cells], align_corners=False)
        context = functional.grid_sample(context, under_crop, padding_mode="border", align_corners=False)
        return Logits(scene.float(), self.detail(batch.crop_rgb.float(), context).float())

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        arrays = {name: (each.half() if each.ndim > 2 else each).numpy() for name, each in self.state_dict().items()}
        np.savez(content, allow_pickle=False, **arrays)
        return content.getvalue()

    def restore(self, content: bytes) -> None:
        with np.load(io.BytesIO(content)) as arrays:
            self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
