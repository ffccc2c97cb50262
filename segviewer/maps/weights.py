"""The fitted numbers that segviewer ships as JSON. The fit_ scripts in scripts/ make them."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Doubles
from segviewer.core.resources import resource


class Weights(NamedTuple):
    """A logistic regression: the log odds of a boundary are `bias + factors @ evidence`.

    Each row of `hidden` is a unit that adds to that: its factors, its bias, and last the weight of
    its output, which is never below 0.
    """

    bias: float
    factors: Doubles
    hidden: Doubles = np.empty((0, 0))


@cache
def fitted_weights(name: str) -> Weights:
    saved = json.loads(resource("weights", f"{name}.json").read_bytes())
    factors = np.array(list(saved["factors"].values()), np.float64)
    hidden = np.array(saved.get("hidden", ()), np.float64).reshape(-1, len(factors) + 2)
    return Weights(saved["bias"], factors, hidden)
