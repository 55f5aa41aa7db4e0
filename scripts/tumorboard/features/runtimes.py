"""Runs an exported backbone on the CPU: in ONNX Runtime for float32, in OpenVINO for bfloat16.

Each thread takes one image, so its activations stay in that core's cache and no core waits.
"""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from tumorboard.features.pixels import Pending

# Starts on a batch of pixels.
Network = Callable[[np.ndarray], Pending]
_OfOneImage = Callable[[np.ndarray], np.ndarray]


def network_in(graph: Path, precision: str, threads: int) -> Network:
    """The network of an ONNX file, in float32 or bfloat16."""
    one = _in_openvino(graph, threads) if precision == "bfloat16" else _in_onnx_runtime(graph)
    pool = ThreadPoolExecutor(threads)

    def start(pixels: np.ndarray) -> Pending:
        features = pool.map(one, pixels[:, None])
        return lambda: np.concatenate(list(features))

    return start


def has_bfloat16() -> bool:
    """Whether this processor computes in it. OpenVINO is installed only where one might."""
    if not find_spec("openvino"):
        return False
    return "BF16" in _openvino().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _in_onnx_runtime(graph: Path) -> _OfOneImage:
    import onnxruntime

    # For a program that imported ONNX Runtime before tumorboard could set its variable.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda image: session.run(None, {"pixels": image})[0]


def _in_openvino(graph: Path, threads: int) -> _OfOneImage:
    options = {
        "INFERENCE_PRECISION_HINT": "bf16",
        "NUM_STREAMS": str(threads),
        "INFERENCE_NUM_THREADS": threads,
        # Other jobs run beside this one.
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,
    }
    model, own = _openvino().compile_model(graph, "CPU", options), threading.local()

    def one(image: np.ndarray) -> np.ndarray:
        if not hasattr(own, "request"):
            own.request = model.create_infer_request()
        return own.request.infer(image)[0]

    return one


@cache
def _openvino() -> Any:
    # OpenVINO reports each import to its makers, unless it cannot import this package.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino.Core()
