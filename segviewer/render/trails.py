"""Lines that fade along their length."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from segviewer.core.arrays import Array

_FADE_PIECES = 6
_FAINTEST = 0.15


def faded_pieces(paths: Array) -> Iterator[tuple[Array, float]]:
    """Cut (paths, points, 2) into a few stretches, and yield each with its strength, up to 1."""
    cuts = np.unique(np.linspace(0, paths.shape[1] - 1, _FADE_PIECES + 1).round().astype(int))
    for start, stop in pairwise(cuts):
        yield paths[:, start : stop + 1], float(_FAINTEST + (1 - _FAINTEST) * stop / cuts[-1])
