"""Train what follows the frozen encoder, from stored views and their tokens. It fits a CPU."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from wallscan.training.fitting.network.batches import Batch, stacked
from wallscan.training.fitting.network.layers.head import PhotoHead
from wallscan.training.fitting.network.loop import Schedule, train
from wallscan.training.fitting.network.losses import head_loss, map_loss
from wallscan.training.fitting.network.model import Tunable
from wallscan.training.fitting.network.stored_views import StoredViews
from wallscan.training.fitting.network.tokens import TokenCache


@dataclass(frozen=True)
class Tuning:
    views: StoredViews
    tokens: TokenCache
    workspace: Path
    seed: int

    def tune_maps(self, model: Tunable, schedule: Schedule) -> None:
        """The model as it starts is the teacher, so that it keeps what the new labels say nothing of."""
        teacher = copy.deepcopy(model).eval().requires_grad_(False)
        for layer in model.modules():
            layer.training = not isinstance(layer, nn.BatchNorm2d)  # a few views would upset its statistics

        def losses(steps: range) -> Iterator[Tensor]:
            for tokens, batch in self._batches(steps, schedule):
                yield map_loss(model(tokens, batch), batch, teacher(tokens, batch))

        train(nn.ModuleList([model.decoder, model.detail]), losses, schedule, self.workspace / "maps.pt")

    def train_head(self, head: PhotoHead, schedule: Schedule, is_new: bool) -> None:
        teacher = None if is_new else copy.deepcopy(head).eval().requires_grad_(False)

        def losses(steps: range) -> Iterator[Tensor]:
            for tokens, batch in self._batches(steps, schedule):
                photo_logits, votes = head(tokens)
                states = batch.scene_states[..., ::2, ::2]
                yield head_loss(photo_logits, votes, states, teacher(tokens)[0] if teacher else None)

        train(head.train(), losses, schedule, self.workspace / "head.pt")

    def _batches(self, steps: range, schedule: Schedule) -> Iterator[tuple[Tensor, Batch]]:
        for step in steps:
            views = self.views.draw(schedule.batch_size, np.random.default_rng([self.seed, step]))
            yield stacked([self.tokens(view.scene_rgb) for view in views]), Batch.of(views)
