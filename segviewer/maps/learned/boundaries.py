"""Where people would draw boundaries, as three small networks read it from DINOv2's descriptors.

Unlike DINOv2, they were fitted to people's drawings: see scripts/fit_boundary_network.py.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Floats
from segviewer.core.resources import resource
from segviewer.maps.catalog import Maps
from segviewer.maps.learned.description import Description, describe
from segviewer.maps.learned.runtime import Model, run_network

STAGE = "learned boundaries"
FOLDS = 2  # Network i never saw fold i of the training photographs, and the last saw them all.


class Boundaries(NamedTuple):
    """What the boundary networks make of an image.

    odds: the log odds of a boundary at each pixel of the description's guide.
    embedding: (values, grid rows, grid columns). Patches that people would join lie close in it.
    """

    odds: Floats
    embedding: Floats


def network_file(index: int) -> Path:
    return resource("weights", f"boundaries-{index}.onnx")


_MODELS = [partial(Model, network_file(index)) for index in range(FOLDS + 1)]


def learned_boundaries(maps: Maps) -> Boundaries:
    """Return the networks' mean odds. Their embeddings, side by side, give the mean distance."""

    def compute() -> Boundaries:
        each = [predict_boundaries(describe(maps), index) for index in range(len(_MODELS))]
        odds, embeddings = zip(*each, strict=True)
        return Boundaries(np.mean(odds, axis=0), np.concatenate(embeddings) / len(each) ** 0.5)

    return maps.cached(STAGE, (), compute)


def predict_boundaries(description: Description, network: int) -> Boundaries:
    inputs = {"descriptors": description.descriptors, "guide": description.guide}
    return Boundaries(*run_network(_MODELS[network], **inputs))
