"""The exact global minimum cut, by contraction (Nagamochi, Ono and Ibaraki, 1994)."""

import heapq

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Bools, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint
from segviewer.graphs.sparse import contract, degrees


def global_minimum_cut(weights: csr_array) -> tuple[Bools, float]:
    """Return one side of the lightest cut of a connected graph, and the cut's weight.

    Every node's degree is a cut. Edges that no lighter cut can cross are contracted, until one
    node is left.
    """
    owners = np.arange(weights.shape[0], dtype=np.int32)
    side, lightest = owners == 0, np.inf
    while weights.shape[0] > 1:
        checkpoint()
        own = degrees(weights)
        if own.min() < lightest:
            side, lightest = owners == own.argmin(), float(own.min())
        groups = _safe_contractions(weights.indptr, weights.indices, weights.data, own, lightest)
        weights = contract(weights, groups, number_groups(groups))
        owners = groups[owners]
    return side, lightest


@jit
def _safe_contractions(
    starts: Ints, indices: Ints, data: Floats, own: Doubles, lightest: float
) -> Ints:
    """Visit nodes in order of attachment to those visited.

    A node's attachment, just after an edge adds to it, bounds any cut across that edge from below.
    """
    nodes = own.size
    parents, visited = np.empty(nodes, np.int32), np.zeros(nodes, np.bool_)
    for node in range(nodes):
        parents[node] = node
    attachment = np.zeros(nodes)
    queue = [(0.0, 0)]
    last = before_last = 0
    while queue:
        node = heapq.heappop(queue)[1]
        if visited[node]:
            continue
        visited[node], before_last, last = True, last, node
        for edge in range(starts[node], starts[node + 1]):
            other = np.int64(indices[edge])
            if not visited[other]:
                was_short = attachment[other] < lightest
                attachment[other] += data[edge]
                if attachment[other] >= lightest:
                    join(parents, node, other)
                if was_short:  # Beyond the lightest cut, the order no longer matters.
                    heapq.heappush(queue, (-min(attachment[other], lightest), other))
    join(parents, before_last, last)  # Only the last node's own cut is lighter (Stoer and Wagner).
    return parents
