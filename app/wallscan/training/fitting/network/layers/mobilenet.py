"""MobileNetV4-small (Qin et al. 2024). Written out, because timm would bring torchvision and a GPU build of torch."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from wallscan.training.fitting.network.layers.convolutions import convolution, resized_like

MIDDLE, DEEP, LAST = 96, 128, 960  # channels at a 16th of the view, at a 32nd, and after the last layer
# Each block's two depthwise kernels (0 for none) and its expansion.
MIDDLE_BLOCKS = ((5, 5, 3), *[(0, 3, 2)] * 4, (3, 0, 4))
DEEP_BLOCKS = ((3, 3, 6), (5, 5, 4), (0, 5, 4), (0, 5, 3), (0, 3, 4), (0, 3, 4))


class InvertedBottleneck(nn.Module):
    """It halves the grid where it changes the number of channels. The parts are named as in the checkpoint."""

    def __init__(self, inputs: int, outputs: int, first_kernel: int, second_kernel: int, expansion: int) -> None:
        super().__init__()
        wide, self.residual = inputs * expansion, inputs == outputs
        stride = 1 if self.residual else 2
        self.dw_start = convolution(inputs, inputs, first_kernel, 1, inputs, False) if first_kernel else nn.Identity()
        self.pw_exp = convolution(inputs, wide, 1)
        self.dw_mid = convolution(wide, wide, second_kernel, stride, wide) if second_kernel else nn.Identity()
        self.pw_proj = convolution(wide, outputs, 1, relu=False)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


def _stage(inputs: int, outputs: int, blocks: tuple[tuple[int, int, int], ...]) -> nn.Sequential:
    return nn.Sequential(*(InvertedBottleneck(outputs if at else inputs, outputs, *b) for at, b in enumerate(blocks)))


class MobileNet(nn.Module):
    """The last two stages side by side, one token per 16 px."""

    multiple_px, channels = 16, MIDDLE + LAST

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, 32, 3, 2)
        self.blocks = nn.Sequential(
            nn.Sequential(convolution(32, 32, 3, 2), convolution(32, 32, 1)),
            nn.Sequential(convolution(32, 96, 3, 2), convolution(96, 64, 1)),
            _stage(64, MIDDLE, MIDDLE_BLOCKS),
            _stage(MIDDLE, DEEP, DEEP_BLOCKS),
            nn.Sequential(convolution(DEEP, LAST, 1)),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        middle = self.blocks[:3](self.stem(pixels))
        return torch.cat([middle, resized_like(self.blocks[3:](middle), middle)], 1)

    def load_published(self, published: Mapping[str, Tensor]) -> None:
        """Take the weights of timm's ``mobilenetv4_conv_small``."""
        renamed = {
            name.replace("conv_stem.", "stem.conv.").replace(".bn1.", ".bn.").replace("bn1.", "stem.bn."): weights
            for name, weights in published.items()
        }
        self.load_state_dict({name: renamed[name] for name in self.state_dict()})
