"""Remakes resources/weights/dinov2-graph.onnx: DINOv2 small, without its weights.

python scripts/make_network.py

The graph is kept as a file because importing `onnx` would freeze the window for half a second.
"""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from segviewer.core.arrays import Array
from segviewer.maps.learned.network import GRAPH_FILE, LAYERS, TRAINED_GRID, WIDTH, used_weights

HEADS = 6


def graph(weights: dict[str, Array]) -> bytes:
    """Only the weights' shapes are read. What depends on them alone is worked out on loading."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def node(kind: str, *inputs: str | list[int], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                name = f"constant {len(constants)}"
                constants.append(numpy_helper.from_array(np.array(value, np.int64), name))
            names.append(value if isinstance(value, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"value {len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def linear(tokens: str, name: str, scale: str | None = None) -> str:
        matrix, bias = node("Transpose", node("Flatten", f"{name}.weight")), f"{name}.bias"
        if scale:
            matrix, bias = node("Mul", matrix, scale), node("Mul", bias, scale)
        return node("Add", node("MatMul", tokens, matrix), bias)

    def norm(tokens: str, name: str) -> str:
        return node("LayerNormalization", tokens, f"{name}.weight", f"{name}.bias", epsilon=1e-6)

    def block(tokens: str, name: str) -> str:
        normed = norm(tokens, f"{name}.norm1")
        roles = (f"{name}.attention.attention.{role}" for role in ("query", "key", "value"))
        projected = [linear(normed, role) for role in roles]
        attended = node("MultiHeadAttention", *projected, num_heads=HEADS, domain="com.microsoft")
        scale = f"{name}.layer_scale1.lambda1"
        tokens = node("Add", tokens, linear(attended, f"{name}.attention.output.dense", scale))
        hidden = linear(norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = node("Gelu", hidden, domain="com.microsoft")
        scale = f"{name}.layer_scale2.lambda1"
        return node("Add", tokens, linear(hidden, f"{name}.mlp.fc2", scale))

    # The vectors that tell each patch where it is are stretched from the grid of training.
    trained = "embeddings.position_embeddings"
    first, rest = (node("Slice", trained, [a], [b], [1]) for a, b in [(0, 1), (1, 1 << 30)])
    rest = node("Transpose", rest, perm=[0, 2, 1])
    square = node("Reshape", rest, [1, WIDTH, TRAINED_GRID, TRAINED_GRID])
    places = node("MatMul", node("MatMul", "down", square), node("Transpose", "across"))
    places = node("Transpose", node("Flatten", places, axis=2))
    tokens = node("Add", linear("patches", "embeddings.patch_embeddings.projection"), places)
    tokens = node("Concat", node("Add", "embeddings.cls_token", first), tokens, axis=1)
    outputs = []
    for layer in range(1, LAYERS[-1] + 1):
        tokens = block(tokens, f"encoder.layer.{layer - 1}")
        if layer in LAYERS:
            outputs.append(norm(tokens, "layernorm"))

    def declared(*names: str) -> list[ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    for name in sorted(weights):
        awaited = TensorProto(name=name, dims=weights[name].shape, data_type=TensorProto.FLOAT)
        awaited.data_location = TensorProto.EXTERNAL
        awaited.external_data.add(key="location", value="given-when-loaded")
        constants.append(awaited)
    inputs = declared("patches", "down", "across")
    whole = helper.make_graph(nodes, "DINOv2", inputs, declared(*outputs), constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(whole, opset_imports=operators, ir_version=8)
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    GRAPH_FILE.write_bytes(graph(used_weights()))
