"""Sums over groups of points, and the joining of groups (union-find)."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import TOKENS_PER_CHUNK, map_chunks

_RUN = np.uint64(16)


def group_means(planes: Array, groups: Ints, count: int) -> tuple[Doubles, Doubles]:
    """Return each group's mean (count, features) and size (count,). Group -1 is left out."""
    groups = groups.reshape(-1)
    planes = planes.reshape(len(planes), groups.size)
    # Each chunk has a table of its own, so many groups call for few chunks.
    chunk = max(TOKENS_PER_CHUNK, 64 * count)
    parts = map_chunks(lambda *span: _sums(planes, groups, count, *span), groups.size, chunk)
    sums = sum(parts[1:], parts[0]) if parts else np.zeros((count, len(planes) + 1))
    sizes = sums[:, -1].copy()
    return sums[:, :-1] / np.maximum(sizes, 1)[:, None], sizes


def group_sizes(groups: Ints, count: int) -> Doubles:
    return group_means(np.empty((0, groups.size), np.float32), groups, count)[1]


def look_up(table: Array, indices: Array) -> Array:
    """Return `table[indices]` for a flat table, on all cores and with no wide copy of indices."""
    flat = indices.reshape(-1)
    found = np.empty(flat.size, table.dtype)
    map_chunks(lambda a, b: table.take(flat[a:b], out=found[a:b], mode="wrap"), flat.size)
    return found.reshape(indices.shape)


@jit
def _sums(planes: Floats, groups: Ints, count: int, start: int, stop: int) -> Doubles:
    features = planes.shape[0]
    sums = np.zeros((count, features + 1))
    # Unsigned indices need no wrapping.
    for first in range(np.uint64(start), np.uint64(stop), _RUN):
        last, differing = min(first + _RUN, np.uint64(stop)), np.int32(0)
        for point in range(first, last):
            differing |= groups[point] ^ groups[first]
        if not differing and groups[first] >= 0:  # Sums in memory would wait for each other.
            for feature in range(features):
                total = 0.0
                for point in range(first, last):
                    total += planes[feature, point]
                sums[groups[first], feature] += total
            sums[groups[first], features] += last - first
        elif differing:
            for point in range(first, last):
                if groups[point] >= 0:
                    group = np.uint32(groups[point])
                    for feature in range(features):
                        sums[group, feature] += planes[feature, point]
                    sums[group, np.uint64(features)] += 1
    return sums


@jit
def find_root(parents: Ints, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@jit
def join(parents: Ints, first: int, second: int) -> None:
    """Join two members' groups. The lower root survives, which `number_groups` relies on."""
    first, second = find_root(parents, first), find_root(parents, second)
    parents[max(first, second)] = min(first, second)


@jit
def number_groups(parents: Ints) -> int:
    """Overwrite each parent with its group's number from 0, keeping -1. Return the count."""
    count = 0
    for member in range(parents.size):
        parent = parents[member]
        if parent == member:
            parents[member] = count
            count += 1
        elif parent >= 0:
            parents[member] = parents[parent]
    return count
