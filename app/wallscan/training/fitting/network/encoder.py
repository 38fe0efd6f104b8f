"""Export the frozen DINOv2 encoder of the coarse pass as an 8-bit ONNX graph."""

import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from wallscan.training.fitting.network.export import export_onnx

# Not the variant with registers: its huge activations do not survive 8-bit quantisation.
CHECKPOINT = "facebook/dinov2-small"
# Early blocks hold texture, late ones what the thing is; the head reads all three.
TAPPED_BLOCKS = (3, 7, 11)
IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


class Encoder(nn.Module):
    """``(1, H, W, 3)`` RGB bytes to ``(1, H/14, W/14, 1152)`` tokens, for any multiple of 14."""

    def __init__(self) -> None:
        super().__init__()
        model = AutoModel.from_pretrained(CHECKPOINT, attn_implementation="eager")
        parts = model.embeddings
        self.patches = parts.patch_embeddings.projection
        self.blocks = model.encoder.layer
        positions = parts.position_embeddings.detach()
        side = round((positions.shape[1] - 1) ** 0.5)
        grid = positions[:, 1:].reshape(1, side, side, -1).permute(0, 3, 1, 2)
        # ONNX has no antialiased bicubic resize, so shrink once here to near the sizes in use.
        self.positions = functional.interpolate(grid, (20, 20), mode="bicubic", antialias=True)
        self.prefix = (parts.cls_token + positions[:, :1]).detach()

    def forward(self, rgb: Tensor) -> Tensor:
        scaled = (rgb.float() - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_STD)
        grid = self.patches(scaled.permute(0, 3, 1, 2))
        rows, columns = grid.shape[2:]
        grid = grid + functional.interpolate(self.positions, (rows, columns), mode="bicubic")
        tokens = torch.cat([self.prefix, grid.flatten(2).transpose(1, 2)], 1)
        taps = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in TAPPED_BLOCKS:
                taps.append(functional.layer_norm(tokens[:, 1:], (384,)))
        return torch.cat(taps, 2).reshape(1, rows, columns, -1)


def export_encoder(path: Path) -> None:
    """Download the encoder and write it to ``path`` with 8-bit weights."""
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch) / "encoder.onnx"
        export_onnx(Encoder(), {"rgb": torch.zeros(1, 224, 252, 3, dtype=torch.uint8)}, ["tokens"], exact)
        # The reduced range keeps sums from saturating on CPUs without VNNI, so all CPUs agree.
        quantize_dynamic(
            exact,
            path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"MatMulConstBOnly": True},
        )
