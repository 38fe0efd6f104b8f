"""DINOv2 (Oquab et al. 2023), cut after the last block that the decoder reads."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

PATCH_PX, HEAD_WIDTH = 14, 64
POSITION_GRID = 24  # near the views' own grids, as ONNX cannot shrink the published 37 with antialiasing
PUBLISHED_NAMES = {
    "norm1": "norm1",
    "norm2": "norm2",
    "out": "attention.output.dense",
    "fc1": "mlp.fc1",
    "fc2": "mlp.fc2",
}


class FusedAttention(torch.autograd.Function):
    """Exports as one ONNX Runtime operator, which never stores the matrix of all pairs of tokens."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        return attention(query, key, value, heads)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        return graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads).setType(query.type())


def attention(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    query, key, value = (torch.unflatten(each, 2, (heads, HEAD_WIDTH)).transpose(1, 2) for each in (query, key, value))
    return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


class LowRankUpdate(nn.Module):
    """Added to a frozen weight matrix (Hu et al. 2021)."""

    def __init__(self, outputs: int, inputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


class Block(nn.Module):
    def __init__(self, width: int, drop_path: float) -> None:
        super().__init__()
        self.heads, self.drop_path = width // HEAD_WIDTH, nn.Dropout(drop_path)
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.fc1, self.fc2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.scale1, self.scale2 = nn.Parameter(torch.ones(width)), nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        attend = FusedAttention.apply if torch.onnx.is_in_onnx_export() else attention
        query, key, value = self.qkv(self.norm1(x)).split(self.heads * HEAD_WIDTH, 2)
        x = x + self._branch(self.out(attend(query, key, value, self.heads)), self.scale1)
        return x + self._branch(self.fc2(functional.gelu(self.fc1(self.norm2(x)))), self.scale2)

    def _branch(self, x: Tensor, scale: Tensor) -> Tensor:
        return x * (scale * self.drop_path(x.new_ones(len(x), 1, 1)) if self.training else scale)


class Dino(nn.Module):
    """The tokens of the ``taps`` blocks side by side: early blocks hold texture, late ones what a thing is."""

    multiple_px = 2 * PATCH_PX  # so that the decoder's quarter-size grid fits the view

    def __init__(self, width: int, taps: Sequence[int], drop_path: float = 0) -> None:
        super().__init__()
        self.width, self.taps, self.channels = width, taps, width * len(taps)
        self.patches = nn.Conv2d(3, width, PATCH_PX, PATCH_PX)
        self.prefix = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(torch.zeros(1, width, POSITION_GRID, POSITION_GRID))
        self.blocks = nn.ModuleList(Block(width, drop_path * depth / taps[-1]) for depth in range(taps[-1] + 1))

    def forward(self, pixels: Tensor) -> Tensor:
        grid = self.patches(pixels)
        count, _, rows, columns = grid.shape
        grid = grid + functional.interpolate(self.positions, (rows, columns), mode="bilinear")
        x, tapped = torch.cat([self.prefix.expand(count, -1, -1), grid.flatten(2).transpose(1, 2)], 1), []
        for depth, block in enumerate(self.blocks):
            x = block(x)
            if depth in self.taps:
                tapped.append(functional.layer_norm(x[:, 1:], (self.width,)))
        return torch.cat(tapped, 2).reshape(count, rows, columns, self.channels).permute(0, 3, 1, 2)

    def load_published(self, published: Mapping[str, Tensor]) -> None:
        """Take the weights of a ``facebook/dinov2`` checkpoint."""
        positions = published["embeddings.position_embeddings"]
        side = round((positions.shape[1] - 1) ** 0.5)
        grid = positions[:, 1:].reshape(1, side, side, -1).permute(0, 3, 1, 2)
        state = {
            "prefix": published["embeddings.cls_token"] + positions[:, :1],
            "positions": functional.interpolate(grid, (POSITION_GRID,) * 2, mode="bicubic", antialias=True),
        }
        for part in ("weight", "bias"):
            state[f"patches.{part}"] = published[f"embeddings.patch_embeddings.projection.{part}"]
            for depth in range(len(self.blocks)):
                ours, theirs = f"blocks.{depth}", f"encoder.layer.{depth}"
                state |= {f"{ours}.{a}.{part}": published[f"{theirs}.{b}.{part}"] for a, b in PUBLISHED_NAMES.items()}
                state |= {f"{ours}.scale{n}": published[f"{theirs}.layer_scale{n}.lambda1"] for n in (1, 2)}
                state[f"{ours}.qkv.{part}"] = torch.cat(
                    [published[f"{theirs}.attention.attention.{name}.{part}"] for name in ("query", "key", "value")]
                )
        own = {name.replace("parametrizations.weight.original", "weight"): name for name in self.state_dict()}
        self.load_state_dict(self.state_dict() | {own[name]: weights for name, weights in state.items()})

    def adapt(self, rank: int, first_block: int) -> Self:
        """Freeze every weight, and let the matrices from ``first_block`` on learn a low-rank update."""
        self.requires_grad_(False)
        for layer in self.blocks[first_block:].modules():
            if isinstance(layer, nn.Linear):
                update = LowRankUpdate(layer.out_features, layer.in_features, rank)
                parametrize.register_parametrization(layer, "weight", update)
        return self
