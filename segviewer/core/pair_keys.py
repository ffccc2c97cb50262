"""Unordered pairs of int32 numbers, each packed into one key so that they sort quickly."""

import numpy as np

from segviewer.core.arrays import Array, Ints


def pair_keys(first: Array, second: Array) -> Array:
    return np.asarray(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))


def distinct_keys(keys: Array) -> Array:
    """Sorts `keys` in place. `np.unique` is several times slower."""
    keys.sort()
    return np.asarray(keys[np.diff(keys, prepend=-1) != 0])


def distinct_pairs(keys: Array) -> tuple[Ints, Ints]:
    """Return each pair once, in order, with the lower number first."""
    keys = distinct_keys(keys)
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
