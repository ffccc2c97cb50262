"""The exact minimum cut between two sets of nodes, by push-relabel (Goldberg and Tarjan, 1988).

Indices are unsigned throughout, which spares the compiled loops a test on every access.
"""

import numpy as np
from scipy.sparse import block_array, csr_array

from segviewer.core.arrays import Array, Bools, Doubles, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint

_VISITS_PER_NODE = 1.5  # After this much pushing, heights are stale and worth measuring again.


def minimum_cut_between(
    weights: csr_array,
    sources: Bools,
    sinks: Bools,
    pulls: Doubles | None = None,
    ties: Array | None = None,
) -> Bools:
    """Return the smallest sinks' side of a minimum cut. `weights` must have sorted indices.

    A node's pull is the weight of an edge to the sinks, or if it is negative, to the sources.
    `ties` is (2, pairs) of joined nodes: if the first is on the sources' side, so is the second.
    """
    excess = np.where(sources, np.inf, 0.0)
    weights = weights.astype(np.float64, copy=True)
    if ties is not None and ties.size:
        # No cut can afford one. It is finite, since flows are taken from it.
        weights[ties[0], ties[1]] = 1 + 2 * (
            weights.sum() + (0 if pulls is None else np.abs(pulls).sum())
        )
    if pulls is not None:
        # The sources' edges are full from the start. The sinks' lead to one more node.
        to_sink = csr_array(np.maximum(pulls, 0)[None])
        weights = block_array([[weights, to_sink.T], [to_sink, None]], format="csr")
        weights.sort_indices()
        excess, sinks = np.append(excess + np.maximum(-pulls, 0), 0), np.append(sinks, True)
    return _cut_network(weights, excess, sinks)[: len(sources)]


def _cut_network(weights: csr_array, excess: Doubles, sinks: Bools) -> Bools:
    starts, indices = weights.indptr.astype(np.uint64), weights.indices.astype(np.uint32)
    network = starts, indices, _opposite_edges(starts, indices), weights.data
    heights = np.empty(len(excess), np.int32)
    while True:
        checkpoint()
        reached = _measure_heights(*network, sinks, heights)
        furthest_first = reached[np.count_nonzero(sinks) :][::-1]
        active = furthest_first[excess.take(furthest_first) > 0]
        if active.size == 0:
            return heights < len(heights)
        _push(*network, excess, heights, active, int(_VISITS_PER_NODE * reached.size))


@jit
def _opposite_edges(starts: Array, indices: Array) -> Array:
    opposite, reached = np.empty_like(indices), starts.copy()
    for edge in range(indices.size):
        opposite[edge] = reached[indices[edge]]
        reached[indices[edge]] += 1
    return opposite


@jit
def _measure_heights(
    starts: Array, indices: Array, opposite: Array, spare: Doubles, sinks: Bools, heights: Ints
) -> Array:
    """Set each height to the distance from a sink. Return the nodes in reach, nearest first."""
    nodes, stops = heights.size, starts[1:]
    queue, size = np.empty(nodes, np.uint32), 0
    for node in range(nodes):
        heights[node] = 0 if sinks[node] else nodes
        if sinks[node]:
            queue[size] = node
            size += 1
    head = 0
    while head < size:
        here = queue[head]
        head += 1
        above = heights[here] + 1
        for edge in range(starts[here], stops[here]):
            other = indices[edge]
            if heights[other] == nodes and spare[opposite[edge]] > 0:
                heights[other], queue[size] = above, other
                size += 1
    return queue[:size]


@jit
def _push(
    starts: Array,
    indices: Array,
    opposite: Array,
    spare: Doubles,
    excess: Doubles,
    heights: Ints,
    active: Array,
    visits: int,
) -> None:
    """Push excess downhill, first in first out. A node that cannot shed all of its own rises."""
    nodes, stops, count = heights.size, starts[1:], active.size
    current, following = np.empty(nodes + 1, np.uint32), np.empty(nodes + 1, np.uint32)
    for place in range(count):
        current[place] = active[place]
    while count > 0 and visits > 0:
        queued = 0
        for node in current[:count]:
            left, height, lowest = excess[node], heights[node], nodes - 1
            for edge in range(starts[node], stops[node]):
                other, room = indices[edge], spare[edge]
                other_height = heights[other]
                if (room > 0) & (other_height < height):
                    amount = min(left, room)
                    spare[edge] = room - amount
                    spare[opposite[edge]] += amount
                    following[queued] = other
                    queued += (excess[other] == 0) & (other_height > 0)
                    excess[other] += amount
                    left -= amount
                    if left == 0:
                        break
                else:
                    lowest = min(lowest, other_height if room > 0 else nodes)
            excess[node] = left
            if left > 0:
                heights[node], following[queued] = lowest + 1, node
                queued += lowest + 1 < nodes
        visits -= count
        current, following, count = following, current, queued
