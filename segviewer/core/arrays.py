"""Array types, and small operations on them.

*Planes* are float32 arrays with the feature first: (features, tokens) or (features, rows,
columns). Each feature is then contiguous, which lets compiled loops use vector instructions.
"""

from functools import lru_cache
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]

SPREAD_SAMPLE = 4096


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def sample_indices(count: int, size: int, seed: int = 0) -> Array:
    """Return every index below `count`, or one at random from each of `size` equal stretches."""
    if count <= size:
        return np.arange(count)
    return _kept_sample(count, size, seed).copy() if size <= 200_000 else _sample(count, size, seed)


def _sample(count: int, size: int, seed: int) -> Array:
    edges = np.arange(size + 1) * count // size
    return edges[:-1] + (np.random.default_rng(seed).random(size) * np.diff(edges)).astype(np.intp)


_kept_sample = lru_cache(maxsize=24)(_sample)  # Every move of a slider asks for the same ones.


def spread(planes: Array, reach: float = np.inf) -> float:
    """Return the root-mean-square distance of the points from their mean, from a sample.

    A few points that lie farther out than `reach`, and far from all the rest, have no say.
    """
    if planes.size == 0:
        return 0.0
    sample = planes.take(sample_indices(planes.shape[1], SPREAD_SAMPLE), axis=1)
    if reach < np.inf:
        ordered, middle = np.sort(sample), (sample.shape[1] - 1) // 2  # Quicker than `np.median`.
        median = (ordered[:, middle] + ordered[:, -1 - middle]) / 2
        distances = np.linalg.norm(sample - median[:, None], axis=0)
        if distances.max() > reach:
            sample = sample[:, distances <= max(reach, 3 * float(np.quantile(distances, 0.99)))]
    return float(np.sqrt(sample.var(axis=1, dtype=np.float64).sum()))


def distances_between(these: Array, those: Array) -> Doubles:
    """Return (these, those) for a few hundred points each. SciPy's `cdist` is slow to load."""
    squares = np.zeros((len(these), len(those)))
    for first, second in zip(these.T.astype(np.float64), those.T, strict=True):
        squares += np.square(first[:, None] - second)
    return np.sqrt(squares)


def rounded(value: float) -> float:
    """Keep three digits, so that a value taken from the data can be read and typed again."""
    return float(f"{value:.3g}")


def expit(odds: Array | float) -> Array:
    """Return the chance for some log odds. SciPy is slow to load, so it loads only now."""
    from scipy import special

    return cast(Array, special.expit(odds))
