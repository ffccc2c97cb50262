"""DINOv2 small (Oquab and others, 2023), a vision transformer, written out as an ONNX graph.

The picture is cut into patches of 14×14 pixels. Each becomes a vector, and each of twelve blocks
lets every patch take in the others by attention. A patch's vector after a block is its descriptor.
"""

from typing import Any

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.maps.learned.download import weights_file
from segviewer.maps.learned.runtime import run_network

PATCH = 14
WIDTH = 384
LAYERS = (3, 6, 9, 12)  # The blocks whose descriptors are kept: from textures to kinds of thing.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # Of ImageNet's red, green and blue.
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_HEADS = 6
_TRAINED_GRID = 37


def describe_patches(picture: Floats) -> Floats:
    """Turn RGB from 0 to 1, in whole patches, into (layers, grid rows, grid columns, `WIDTH`)."""
    rows, columns = len(picture) // PATCH, picture.shape[1] // PATCH
    patches = ((picture - MEAN) / DEVIATION).reshape(rows, PATCH, columns, PATCH, 3)
    patches = patches.transpose(0, 2, 4, 1, 3).reshape(1, rows * columns, -1)
    layers = run_network(_model, patches=patches, down=_stretch(rows), across=_stretch(columns))
    # The first token stands for the whole picture.
    return np.stack([layer[0, 1:].reshape(rows, columns, WIDTH) for layer in layers])


def _stretch(length: int) -> Floats:
    """Return the matrix of cubic interpolation from a line of the training grid to `length`."""
    identity = np.eye(_TRAINED_GRID, dtype=np.float32)
    matrix = cv2.resize(identity, (_TRAINED_GRID, length), interpolation=cv2.INTER_CUBIC)
    return np.asarray(matrix, np.float32)


def _model() -> bytes:
    from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
    from safetensors.numpy import load_file

    weights = load_file(weights_file())
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def node(kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"constant {len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"value {len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def linear(tokens: str, name: str, scale: Array | float = 1.0) -> str:
        matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        product = node("MatMul", tokens, matrix.reshape(len(matrix), -1).T * scale)
        return node("Add", product, bias * scale)

    def norm(tokens: str, name: str) -> str:
        gain, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return node("LayerNormalization", tokens, gain, bias, epsilon=1e-6)

    def block(tokens: str, name: str) -> str:
        normed = norm(tokens, f"{name}.norm1")
        roles = (f"{name}.attention.attention.{role}" for role in ("query", "key", "value"))
        projected = [linear(normed, role) for role in roles]
        attended = node("MultiHeadAttention", *projected, num_heads=_HEADS, domain="com.microsoft")
        scale = weights[f"{name}.layer_scale1.lambda1"]
        tokens = node("Add", tokens, linear(attended, f"{name}.attention.output.dense", scale))
        hidden = linear(norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = node("Gelu", hidden, domain="com.microsoft")
        scale = weights[f"{name}.layer_scale2.lambda1"]
        return node("Add", tokens, linear(hidden, f"{name}.mlp.fc2", scale))

    # The vectors that tell each patch where it is are stretched from the grid of training.
    trained = weights["embeddings.position_embeddings"]
    square = trained[0, 1:].T.reshape(1, WIDTH, _TRAINED_GRID, _TRAINED_GRID)
    places = node("MatMul", node("MatMul", "down", square), node("Transpose", "across"))
    places = node("Transpose", node("Flatten", places, axis=2))
    tokens = node("Add", linear("patches", "embeddings.patch_embeddings.projection"), places)
    tokens = node("Concat", weights["embeddings.cls_token"] + trained[:, :1], tokens, axis=1)
    outputs = []
    for layer in range(1, LAYERS[-1] + 1):
        tokens = block(tokens, f"encoder.layer.{layer - 1}")
        if layer in LAYERS:
            outputs.append(norm(tokens, "layernorm"))

    def declared(*names: str) -> list[ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    inputs = declared("patches", "down", "across")
    graph = helper.make_graph(nodes, "DINOv2", inputs, declared(*outputs), constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(
        helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()
    )
