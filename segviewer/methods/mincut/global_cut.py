"""The exact global minimum cut, by contraction (Nagamochi, Ono and Ibaraki, 1994)."""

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
    parents, attachment = np.empty(nodes, np.int32), np.zeros(nodes)
    # A heap of the nodes not yet visited, and each one's slot in it.
    heap, slots = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    for node in range(nodes):
        parents[node] = heap[node] = slots[node] = node
    last = before_last = 0
    for waiting in range(nodes - 1, -1, -1):
        before_last, last = last, heap[0]
        _sink_from_top(heap, slots, attachment, heap[waiting], waiting)
        slots[last] = -1
        for edge in range(starts[last], starts[last + 1]):
            other = indices[edge]
            slot = slots[other]
            if slot < 0:
                continue
            # Beyond the lightest cut, the order no longer matters.
            attachment[other] = min(attachment[other] + data[edge], lightest)
            if attachment[other] == lightest and parents[last] != parents[other]:
                join(parents, last, other)
            while slot > 0 and attachment[heap[(slot - 1) // 2]] < attachment[other]:
                heap[slot] = heap[(slot - 1) // 2]
                slots[heap[slot]], slot = slot, (slot - 1) // 2
            heap[slot], slots[other] = other, slot
    join(parents, before_last, last)  # Only the last node's own cut is lighter (Stoer and Wagner).
    return parents


@jit
def _sink_from_top(heap: Ints, slots: Ints, keys: Doubles, node: int, size: int) -> None:
    slot = 0
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and keys[heap[child + 1]] > keys[heap[child]]:
            child += 1
        if keys[heap[child]] <= keys[node]:
            break
        heap[slot] = heap[child]
        slots[heap[slot]], slot = slot, child
    heap[slot], slots[node] = node, slot
