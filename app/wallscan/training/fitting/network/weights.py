"""The trainable part of the model, to and from the files of a model folder."""

import io
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from wallscan.detectors.network.networks import CONTEXT_CHANNELS, FINE_FILE, HEAD_FILE
from wallscan.training.fitting.network.coarse import CoarseHead
from wallscan.training.fitting.network.export import export_onnx
from wallscan.training.fitting.network.fine import FineNet
from wallscan.training.fitting.network.tokens import TOKEN_CHANNELS

TRAINABLE_FILE = "trainable.npz"  # the graphs fold their normalisation away, so fine-tuning starts from this


class Trainable(nn.Module):
    """Both networks. Its forward pass is all that is done with the encoder's tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.head, self.fine = CoarseHead(), FineNet()
        self.fine.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        masks, photo = self.head(tokens)
        return masks, photo, self.fine.project(tokens)

    def restore(self, content: bytes) -> None:
        with np.load(io.BytesIO(content)) as arrays:
            self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})

    def files(self) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            tokens = {"tokens": torch.zeros(1, 16, 18, TOKEN_CHANNELS)}
            export_onnx(self, tokens, ["masks", "photo", "context"], folder / HEAD_FILE)
            crop = {
                "rgb": torch.zeros(1, 64, 96, 3, dtype=torch.uint8),
                "context": torch.zeros(1, 4, 6, CONTEXT_CHANNELS),
            }
            export_onnx(self.fine, crop, ["logits"], folder / FINE_FILE)
            arrays = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
            np.savez(folder / TRAINABLE_FILE, allow_pickle=False, **arrays)
            return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
