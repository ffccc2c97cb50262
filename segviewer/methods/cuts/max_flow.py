"""The exact minimum cut between two sets of nodes, by push-relabel (Goldberg and Tarjan, 1988)."""

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Bools, Doubles, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint


def minimum_cut_between(weights: csr_array, sources: Bools, sinks: Bools) -> Bools:
    """Return the smallest sinks' side of a minimum cut. `weights` must have sorted indices."""
    starts, indices = weights.indptr, weights.indices
    spare, opposite = weights.data.astype(np.float64), _opposite_edges(starts, indices)
    excess = np.where(sources, np.inf, 0.0)
    heights = np.empty(len(excess), np.int32)
    while _push_for_a_while(starts, indices, opposite, spare, excess, heights, sinks):
        checkpoint()
    return heights < len(heights)


@jit
def _opposite_edges(starts: Ints, indices: Ints) -> Ints:
    opposite, reached = np.empty_like(indices), starts.copy()
    for edge in range(indices.size):
        opposite[edge] = reached[indices[edge]]
        reached[indices[edge]] += 1
    return opposite


@jit
def _push_for_a_while(
    starts: Ints,
    indices: Ints,
    opposite: Ints,
    spare: Doubles,
    excess: Doubles,
    heights: Ints,
    sinks: Bools,
) -> bool:
    """Set each height to the distance from a sink, then push downhill. Return False when done."""
    nodes = heights.size
    queue, size = np.empty(nodes, np.int32), 0
    for node in range(nodes):
        heights[node] = 0 if sinks[node] else nodes
        if sinks[node]:
            queue[size] = node
            size += 1
    head = 0
    while head < size:
        node = queue[head]
        head += 1
        for edge in range(starts[node], starts[node + 1]):
            other = indices[edge]
            if heights[other] == nodes and spare[opposite[edge]] > 0:
                heights[other], queue[size] = heights[node] + 1, other
                size += 1

    # Furthest first, so that one wave carries excess all the way down.
    busy = False
    for _ in range(4):
        for place in range(size - 1, -1, -1):
            node = queue[place]
            if excess[node] == 0 or sinks[node] or heights[node] >= nodes:
                continue
            busy, lowest = True, nodes - 1
            for edge in range(starts[node], starts[node + 1]):
                other = indices[edge]
                if spare[edge] > 0 and heights[other] < heights[node]:
                    amount = min(excess[node], spare[edge])
                    spare[edge] -= amount
                    spare[opposite[edge]] += amount
                    excess[node] -= amount
                    excess[other] += amount
                    if excess[node] == 0:
                        break
                elif spare[edge] > 0:
                    lowest = min(lowest, heights[other])
            if excess[node] > 0:
                heights[node] = lowest + 1
    return busy
