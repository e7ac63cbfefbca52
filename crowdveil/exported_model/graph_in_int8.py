"""Copy an ONNX graph, with its products by weights in 8-bit integers. Imports onnx.

ONNX Runtime's own quantiser gives a whole batch one scale, so that a text's vector would depend on
the texts beside it. Here each token has a scale of its own.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

LARGEST_WEIGHT = 63  # with 127, the products overflow on a CPU that lacks VNNI instructions
EXTENSIONS = "com.microsoft"  # the domain of ONNX Runtime's own operators
_CONSTANTS = {"one": np.float32(1), "zero_point": np.uint8(128), "step": np.float32(1 / 127)}


def write_graph_in_int8(source: Path, target: Path) -> None:
    """The two share a folder, and the file of those weights that stay as they are."""
    model = onnx.load(source, load_external_data=False)
    graph, nodes = model.graph, []
    matrices = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    new: dict[str, np.ndarray] = {name: np.array(value) for name, value in _CONSTANTS.items()}
    rounded = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            nodes.append(node)
            continue
        tokens, weights = node.input
        if tokens not in rounded:
            rounded.add(tokens)
            nodes += _rounding(tokens)
        matrix = numpy_helper.to_array(matrices[weights], str(source.parent))
        new[f"{weights}.whole"], new[f"{weights}.scales"] = rounded_columns(matrix)
        nodes += _product(tokens, weights, node.output[0])

    used = {name for node in nodes for name in node.input}
    tensors = [*graph.initializer, *(numpy_helper.from_array(a, name) for name, a in new.items())]
    kept = [tensor for tensor in tensors if tensor.name in used]
    copy = helper.make_graph(nodes, graph.name, graph.input, graph.output, kept)
    versions = {EXTENSIONS: 1} | {part.domain: part.version for part in model.opset_import}
    operators = [helper.make_opsetid(*part) for part in versions.items()]
    onnx.save(helper.make_model(copy, opset_imports=operators, ir_version=model.ir_version), target)


def rounded_columns(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and the scale of each column."""
    scales = np.abs(matrix).max(axis=0).clip(1e-20) / LARGEST_WEIGHT
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)


def _rounding(tokens: str) -> list[NodeProto]:
    """Nodes that give each token's activations as whole numbers, and its scale."""
    sizes, largest, scales, scaled, whole = (
        f"{tokens}.{part}" for part in ("sizes", "largest", "scales", "scaled", "whole")
    )
    return [
        helper.make_node("Abs", [tokens], [sizes]),
        helper.make_node("ReduceMax", [sizes], [largest], axes=[-1]),
        helper.make_node("Mul", [largest, "step"], [scales]),
        helper.make_node("Div", [tokens, scales], [scaled]),
        helper.make_node("QuantizeLinear", [scaled, "one", "zero_point"], [whole]),
    ]


def _product(tokens: str, weights: str, result: str) -> list[NodeProto]:
    """The operator takes one scale for all tokens, so it gets 1, and each one's own comes after."""
    given = [f"{tokens}.whole", f"{weights}.whole", "one", f"{weights}.scales", "zero_point"]
    return [
        helper.make_node("MatMulIntegerToFloat", given, [f"{result}.scaled"], domain=EXTENSIONS),
        helper.make_node("Mul", [f"{result}.scaled", f"{tokens}.scales"], [result]),
    ]
