"""The detail network: a small U-Net that traces thin and small defects."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from wallscan.training.fitting.network.layers.convolutions import convolution
from wallscan.training.fitting.network.layers.decoder import CONTEXT_CHANNELS, RARE_LOGIT

WIDTHS = (16, 32, 64, 96)  # at a half, a quarter, an eighth and a sixteenth of the view
EDGE_FILTERS = 13  # of the first 16
CONTEXT_STRIDE_PX = 8


class Detail(nn.Module):
    """RGB from 0 to 255, with sides that are multiples of 16, and context at an eighth, to logits at a half."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        half, quarter, eighth, sixteenth = WIDTHS
        self.stem, self.stem_norm = nn.Conv2d(3, half, 4, 2, bias=False), nn.BatchNorm2d(half)
        self.down = nn.ModuleList(convolution(a, b, stride=2) for a, b in pairwise(WIDTHS))
        self.refine = nn.ModuleList(convolution(width, width) for width in WIDTHS[1:])
        self.read_context, self.middle = nn.Conv2d(CONTEXT_CHANNELS, eighth, 1), convolution(sixteenth, sixteenth)
        self.narrow = nn.ModuleList([nn.Conv2d(sixteenth, eighth, 1), nn.Conv2d(eighth, quarter, 1)])
        self.up = nn.ModuleList([convolution(eighth, eighth), convolution(quarter, quarter)])
        self.logits = nn.Conv2d(quarter, 4 * outputs, 1)
        nn.init.constant_(self.logits.get_parameter("bias"), RARE_LOGIT)

    def forward(self, rgb: Tensor, context: Tensor) -> Tensor:
        x, skips = self._contrast(functional.pad(rgb, (1, 1, 1, 1), mode="replicate")), []
        for down, refine in zip(self.down, self.refine, strict=True):
            x = down(x)
            if down is self.down[1]:
                x = x + self.read_context(context)
            x = x + refine(x)
            skips.append(x)
        x = x + self.middle(skips.pop())
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(functional.interpolate(narrow(x), scale_factor=2) + skips.pop())
        return functional.pixel_shuffle(self.logits(x), 2)

    def _contrast(self, padded_rgb: Tensor) -> Tensor:
        """Filters that sum to zero see contrast alone, and tanh evens out faint and strong contrast."""
        edges, colours = torch.split(self.stem.weight, EDGE_FILTERS)
        filters = torch.cat([edges - edges.mean((2, 3), keepdim=True), colours])
        with torch.autocast(padded_rgb.device.type, enabled=False):  # a hairline is a few grey levels deep
            x = functional.conv2d(padded_rgb, filters, -128 * filters.sum((1, 2, 3)), stride=2)
        return torch.tanh(self.stem_norm(x))
