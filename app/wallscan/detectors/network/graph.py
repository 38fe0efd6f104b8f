"""Run an ONNX graph on the CPU."""

import os

from wallscan.arrays import Array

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
