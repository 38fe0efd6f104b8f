"""The frozen encoder's tokens of each view, computed once and kept on disk."""

import hashlib
from pathlib import Path

import numpy as np
import torch

from wallscan.arrays import FloatImage, RgbImage
from wallscan.detectors.network.networks import Graph


class TokenCache:
    def __init__(self, encoder: bytes, folder: Path, threads: int) -> None:
        self._encode, self._folder = Graph(encoder, threads), folder
        folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, view: RgbImage) -> FloatImage:
        """``(rows, columns, channels)``. They are read at each use, to keep memory low."""
        path = self._folder / f"{hashlib.sha256(view.tobytes()).hexdigest()}.npy"
        if not path.exists():
            draft = path.with_suffix(".draft.npy")
            np.save(draft, self._encode(rgb=view)["tokens"].astype(np.float16))
            draft.replace(path)
        return torch.from_numpy(np.load(path, mmap_mode="c")).float().numpy()  # ten times faster than NumPy's cast
