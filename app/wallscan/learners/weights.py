"""Store frozen learners in one ``.npz`` file of plain arrays."""

import io
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

WEIGHTS_FILE = "weights.npz"

Part = TypeVar("Part", bound=NamedTuple)


def pack(parts: Mapping[str, NamedTuple]) -> dict[str, bytes]:
    """A model's files. Each field of each part becomes the array ``<part>.<field>``."""
    arrays = {f"{name}.{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return {WEIGHTS_FILE: content.getvalue()}


class Weights:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        with np.load(io.BytesIO(files[WEIGHTS_FILE]), allow_pickle=False) as archive:
            self._arrays = dict(archive)

    def part(self, name: str, kind: type[Part]) -> Part:
        return kind._make(self._arrays[f"{name}.{field}"] for field in kind._fields)
