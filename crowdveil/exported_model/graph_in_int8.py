"""Copy an ONNX graph, with its products by weights in 8-bit integers. Imports onnx.

ONNX Runtime's own quantiser gives a whole batch one scale, so that a text's vector would depend on
the texts beside it. Here each token has a scale of its own.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, inliner, numpy_helper, parser

LARGEST_WEIGHT = 63  # with 127, the products overflow on a CPU that lacks VNNI instructions
EXTENSIONS, OURS = "com.microsoft", "crowdveil"  # the domains of ONNX Runtime's operators, and ours
# QuantizeLinear takes scales along one axis only, so the tokens are laid out as rows for it.
_ROUND = f"""
<domain: "{OURS}", opset_import: ["": 17]>
Round (tokens, zero_point) => (whole, scales) {{
    step = Constant <value_float = {1 / 127}> ()
    flat = Constant <value_ints = [-1]> ()
    highest = ReduceMax <axes = [-1]> (tokens)
    lowest = ReduceMin <axes = [-1]> (tokens)
    depth = Neg (lowest)
    largest = Max (highest, depth)
    scales = Mul (largest, step)

    rows = Flatten <axis = -1> (tokens)
    row_scales = Reshape (scales, flat)
    count = Shape (row_scales)
    zero_points = Expand (zero_point, count)
    whole_rows = QuantizeLinear <axis = 0> (rows, row_scales, zero_points)
    shape = Shape (tokens)
    whole = Reshape (whole_rows, shape)
}}
"""


def write_graph_in_int8(source: Path, target: Path) -> None:
    """The two share a folder, and the file of those weights that stay as they are."""
    model = onnx.load(source, load_external_data=False)
    graph, nodes = model.graph, []
    matrices = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    new: dict[str, np.ndarray] = {"zero_point": np.array(128, np.uint8)}
    rounded = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            nodes.append(node)
            continue
        tokens, weights = node.input
        if tokens not in rounded:
            rounded.add(tokens)
            nodes.append(_rounding(tokens))
        matrix = numpy_helper.to_array(matrices[weights], str(source.parent))
        new[f"{weights}.whole"], new[f"{weights}.scales"] = rounded_columns(matrix)
        nodes.append(_product(tokens, weights, node.output[0]))

    used = {name for node in nodes for name in node.input}
    tensors = [*graph.initializer, *(numpy_helper.from_array(a, name) for name, a in new.items())]
    kept = [tensor for tensor in tensors if tensor.name in used]
    versions = {EXTENSIONS: 1, OURS: 1} | {part.domain: part.version for part in model.opset_import}
    copy = helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, kept),
        opset_imports=[helper.make_opsetid(*part) for part in versions.items()],
        ir_version=model.ir_version,
        functions=[parser.parse_function(_ROUND)],
    )
    onnx.save(inliner.inline_local_functions(copy), target)


def rounded_columns(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and the scale of each column."""
    scales = np.abs(matrix).max(axis=0).clip(1e-20) / LARGEST_WEIGHT
    return np.round(matrix / scales).astype(np.int8), scales.astype(np.float32)


def _rounding(tokens: str) -> NodeProto:
    """It gives each token's activations as whole numbers, and its scale."""
    results = [f"{tokens}.whole", f"{tokens}.scales"]
    return helper.make_node("Round", [tokens, "zero_point"], results, domain=OURS)


def _product(tokens: str, weights: str, result: str) -> NodeProto:
    """The operator broadcasts its first scale over the result, so each token can have its own."""
    given = [f"{tokens}.whole", f"{weights}.whole", f"{tokens}.scales", f"{weights}.scales"]
    return helper.make_node(
        "MatMulIntegerToFloat", [*given, "zero_point"], [result], domain=EXTENSIONS
    )
