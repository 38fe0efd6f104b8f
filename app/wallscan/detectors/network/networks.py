"""Run the ONNX graphs on the CPU: one pass of the scene network and one of the detail network."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from wallscan.arrays import Array, FloatImage, RgbImage
from wallscan.detectors.network.parameters import NOT_A_WALL, Parameters
from wallscan.vocabulary import Target

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; nothing may leave the user's machine

import onnxruntime


class Graph:
    """A graph that works on one image at a time. Its arrays come and go by name, without the batch axis."""

    def __init__(self, content: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # a plan is kept per input shape, and photos come in all shapes
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave the cores to other photos
        self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, **offered: Array) -> dict[str, Array]:
        """The graph takes those of the arrays that it declares."""
        outputs = self._session.run(None, {name: offered[name][None] for name in self._inputs})
        return {name: output[0] for name, output in zip(self._outputs, outputs, strict=True)}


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
