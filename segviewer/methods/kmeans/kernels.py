"""The loops of k-means: find each point's nearest centre, and sum what each centre gets."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks

_BLOCK = 1024  # Small enough that a block's distances stay in the fastest cache.
_NO_FLOATS, _NO_INTS = np.empty(0, np.float32), np.empty(0, np.int32)


@dataclass(frozen=True)
class Assignment:
    """For each centre, its points' sum and number, and their squared distances from it."""

    sums: Doubles
    sizes: Doubles
    cost: float


def assign(planes: Floats, centres: Doubles, weights: Floats | None = None) -> Assignment:
    weights = _NO_FLOATS if weights is None else weights
    table = sum(_run(planes, centres, weights, _NO_INTS, _NO_FLOATS), np.zeros(1))
    return Assignment(table[:, :-2], table[:, -2], float(table[:, -1].sum()))


def nearest_centres(planes: Floats, centres: Doubles) -> Ints:
    clusters = np.empty(planes.shape[1], np.int32)
    _run(planes, centres, _NO_FLOATS, clusters, _NO_FLOATS)
    return clusters


def squared_distances(planes: Floats, centres: Doubles) -> Floats:
    """Return each point's squared distance from its nearest centre."""
    distances = np.empty(planes.shape[1], np.float32)
    _run(planes, centres, _NO_FLOATS, _NO_INTS, distances)
    return distances


def _run(
    planes: Floats, centres: Doubles, weights: Floats, clusters: Ints, distances: Floats
) -> list[Doubles]:
    narrow = np.ascontiguousarray(centres, np.float32)
    return map_chunks(
        lambda *span: _nearest(planes, narrow, weights, clusters, distances, *span),
        planes.shape[1],
        max(TOKENS_PER_CHUNK // 2, 256 * len(centres)),
    )


@jit
def _nearest(
    planes: Floats,
    centres: Floats,
    weights: Floats,
    clusters: Ints,
    distances: Floats,
    start: int,
    stop: int,
) -> Doubles:
    """Fill `clusters` or `distances` if either has room; otherwise return the centres' sums."""
    count, features = centres.shape
    table = np.zeros((count, features + 2))
    squared, least = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    nearest, shares = np.empty(_BLOCK, np.int32), np.empty(_BLOCK, np.float32)
    for first in range(start, stop, _BLOCK):
        size = min(_BLOCK, stop - first)
        for point in range(size):
            least[point], nearest[point], squared[point], shares[point] = np.inf, 0, 0, 1
        for centre in range(count):
            for feature in range(features - 1):
                values, value = planes[feature, first:], centres[centre, feature]
                for point in range(size):
                    squared[point] += (values[point] - value) ** 2
            values, value = planes[features - 1, first:], centres[centre, features - 1]
            for point in range(size):
                total = squared[point] + (values[point] - value) ** 2
                closer = total < least[point]
                nearest[point] = np.int32(centre) if closer else nearest[point]
                least[point] = total if closer else least[point]
                squared[point] = 0

        if clusters.size:
            for point in range(size):
                clusters[first + point] = nearest[point]
        elif distances.size:
            for point in range(size):
                distances[first + point] = least[point]
        else:
            for point in range(size if weights.size else 0):
                shares[point] = weights[first + point]
            for point in range(size):
                owner, share = np.uint32(nearest[point]), np.float64(shares[point])
                for feature in range(features):
                    table[owner, feature] += share * planes[feature, np.uint64(first + point)]
                table[owner, features] += share
                table[owner, features + 1] += share * least[point]
    return table


@jit
def costs_with_each(planes: Floats, weights: Floats, least: Floats, candidates: Floats) -> Doubles:
    """Return the cost if each candidate were added to centres that are `least` squared away."""
    costs, squared = np.zeros(len(candidates)), np.zeros(_BLOCK, np.float32)
    for first in range(0, least.size, _BLOCK):
        size = min(_BLOCK, least.size - first)
        shares, so_far = weights[first:], least[first:]
        for candidate in range(len(candidates)):
            for feature in range(len(planes)):
                values, value = planes[feature, first:], candidates[candidate, feature]
                for point in range(size):
                    squared[point] += (values[point] - value) ** 2
            total = 0.0
            for point in range(size):
                closer = squared[point] < so_far[point]
                total += shares[point] * (squared[point] if closer else so_far[point])
                squared[point] = 0
            costs[candidate] += total
    return costs
