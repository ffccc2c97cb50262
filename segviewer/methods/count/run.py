"""Numbers the tokens in reading order."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Ints
from segviewer.core.errors import Error
from segviewer.core.text import quantity
from segviewer.features.space import FeatureSpace
from segviewer.methods.count.parameters import Count
from segviewer.methods.steps import Outcome, Run, Step


@dataclass(frozen=True, eq=False, kw_only=True)
class CountStep(Step):
    def clusters(self) -> Ints:
        return np.arange(self.space.tokens.count, dtype=np.int32)


def run(space: FeatureSpace, method: Count) -> Run:
    tokens = space.tokens
    if tokens.kind.on_grid:
        raise Error(
            "counting would give every pixel a label of its own; choose blobs as the tokens"
        )
    yield from ()  # Its only step is the last, which the pipeline yields.
    text = f"Count: {quantity(tokens.count, tokens.noun)}, each with a label of its own."
    return Outcome(step=CountStep(text=text, space=space), method=method)
