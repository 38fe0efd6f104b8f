"""The head for the whole photo, which is free of the masks' loose outlines."""

from torch import Tensor, nn
from torch.nn import functional

WIDTH = 96
POOLING_TEMPERATURE = 2


class PhotoHead(nn.Module):
    """Each token votes, knowing its neighbours and the whole view; the strongest votes count most."""

    def __init__(self, token_channels: int, outputs: int) -> None:
        super().__init__()
        self.read, self.whole = nn.Linear(token_channels, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.narrow, self.neighbours = nn.Linear(WIDTH, WIDTH // 2), nn.Conv2d(WIDTH // 2, WIDTH, 3, padding=1)
        self.vote = nn.Linear(WIDTH, outputs)
        nn.init.constant_(self.vote.bias, -2)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The photo's logits ``(N, outputs)``, and the votes ``(N, outputs, rows, columns)``."""
        x = functional.dropout2d(tokens, 0.3, self.training).permute(0, 2, 3, 1)
        x = functional.gelu(self.read(x))
        around = self.neighbours(self.narrow(x).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        whole = functional.dropout(self.whole(x.mean((1, 2), keepdim=True)), 0.3, self.training)
        votes: Tensor = self.vote(x + functional.gelu(around + whole)).permute(0, 3, 1, 2)
        flat = votes.flatten(2)
        return (flat * (flat / POOLING_TEMPERATURE).softmax(2)).sum(2), votes
