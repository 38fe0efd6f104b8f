"""The scene network's decoder, which marks every output on a quarter of the view's size."""

from torch import Tensor, nn
from torch.nn import functional

from wallscan.training.fitting.network.layers.convolutions import convolution, resized_like

CONTEXT_CHANNELS = 16
RARE_LOGIT = -4.0  # where a new output starts, as most pixels are sound


class Decoder(nn.Module):
    """Tokens and normalised pixels to logits, and to the context that steers the detail network."""

    def __init__(self, token_channels: int, width: int, outputs: int) -> None:
        super().__init__()
        self.read, self.whole = convolution(token_channels, width, 1), nn.Conv2d(width, width, 1)
        self.mix = nn.ModuleList(convolution(width, width) for _ in range(2))
        self.to4 = nn.Sequential(convolution(3, 16, stride=2), convolution(16, 32, stride=2))
        self.to8 = convolution(32, 64, stride=2)
        self.narrow8, self.up8 = nn.Conv2d(width, 64, 1), convolution(64, 64)
        self.narrow4, self.up4 = nn.Conv2d(64, 32, 1), convolution(32, 32)
        self.logits, self.direct = nn.Conv2d(32, outputs, 1), nn.Conv2d(width, outputs, 1)
        self.context = nn.Conv2d(32, CONTEXT_CHANNELS, 1)
        nn.init.constant_(self.logits.get_parameter("bias"), RARE_LOGIT)

    def forward(self, tokens: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        x = self.read(functional.dropout2d(tokens, 0.1, self.training))
        x = x + self.whole(functional.dropout(x.mean((2, 3), keepdim=True), 0.3, self.training))
        for layer in self.mix:
            x = x + layer(x)
        quarter = self.to4(pixels)
        eighth = self.to8(quarter)
        eighth = self.up8(eighth + resized_like(self.narrow8(x), eighth))
        quarter = self.up4(quarter + resized_like(self.narrow4(eighth), quarter))
        return self.logits(quarter) + resized_like(self.direct(x), quarter), self.context(quarter)
