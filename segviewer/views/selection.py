"""Which tokens are lit."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from segviewer.core.arrays import Bools
from segviewer.tokens.sets import Tokens

Combine = Literal["replace", "add", "subtract"]


@dataclass(frozen=True, eq=False)
class Selection:
    tokens: Tokens
    chosen: Bools = field(repr=False)
    count: int

    def among(self, tokens: Tokens) -> Bools | None:
        """Return the same part of the source in other tokens, or None if it is another source."""
        if tokens is self.tokens:
            return self.chosen
        if tokens.shape != self.tokens.shape:
            return None
        return tokens.covered_by(self.tokens.paint(self.chosen))


def combined(
    earlier: Selection | None, tokens: Tokens, chosen: Bools, how: Combine
) -> Selection | None:
    before = earlier.among(tokens) if earlier and how != "replace" else None
    if how == "subtract":
        chosen = np.zeros_like(chosen) if before is None else before & ~chosen
    elif before is not None:
        chosen = before | chosen
    count = int(np.count_nonzero(chosen))
    return Selection(tokens, chosen, count) if count else None
