"""The training loop: seeded, and resumable after a kill."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from wallscan.progress import progress

CHECKPOINT_STEPS = 100
WARM_UP_SHARE, DECAY_SHARE = 0.03, 0.75


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    rate: float
    weight_decay: float = 0.05


def train(
    model: nn.Module,
    losses: Callable[[range], Iterator[Tensor]],
    schedule: Schedule,
    checkpoint: Path,
    rate_factors: Mapping[nn.Parameter, float] | None = None,
) -> None:
    """Minimise with AdamW, going on from ``checkpoint`` if it exists. ``losses`` yields one for each step."""
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    factors = [(rate_factors or {}).get(each, 1) for each in trained.values()]
    groups = [{"params": each, "weight_decay": schedule.weight_decay * (each.ndim > 1)} for each in trained.values()]
    optimiser, start = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    steps = range(start, schedule.steps)
    pending = losses(steps)
    for step in progress(steps, f"Training the {checkpoint.stem}"):
        torch.manual_seed(step)  # so that a resumed run drops out the same channels
        optimiser.zero_grad()
        torch.autograd.backward(next(pending))
        nn.utils.clip_grad_norm_(trained.values(), 5)
        done = (step + 0.5) / schedule.steps
        for group, factor in zip(optimiser.param_groups, factors, strict=True):
            group["lr"] = factor * schedule.rate * min(done / WARM_UP_SHARE, 1, (1 - done) / DECAY_SHARE)
        optimiser.step()
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == schedule.steps:
            state = {name: each.detach() for name, each in (*trained.items(), *model.named_buffers())}
            draft = checkpoint.with_suffix(".draft")
            torch.save({"model": state, "optimiser": optimiser.state_dict(), "step": step + 1}, draft)
            draft.replace(checkpoint)
    model.eval()
