"""The loops of k-means: find each point's nearest centre, and sum what each centre gets."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks

_BLOCK = 1024  # Small enough that a block's distances stay in the fastest cache.
_FEW_CENTRES = 16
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


def further_than(planes: Floats, centres: Doubles, limit: float) -> Array:
    """Return the points whose squared distance from every centre is over a limit."""
    narrow = np.ascontiguousarray(centres, np.float32)

    def among(start: int, stop: int) -> Array:
        distances = np.empty(stop - start, np.float32)
        _nearest(planes, narrow, _NO_FLOATS, _NO_INTS, distances, start, stop)
        return start + np.flatnonzero(distances > limit)

    return np.concatenate(map_chunks(among, planes.shape[1]))


def _run(
    planes: Floats, centres: Doubles, weights: Floats, clusters: Ints, distances: Floats
) -> list[Doubles]:
    narrow = np.ascontiguousarray(centres, np.float32)
    return map_chunks(
        lambda a, b: _nearest(planes, narrow, weights, clusters[a:b], distances[a:b], a, b),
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
    least, nearest = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.int32)
    ones, scratch = np.ones(_BLOCK, np.float32), np.zeros((5, _BLOCK), np.float32)
    for first in range(start, stop, _BLOCK):
        size = min(_BLOCK, stop - first)
        least[:], nearest[:] = np.inf, 0
        for centre in range(0, count, 4):
            _try_four(planes, first, size, centres, centre, scratch, least, nearest)

        if clusters.size:
            _copy(nearest, clusters[first - start :][:size])
        elif distances.size:
            _copy(least, distances[first - start :][:size])
        else:
            shares = weights[first:] if weights.size else ones
            if size == _BLOCK and features <= 3 and count <= _FEW_CENTRES:
                xs, ys, zs = _first_three(planes, first, scratch[4])
                _add_by_centre(xs, ys, zs, shares, least, nearest, centres, table)
                continue
            for point in range(size):
                owner, share = np.uint32(nearest[point]), np.float64(shares[point])
                for feature in range(features):
                    table[owner, feature] += share * planes[feature, np.uint64(first + point)]
                table[owner, features] += share
                table[owner, features + 1] += share * least[point]
    return table


@jit
def _try_four(
    planes: Floats,
    first: int,
    size: int,
    centres: Floats,
    centre: int,
    scratch: Floats,
    least: Floats,
    nearest: Ints,
) -> None:
    """Offer a block of points four centres at once, as loading the points is most of the cost.

    The first three features, which are usually all, go through one loop. The rest are summed into
    the first four rows of `scratch`, whose last row is zeros and stands for a missing feature.
    """
    count, features = centres.shape
    for row in range(4):
        for feature in range(3, features):
            values, value = planes[feature, first:], centres[min(centre + row, count - 1), feature]
            kept = np.float32(feature > 3)
            for point in range(size):
                scratch[row, point] = kept * scratch[row, point] + (values[point] - value) ** 2

    xs, ys, zs = _first_three(planes, first, scratch[4])
    four = (
        _lead(centres, centre),
        _lead(centres, centre + 1),
        _lead(centres, centre + 2),
        _lead(centres, centre + 3),
    )
    for point in range(size):
        x, y, z, best, owner = xs[point], ys[point], zs[point], least[point], nearest[point]
        for row in range(4):
            number, at_x, at_y, at_z = four[row]
            squared = scratch[row, point] + (x - at_x) ** 2 + (y - at_y) ** 2 + (z - at_z) ** 2
            owner = number if squared < best else owner
            best = squared if squared < best else best
        least[point], nearest[point] = best, owner


@jit
def _add_by_centre(
    xs: Floats,
    ys: Floats,
    zs: Floats,
    shares: Floats,
    least: Floats,
    nearest: Ints,
    centres: Floats,
    table: Doubles,
) -> None:
    """Sum a whole block with one vector loop for each centre, which beats going point by point.

    It sums offsets from the centre, which are small enough for float32.
    """
    features = centres.shape[1]
    for centre in range(len(centres)):
        number, at_x, at_y, at_z = _lead(centres, centre)
        x = y = z = size = cost = np.float32(0)
        for point in range(least.size):
            share = shares[point] * np.float32(nearest[point] == number)
            x += share * (xs[point] - at_x)
            y += share * (ys[point] - at_y)
            z += share * (zs[point] - at_z)
            size += share
            cost += share * least[point]
        for feature in range(features):
            table[centre, feature] += (
                np.float64(size) * centres[centre, feature] + (x, y, z)[feature]
            )
        table[centre, features] += size
        table[centre, features + 1] += cost


@jit
def _copy(source: Array, target: Array) -> None:
    """Assigning a slice would be slow both to compile and to run."""
    for point in range(target.size):
        target[point] = source[point]


@jit
def _first_three(planes: Floats, first: int, zeros: Floats) -> tuple[Floats, Floats, Floats]:
    ys = planes[1, first:] if len(planes) > 1 else zeros
    return planes[0, first:], ys, planes[2, first:] if len(planes) > 2 else zeros


@jit
def _lead(centres: Floats, centre: int) -> tuple[np.int32, np.float32, np.float32, np.float32]:
    """Return a centre's number and first three features. The last centre stands for any beyond."""
    centre, features, zero = min(centre, len(centres) - 1), centres.shape[1], np.float32(0)
    y = centres[centre, 1] if features > 1 else zero
    z = centres[centre, 2] if features > 2 else zero
    return np.int32(centre), centres[centre, 0], y, z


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
