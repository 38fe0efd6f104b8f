"""The head for the whole photo, which is free of the masks' loose outlines."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 96
POOLING_TEMPERATURE = 2
# The encoder's last block has learnt that every bridge has a spall, so one branch reads only the channels before it.
CHANNEL_SHARES = (1, 2 / 3)


class Branch(nn.Module):
    def __init__(self, channels: int, outputs: int) -> None:
        super().__init__()
        self.read, self.narrow = nn.Linear(channels, WIDTH), nn.Linear(WIDTH, WIDTH // 2)
        self.neighbours, self.vote = nn.Conv2d(WIDTH // 2, WIDTH, 3, padding=1), nn.Linear(WIDTH, outputs)
        nn.init.constant_(self.vote.bias, -2)

    def forward(self, tokens: Tensor) -> Tensor:
        x = functional.dropout2d(tokens[:, : self.read.in_features], 0.3, self.training).permute(0, 2, 3, 1)
        x = functional.gelu(self.read(x))
        around = self.neighbours(self.narrow(x).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        votes: Tensor = self.vote(x + functional.gelu(around)).permute(0, 3, 1, 2)
        return votes


class PhotoHead(nn.Module):
    """Each token votes, knowing its neighbours; the strongest votes count most."""

    def __init__(self, token_channels: int, outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(Branch(round(share * token_channels), outputs) for share in CHANNEL_SHARES)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The photo's logits ``(branches, N, outputs)``, and the votes, which also have rows and columns."""
        votes = torch.stack([branch(tokens) for branch in self.branches])
        flat = votes.flatten(3)
        return (flat * (flat / POOLING_TEMPERATURE).softmax(3)).sum(3), votes
