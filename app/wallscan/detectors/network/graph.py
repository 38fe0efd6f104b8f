"""Run an ONNX graph on the CPU."""

import os

from wallscan.arrays import Array

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; nothing may leave the user's machine

import onnxruntime


class Graph:
    """A graph whose inputs and outputs are one image each, as ``(rows, columns, channels)``."""

    def __init__(self, content: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # a plan is kept per input shape, and photos come in all shapes
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave the cores to other photos
        self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])

    def __call__(self, **inputs: Array) -> list[Array]:
        return [output[0] for output in self._session.run(None, {name: x[None] for name, x in inputs.items()})]
