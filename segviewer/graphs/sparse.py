"""Operations on a symmetric weight matrix W."""

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import jit


def degrees(weights: csr_array) -> Doubles:
    return _row_sums(weights.indptr, weights.data)


def pieces(weights: csr_array) -> tuple[Ints, int]:
    """Return each node's connected piece, and the number of pieces."""
    parents = _link(weights.indptr, weights.indices)
    return parents, number_groups(parents)


def members_by_group(groups: Ints) -> list[Array]:
    """Return the members of each group, largest group first."""
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    return sorted(members, key=len, reverse=True)


def subgraph(weights: csr_array, nodes: Array) -> csr_array:
    """Return the graph on some nodes, given in ascending order."""
    if len(nodes) == weights.shape[0]:
        return weights
    groups = np.full(weights.shape[0], -1, np.int32)
    groups[nodes] = np.arange(len(nodes))
    return contract(weights, groups, len(nodes))


def leaving_weights(weights: csr_array, groups: Ints, count: int) -> Doubles:
    """Return the weight of the edges from each group to all the others."""
    data, _, starts = _contract(weights.indptr, weights.indices, weights.data, groups, count)
    return _row_sums(starts, data)


def contract(weights: csr_array, groups: Ints, count: int) -> csr_array:
    """Make each group one node, summing the edges between groups. Group -1 is dropped."""
    parts = _contract(weights.indptr, weights.indices, weights.data, groups, count)
    return csr_array(parts, shape=(count, count))


@jit
def _row_sums(starts: Ints, data: Floats) -> Doubles:
    sums = np.zeros(starts.size - 1)
    for node in range(sums.size):
        total = 0.0
        for weight in data[starts[node] : starts[node + 1]]:
            total += weight
        sums[node] = total
    return sums


@jit
def _link(starts: Ints, indices: Ints) -> Ints:
    parents = np.empty(starts.size - 1, np.int32)
    for node in range(parents.size):
        parents[node] = node
        for edge in range(starts[node], starts[node + 1]):
            if indices[edge] < node and parents[indices[edge]] != parents[node]:
                join(parents, node, indices[edge])
    return parents


@jit
def _contract(
    starts: Ints, indices: Ints, data: Floats, groups: Ints, count: int
) -> tuple[Floats, Ints, Ints]:
    # A linked list of each group's members.
    heads, following = np.full(count, -1, np.int32), np.empty(groups.size, np.int32)
    room = 0
    for node in range(groups.size - 1, -1, -1):
        if groups[node] >= 0:
            following[node], heads[groups[node]] = heads[groups[node]], node
            room += starts[node + 1] - starts[node]

    new_starts, totals = np.zeros(count + 1, np.int32), np.zeros(count)
    new_indices, new_data = np.empty(room, np.int32), np.empty(room, np.float32)
    found = 0
    for group in range(count):
        node = heads[group]
        while node >= 0:
            for edge in range(starts[node], starts[node + 1]):
                other = groups[indices[edge]]
                if other >= 0 and other != group:
                    if totals[other] == 0:
                        new_indices[found] = other
                        found += 1
                    totals[other] += data[edge]
            node = following[node]
        for edge in range(new_starts[group], found):
            new_data[edge], totals[new_indices[edge]] = totals[new_indices[edge]], 0
        new_starts[group + 1] = found
    return new_data[:found].copy(), new_indices[:found].copy(), new_starts
