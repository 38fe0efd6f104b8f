"""One pass of the scene network and one of the detail network."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, FloatImage, RgbImage
from wallscan.detectors.network.graph import Graph
from wallscan.detectors.network.parameters import NOT_A_WALL, Parameters
from wallscan.vocabulary import Target


@dataclass(frozen=True)
class Scene:
    """What the scene network makes of a photo. Each grid spans the photo."""

    tokens: FloatImage
    context: FloatImage
    logits: dict[Target, FloatImage]
    scores: dict[Target, Array]  # several logits that the output is anywhere in the photo
    not_a_wall_logit: float | None  # from a model that was shown such photos


class Networks:
    def __init__(self, parameters: Parameters, files: Mapping[str, bytes], threads: int) -> None:
        self._parameters, names = parameters, parameters.graphs
        self._encoder, self._decoder, self._detail = (
            Graph(files[name], threads) for name in (names.encoder, names.decoder, names.detail)
        )

    def scene(self, view: RgbImage, tokens: FloatImage | None = None) -> Scene:
        """Training passes the ``tokens`` that it has stored."""
        if tokens is None:
            tokens = self._encoder(rgb=view)["tokens"]
        decoded, outputs = self._decoder(tokens=tokens, rgb=view), self._parameters.scene_outputs
        return Scene(
            tokens,
            decoded["context"],
            dict(zip(outputs, cv2.split(decoded["masks"]), strict=True)),
            dict(zip(outputs, decoded["photo"].T, strict=True)),
            decoded[NOT_A_WALL].item() if NOT_A_WALL in decoded else None,
        )

    def detail(self, view: RgbImage, scene: Scene) -> dict[Target, FloatImage]:
        size = [side // self._parameters.views.context_stride_px for side in view.shape[1::-1]]
        logits = self._detail(rgb=view, context=cv2.resize(scene.context, size))["logits"]
        return dict(zip(self._parameters.detail_outputs, cv2.split(logits), strict=True))


def photo_scores(scene_scores: Array, detail_logits: FloatImage | None, counts: tuple[int, ...]) -> Array:
    """The scene network's scores, then for each count the mean of so many of the strongest detail cells."""
    if detail_logits is None or not counts:
        return scene_scores
    most = min(max(counts), detail_logits.size)
    strongest = np.sort(np.partition(detail_logits, -most, axis=None)[-most:])
    return np.append(scene_scores, [strongest[-count:].mean() for count in counts])
