"""The loops of k-means: find each point's nearest centre, and sum what each centre gets."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    WIDE,
    Lanes,
    aligned_zeros,
    count,
    first_of,
    load_wide,
    minimum,
    repeated_wide,
    store,
    total,
    where,
)
from segviewer.core.work import map_chunks

T = TypeVar("T")

_TERMS_PER_CHUNK = 1 << 21
_NO_FLOATS, _NO_INTS = np.empty(0, np.float32), np.empty(0, np.int32)


class Assignment(NamedTuple):
    """A row for each centre, of its points' sums and then their number; and the points' cost."""

    table: Doubles
    cost: float

    @property
    def sums(self) -> Doubles:
        return self.table[:, :-1]

    @property
    def sizes(self) -> Doubles:
        return self.table[:, -1]


class Membership:
    """Which centre each point belongs to. As few change, only they update the centres' sums."""

    def __init__(self, planes: Floats, weights: Floats | None = None) -> None:
        self._planes, self._weights = planes, _NO_FLOATS if weights is None else weights
        self._owners = np.zeros(planes.shape[1] + WIDE, np.float32)  # From 1, or 0 for none yet.
        self._table: Doubles = np.zeros(1)

    def assign(self, centres: Doubles) -> Assignment:
        state = self._planes, np.ascontiguousarray(centres, np.float32), self._weights, self._owners
        changes, costs = zip(*_in_chunks(partial(_reassign, *state), *state[:2]), strict=True)
        self._table = sum(changes, self._table)
        return Assignment(self._table, sum(costs))


def nearest_centres(planes: Floats, centres: Doubles) -> Ints:
    clusters, narrow = (
        np.empty(planes.shape[1], np.int32),
        np.ascontiguousarray(centres, np.float32),
    )
    _in_chunks(lambda a, b: _find(planes, narrow, clusters[a:b], _NO_FLOATS, a, b), planes, narrow)
    return clusters


def squared_distances(planes: Floats, centres: Doubles) -> Floats:
    """Return each point's squared distance from its nearest centre."""
    squares, narrow = (
        np.empty(planes.shape[1], np.float32),
        np.ascontiguousarray(centres, np.float32),
    )
    _in_chunks(lambda a, b: _find(planes, narrow, _NO_INTS, squares[a:b], a, b), planes, narrow)
    return squares


def further_than(planes: Floats, centres: Doubles, limit: float) -> Array:
    """Return the points whose squared distance from every centre is over a limit."""
    narrow = np.ascontiguousarray(centres, np.float32)

    def among(start: int, stop: int) -> Array:
        distances = np.empty(stop - start, np.float32)
        _find(planes, narrow, _NO_INTS, distances, start, stop)
        return start + np.flatnonzero(distances > limit)

    return np.concatenate(_in_chunks(among, planes, narrow))


def _in_chunks(work: Callable[[int, int], T], planes: Floats, centres: Floats) -> list[T]:
    """Chunks are whole blocks, and hold enough work to be worth handing to another thread."""
    count = planes.shape[1]
    size = WIDE * min(max(_TERMS_PER_CHUNK // (centres.size * WIDE), 4 * len(centres)), 2048)
    return [work(0, count)] if 0 < count <= size else map_chunks(work, count, size)


@inlined
def _copy_block(planes: Floats, first: int, size: int, block: Floats) -> None:
    for feature in range(len(planes)):
        if size == WIDE:
            store(block, (feature, 0), load_wide(planes, (feature, first)))
        else:
            for point in range(WIDE):
                block[feature, point] = planes[feature, first + min(point, size - 1)]


@inlined
def squares_from(planes: Floats, first: int, centres: Floats, centre: int) -> Lanes:
    squares = repeated_wide(0)
    for feature in range(centres.shape[1]):
        offsets = load_wide(planes, (feature, first)) - centres[centre, feature]
        squares += offsets * offsets
    return squares


@inlined
def _nearest(block: Floats, centres: Floats) -> tuple[Lanes, Lanes]:
    """Return each point's nearest centre, from 1, and its squared distance from it."""
    nearest, least = repeated_wide(1), repeated_wide(np.inf)
    for centre in range(len(centres)):
        squares = squares_from(block, 0, centres, centre)
        nearest, least = where(squares < least, centre + 1, nearest), minimum(squares, least)
    return nearest, least


@jit
def _find(
    planes: Floats, centres: Floats, clusters: Ints, distances: Floats, start: int, stop: int
) -> None:
    """Fill `clusters` or `distances`, whichever has room, for the points from `start`."""
    block, found = aligned_zeros(len(planes), WIDE), aligned_zeros(1, WIDE)[0]
    for first in range(start, stop, WIDE):
        size, at = min(WIDE, stop - first), np.uint64(first - start)
        _copy_block(planes, first, size, block)
        nearest, least = _nearest(block, centres)
        store(found, (0,), nearest - 1 if clusters.size else least)
        for point in range(np.uint64(size if clusters.size else 0)):
            clusters[at + point] = found[point]
        for point in range(np.uint64(size if distances.size else 0)):
            distances[at + point] = found[point]


@jit
def _reassign(
    planes: Floats, centres: Floats, weights: Floats, owners: Floats, start: int, stop: int
) -> tuple[Doubles, float]:
    """Update `owners`. Return how each centre's sums and size change, and the points' cost."""
    features, cost = len(planes), 0.0
    changes = np.zeros((len(centres) + 1, features + 1))
    block, scratch = aligned_zeros(features + 1, WIDE), aligned_zeros(3, WIDE)
    shares, found, numbers = scratch[0], scratch[1], scratch[2]
    for point in range(WIDE):
        shares[point], numbers[point], block[features, point] = 1, point, 1  # Ones sum to sizes.
    for first in range(start, stop, WIDE):
        size = min(WIDE, stop - first)
        _copy_block(planes, first, size, block)
        _copy_shares(weights, first, size, shares)
        nearest, least = _nearest(block, centres)
        cost += np.float64(total(least * load_wide(shares, (0,))))
        moved = (nearest != load_wide(owners, (first,))) & (load_wide(numbers, (0,)) < size)
        store(found, (0,), nearest)
        if owners[first] == 0 and not weights.size:
            _add_groups(block, shares, nearest, found, changes)
        else:
            for _ in range(count(moved)):
                point = first_of(moved)
                old, new = np.uint32(owners[first + point]), np.uint32(found[point])
                for feature in range(features + 1):
                    value = np.float64(shares[point]) * block[feature, point]
                    changes[new, feature] += value
                    if old:
                        changes[old, feature] -= value
                moved = moved & (load_wide(numbers, (0,)) > point)
        store(owners, (first,), nearest)
    return changes[1:], cost


@inlined
def _copy_shares(weights: Floats, first: int, size: int, shares: Floats) -> None:
    """Each point's weight. They stay 1 if there are none, and are 0 past the last point."""
    if weights.size and size == WIDE:
        store(shares, (0,), load_wide(weights, (first,)))
    for point in range(size if weights.size and size < WIDE else 0):
        shares[point] = weights[first + point]
    for point in range(size, WIDE):
        shares[point] = 0


@inlined
def _add_groups(
    block: Floats, shares: Floats, owners: Lanes, listed: Floats, changes: Doubles
) -> None:
    """Add all of a block's points to their owners' sums, an owner at a time."""
    waiting = load_wide(shares, (0,)) > 0
    while count(waiting):
        point = first_of(waiting)
        owner = listed[point]
        own_shares = where(owners == owner, load_wide(shares, (0,)), 0)
        weight = np.float64(total(own_shares))
        for feature in range(len(block)):
            # Offsets from one of the points are small enough to be summed as float32.
            value = block[feature, point]
            offsets = total(own_shares * (load_wide(block, (feature, 0)) - value))
            changes[np.uint32(owner), feature] += weight * value + offsets
        waiting = waiting & (owners != owner)


@jit
def moved_to_means(centres: Doubles, table: Doubles) -> tuple[Doubles, float, float]:
    """Return the new centres, how much the cost falls, and the longest move. Empty ones stay."""
    means, gain, longest = centres.copy(), 0.0, 0.0
    for centre in range(len(centres)):
        size, squared = table[centre, -1], 0.0
        for feature in range(centres.shape[1] if size > 0 else 0):
            means[centre, feature] = table[centre, feature] / size
            squared += (means[centre, feature] - centres[centre, feature]) ** 2
        gain, longest = gain + size * squared, max(longest, squared)
    return means, gain, np.sqrt(longest)
