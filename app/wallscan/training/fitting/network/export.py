"""Write the networks as ONNX graphs that take one image of any size, laid out as OpenCV holds it."""

import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from wallscan.detectors.network.parameters import NOT_A_WALL
from wallscan.training.fitting.network.architectures import Encoder
from wallscan.training.fitting.network.layers.decoder import CONTEXT_CHANNELS
from wallscan.training.fitting.network.layers.detail import CONTEXT_STRIDE_PX
from wallscan.training.fitting.network.layers.head import CHANNEL_SHARES
from wallscan.training.fitting.network.model import Tunable, normalised

POOLED_CELLS = (12, 300)  # a small defect and a broad one; the mean of each is a score for the photo
SCENE_SCORES = len(CHANNEL_SHARES) + len(POOLED_CELLS)  # the head's come first
EXAMPLE_RGB = torch.zeros(1, 224, 336, 3, dtype=torch.uint8)


def encoder_graph(encoder: Encoder) -> bytes:
    """Matrices get 8 bits, at the reduced range that keeps sums from saturating without VNNI, so all CPUs agree."""
    exact = _graph(encoder, lambda rgb: (encoder(normalised(rgb)),), {"rgb": EXAMPLE_RGB}, ["tokens"])
    with tempfile.TemporaryDirectory() as scratch:
        quantize_dynamic(
            onnx.load_from_string(exact),
            path := Path(scratch) / "encoder.onnx",
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"MatMulConstBOnly": True, "DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return path.read_bytes()


def decoder_graph(model: Tunable) -> bytes:
    knows_walls = bool(model.not_a_wall.weight.any())

    def decode(tokens: Tensor, rgb: Tensor) -> tuple[Tensor, ...]:
        masks, context = model.decoder(tokens, normalised(rgb))
        strongest = masks.flatten(2).topk(max(POOLED_CELLS)).values
        photo = torch.stack([*model.head(tokens)[0], *(strongest[..., :count].mean(2) for count in POOLED_CELLS)], 1)
        return masks, photo, context, *[model.not_a_wall(tokens.mean((2, 3)))] * knows_walls

    inputs = {"tokens": torch.zeros(1, 16, 24, model.not_a_wall.in_features), "rgb": EXAMPLE_RGB}
    return _graph(model, decode, inputs, ["masks", "photo", "context", *[NOT_A_WALL] * knows_walls])


def detail_graph(model: Tunable) -> bytes:
    context = torch.zeros(1, *(side // CONTEXT_STRIDE_PX for side in EXAMPLE_RGB.shape[1:3]), CONTEXT_CHANNELS)
    inputs = {"rgb": EXAMPLE_RGB, "context": context}
    return _graph(model, lambda rgb, context: (model.detail(rgb.float(), context),), inputs, ["logits"])


class _ChannelsLast(nn.Module):
    def __init__(self, weights: nn.Module, function: Callable[..., tuple[Tensor, ...]]) -> None:
        super().__init__()
        self.weights, self.function = weights, function

    def forward(self, *images: Tensor) -> tuple[Tensor, ...]:
        outputs = self.function(*(image.permute(0, 3, 1, 2) for image in images))
        return tuple(output.permute(0, 2, 3, 1) if output.ndim == 4 else output for output in outputs)


def _graph(
    weights: nn.Module, function: Callable[..., tuple[Tensor, ...]], inputs: dict[str, Tensor], outputs: list[str]
) -> bytes:
    with warnings.catch_warnings(), torch.no_grad(), tempfile.TemporaryDirectory() as scratch:
        warnings.simplefilter("ignore")  # the tracer warns about each shape that it reads
        torch.onnx.export(
            _ChannelsLast(weights, function).eval(),
            tuple(inputs.values()),
            path := f"{scratch}/graph.onnx",
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: f"{name}_rows", 2: f"{name}_columns"} for name in inputs},
            opset_version=20,
            dynamo=False,
        )
        return Path(path).read_bytes()
