"""Where people would draw boundaries, as a small network reads it from DINOv2's descriptors.

Unlike DINOv2, this network was fitted to people's drawings: see scripts/fit_boundary_network.py.
"""

from collections.abc import Callable
from typing import NamedTuple

from segviewer.core.arrays import Floats
from segviewer.core.resources import resource
from segviewer.maps.catalog import Maps
from segviewer.maps.learned.description import Description, describe
from segviewer.maps.learned.runtime import run_network

STAGE = "learned boundaries"


class Boundaries(NamedTuple):
    """What the boundary network makes of an image.

    odds: the log odds of a boundary at each pixel of the description's guide.
    embedding: (values, grid rows, grid columns). Patches that people would join lie close in it.
    """

    odds: Floats
    embedding: Floats


def learned_boundaries(maps: Maps) -> Boundaries:
    return maps.cached(STAGE, (), lambda: predict_boundaries(describe(maps), _model))


def predict_boundaries(description: Description, model: Callable[[], bytes]) -> Boundaries:
    outputs = run_network(model, descriptors=description.descriptors, guide=description.guide)
    return Boundaries(*outputs)


def _model() -> bytes:
    return resource("weights", "boundaries.onnx").read_bytes()
