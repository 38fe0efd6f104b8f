"""The training loop that both networks share: seeded, and resumable after a kill."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from wallscan.training.progress import progress

CHECKPOINT_STEPS = 100
WARM_UP_STEPS, DECAY_SHARE = 40, 0.5


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    weight_decay: float
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / WARM_UP_STEPS, 1, (1 - step / self.steps) / DECAY_SHARE)


def descend(model: nn.Module, loss_of: Callable[[Generator], Tensor], schedule: Schedule, checkpoint: Path) -> None:
    """Minimise ``loss_of``, which draws its own batch, going on from ``checkpoint`` if it exists.

    Hidden layers take orthogonalised steps (Muon; Jordan et al. 2024), and the rest AdamW's.
    """
    hidden = [p for p in model.parameters() if p.ndim > 1 and min(len(p), p[0].numel()) >= 16]
    adam = torch.optim.AdamW([p for p in model.parameters() if all(p is not h for h in hidden)], weight_decay=0)
    momenta, start = [torch.zeros_like(p) for p in hidden], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"])
        adam.load_state_dict(saved["adam"])
        momenta, start = saved["momenta"], saved["step"]
    model.train()
    for step in progress(range(start, schedule.steps), f"Training {checkpoint.stem}"):
        rng = np.random.default_rng([schedule.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        model.zero_grad()
        torch.autograd.backward(loss_of(rng))
        nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        rate = adam.param_groups[0]["lr"] = schedule.rate_at(step)
        adam.step()
        for weight, momentum in zip(hidden, momenta, strict=True):
            _muon_step(weight, momentum, rate, schedule.weight_decay)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == schedule.steps:
            draft = checkpoint.with_suffix(".draft")
            torch.save(
                {"model": model.state_dict(), "adam": adam.state_dict(), "momenta": momenta, "step": step + 1}, draft
            )
            draft.replace(checkpoint)
    model.eval()


def mask_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the batch, per defect; the last axis of each input is the defect."""
    logits, targets, weights = (x.reshape(-1, x.shape[-1]) for x in (logits, targets, weights))
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="none").mean(0)
    found, wanted = logits.sigmoid() * weights, targets * weights
    slack = len(logits) * 3e-4
    return 2 * entropy + 1 - (2 * (found * targets).sum(0) + slack) / (found.sum(0) + wanted.sum(0) + slack)


def _muon_step(weight: Tensor, momentum: Tensor, rate: float, weight_decay: float) -> None:
    # torch's own Muon takes no convolutions, and works in bfloat16, which many CPUs only emulate.
    if weight.grad is None:
        return
    momentum.lerp_(weight.grad, 0.08)
    update = weight.grad.lerp(momentum, 0.92).flatten(1)
    update = update / (update.norm() + 1e-7)
    for _ in range(5):  # Newton-Schulz
        gram = update @ update.T
        update = 3.4445 * update + (2.0315 * gram @ gram - 4.7750 * gram) @ update
    size = 0.2 * max(update.shape) ** 0.5  # matches the size of AdamW's steps
    weight.data.mul_(1 - rate * weight_decay).sub_(update.view(weight.shape), alpha=rate * size)
