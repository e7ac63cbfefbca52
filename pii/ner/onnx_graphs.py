"""Convert a PyTorch network to an ONNX graph, in floats or in int8, and run it on the CPU."""

import logging
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Forward = Callable[[Sequence[int]], np.ndarray]
"""From the ids of one sequence to its logits, by token and label."""


def _onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def onnx_forward(graph: Path) -> Forward:
    runtime = _onnx_runtime()
    options = runtime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.enable_mem_pattern = False  # it would keep a plan for every length
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # That fusion's kernel is several times slower than the two steps that it replaces.
    session = runtime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    return lambda ids: session.run(None, {"ids": np.array([ids], dtype=np.int64)})[0][0]


def export(network: Any, example: Any, graph: Path) -> None:
    import torch

    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            graph,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )


def convert(network: Any, example: Any, scratch: Path, operations: list[str]) -> Path:
    """Write a graph in `scratch` whose `operations` have int8 weights."""
    _onnx_runtime()
    from onnxruntime.quantization import QuantType, quantize_dynamic

    full, small = scratch / "float.onnx", scratch / "int8.onnx"
    logging.disable(logging.WARNING)  # the quantiser gives advice through the root logger
    try:
        export(network, example, full)
        # Seven-bit weights: without VNNI, products of full bytes overflow the 16-bit sums.
        quantize_dynamic(
            full,
            small,
            op_types_to_quantize=operations,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
    return small
