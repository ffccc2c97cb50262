"""DINOv2 small (Oquab and others, 2023), a vision transformer, on ONNX Runtime.

The picture is cut into patches of 14×14 pixels. Each becomes a vector, and each of twelve blocks
lets every patch take in the others by attention. A patch's vector after a block is its descriptor.
scripts/make_network.py spells that out, as a graph that is given its weights when it is loaded.
"""

import cv2
import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.resources import resource
from segviewer.maps.learned.download import weights_file
from segviewer.maps.learned.runtime import Model, run_network

PATCH = 14
WIDTH = 384
LAYERS = (3, 6, 9, 12)  # The blocks whose descriptors are kept: from textures to kinds of thing.
MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # Of ImageNet's red, green and blue.
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
TRAINED_GRID = 37
GRAPH_FILE = resource("weights", "dinov2-graph.onnx")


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
    identity = np.eye(TRAINED_GRID, dtype=np.float32)
    matrix = cv2.resize(identity, (TRAINED_GRID, length), interpolation=cv2.INTER_CUBIC)
    return np.asarray(matrix, np.float32)


def _model() -> Model:
    return Model(GRAPH_FILE, used_weights())


def used_weights() -> dict[str, Array]:
    from safetensors.numpy import load_file

    weights = load_file(weights_file())
    del weights["embeddings.mask_token"]  # It is for training.
    return weights
