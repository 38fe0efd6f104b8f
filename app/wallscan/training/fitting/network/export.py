"""Write a torch module as an ONNX graph that takes any height and width."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn


def export_onnx(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    """Trace ``module`` on ``inputs``, which are laid out as ``(batch, rows, columns, channels)``."""
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer warns about each shape that it reads
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {1: f"{name}_rows", 2: f"{name}_columns"} for name in inputs},
            opset_version=18,
            dynamo=False,
        )
