"""The few fitted numbers that segviewer ships. scripts/fit_photo_weights.py makes them."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.resources import resource


@dataclass(frozen=True, eq=False)
class Weights:
    """A logistic regression: the log odds of a boundary are `bias + factors @ evidence`."""

    bias: float
    factors: Doubles


@cache
def fitted_weights(name: str) -> Weights:
    saved = json.loads(resource("weights", f"{name}.json").read_bytes())
    return Weights(saved["bias"], np.array(list(saved["factors"].values()), np.float64))
