"""The fine network: a small U-Net that traces defects, steered by the encoder's context."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from wallscan.detectors.network.networks import CONTEXT_CHANNELS
from wallscan.training.fitting.network.crops import CropSampler
from wallscan.training.fitting.network.descent import Schedule, descend, mask_loss
from wallscan.training.fitting.network.examples import targets_and_weights
from wallscan.training.fitting.network.tokens import TOKEN_CHANNELS

BATCH = 12
EDGE_FILTERS = 13
DEFECT_WEIGHTS = (1.0, 0.25, 0.4, 0.2)  # spalls and deposits are mostly the coarse head's job


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2)


class FineNet(nn.Module):
    """RGB bytes ``(N, H, W, 3)`` and context ``(N, H/16, W/16, 48)`` to logits ``(N, H/2, W/2, 4)``.

    ``project`` makes the context from tokens. It is linear, so it may run before or after the tokens
    are interpolated, and zero context means "not seen".
    """

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(TOKEN_CHANNELS, CONTEXT_CHANNELS, bias=False)
        self.stem = nn.Conv2d(3, 16, 4, 2, bias=False)
        self.stem_norm = nn.BatchNorm2d(16)
        self.down = nn.ModuleList([_layer(16, 32, 2), _layer(32, 56, 2), _layer(56, 80, 2)])
        self.refine = nn.ModuleList([_layer(32, 32), _layer(56, 56), _layer(80, 80)])
        self.read_context = nn.Sequential(nn.ReLU(), nn.Conv2d(CONTEXT_CHANNELS, 80, 1, bias=False))
        self.middle = _layer(80, 80)
        self.narrow = nn.ModuleList([nn.Conv2d(80, 56, 1), nn.Conv2d(56, 32, 1), nn.Conv2d(32, 16, 1)])
        self.up = nn.ModuleList([_layer(56, 56), _layer(32, 32), _layer(16, 8)])
        self.out = nn.Conv2d(8, 4, 3, padding=1)
        self.out.bias = nn.Parameter(torch.full((4,), -3.0))

    def forward(self, rgb: Tensor, context: Tensor) -> Tensor:
        # Filters that sum to zero see contrast alone, and tanh evens out faint and strong contrast.
        edges, colours = self.stem.weight[:EDGE_FILTERS], self.stem.weight[EDGE_FILTERS:]
        filters = torch.cat([edges - edges.mean((2, 3), keepdim=True), colours])
        x = functional.pad(rgb.permute(0, 3, 1, 2).float(), (1, 1, 1, 1), mode="replicate")
        x = torch.tanh(self.stem_norm(functional.conv2d(x, filters, stride=2)))
        skips = []
        for down, refine in zip(self.down, self.refine, strict=True):
            skips.append(x)
            x = down(x)
            if len(skips) == len(self.down):
                x = x + self.read_context(context.permute(0, 3, 1, 2))
            x = x + refine(x)
        x = x + self.middle(x)
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(_doubled(narrow(x)) + skips.pop())
        logits: Tensor = self.out(x).permute(0, 2, 3, 1)
        return logits


def train_fine(net: FineNet, sampler: CropSampler, schedule: Schedule, checkpoint: Path) -> None:
    def loss_of(rng: Generator) -> Tensor:
        crops = [sampler.draw(rng) for _ in range(BATCH)]
        tokens = torch.from_numpy(np.stack([crop.tokens for crop in crops]))
        context = net.project(tokens * functional.dropout(torch.ones(BATCH, 1, 1, TOKEN_CHANNELS), 0.25))
        logits = net(torch.from_numpy(np.stack([crop.rgb for crop in crops])), context)
        targets, weights = map(torch.from_numpy, targets_and_weights(np.stack([crop.states for crop in crops])))
        return mask_loss(logits, targets, weights) @ torch.tensor(DEFECT_WEIGHTS)

    descend(net, loss_of, schedule, checkpoint)
