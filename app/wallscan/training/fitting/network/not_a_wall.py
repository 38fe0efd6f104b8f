"""Teach a network to tell a wall from anything else, by a logistic regression on its mean token."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn

from wallscan.arrays import Array
from wallscan.progress import progress
from wallscan.training.fitting.network.stored_views import StoredViews, read_view
from wallscan.training.fitting.network.tokens import TokenCache

THRESHOLD = 0.8  # such a photo gets no findings, so a doubt goes to the wall
REGULARISATION = 0.005


def fit_not_a_wall(probe: nn.Linear, walls: StoredViews, others: StoredViews, tokens: TokenCache) -> None:
    weights, bias = regression(*(mean_tokens(views, tokens) for views in (walls, others)))
    probe.load_state_dict({"weight": torch.from_numpy(weights)[None], "bias": torch.tensor([bias])})


def mean_tokens(views: StoredViews, tokens: TokenCache) -> list[Array]:
    return [tokens(read_view(path).scene_rgb).mean((0, 1)) for path in progress(views.paths, "Encoding views")]


def regression(walls: Sequence[Array], others: Sequence[Array]) -> tuple[Array, float]:
    rows = np.array([*walls, *others])
    centre, spread = rows.mean(0), rows.std(0) + 0.1 * rows.std(0).mean()
    fitted = LogisticRegression(C=REGULARISATION, max_iter=500)
    fitted.fit((rows - centre) / spread, np.arange(len(rows)) >= len(walls))
    weights = fitted.coef_[0] / spread
    return weights, float(fitted.intercept_[0] - weights @ centre)
