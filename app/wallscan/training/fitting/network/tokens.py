"""Encoder features of training photos, computed once and kept on disk."""

import hashlib
from pathlib import Path

import numpy as np

from wallscan.arrays import FloatImage, RgbImage
from wallscan.detectors.network.graph import Graph
from wallscan.detectors.network.views import encoder_input

TOKEN_CHANNELS = 1152


class TokenCache:
    def __init__(self, encoder: bytes, workspace: Path, threads: int) -> None:
        self._encode = Graph(encoder, threads)
        self._folder = workspace / f"tokens-{hashlib.sha256(encoder).hexdigest()[:8]}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, rgb: RgbImage) -> Path:
        """A file of ``(rows, columns, 1152)`` float16. It is read at each use, to keep memory low."""
        view = np.ascontiguousarray(encoder_input(rgb))
        path = self._folder / f"{hashlib.sha256(view.data).hexdigest()}.npy"
        if not path.exists():
            draft = path.with_suffix(".draft.npy")
            np.save(draft, self._encode(rgb=view)[0].astype(np.float16))
            draft.replace(path)
        return path

    def read(self, rgb: RgbImage) -> FloatImage:
        return np.asarray(np.load(self(rgb)), np.float32)
