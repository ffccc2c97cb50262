"""The minimum cut as on a slide. The tests hold `global_cut.py` and `max_flow.py` to it.

cut(A, B) = Σ wᵢⱼ over i in A and j in B. `weights` is W, as a dense matrix.
"""

import numpy as np

from segviewer.core.arrays import Bools, Doubles


def minimum_cut(weights: Doubles) -> tuple[Bools, float]:
    """Return one side of the lightest of all cuts, and its weight."""
    # Node 0 is on one side, and some other node is on the other.
    sides = [cut_between(weights, 0, sink) for sink in range(1, len(weights))]
    cuts = [weights[side][:, ~side].sum() for side in sides]
    return sides[np.argmin(cuts)], min(cuts)


def cut_between(weights: Doubles, source: int, sink: int) -> Bools:
    """Return the source's side of the lightest cut between two nodes (Ford and Fulkerson, 1956).

    Max-flow min-cut: when no more can flow to the sink, the edges that are full are that cut.
    """
    spare = weights.astype(float)
    while True:
        # Find the shortest paths from the source over edges with capacity to spare.
        paths, reached = {source: [source]}, [source]
        for node in reached:
            for other in np.flatnonzero(spare[node] > 0).tolist():
                if other not in paths:
                    paths[other] = [*paths[node], other]
                    reached.append(other)
        if sink not in paths:
            return np.isin(np.arange(len(weights)), reached)
        # Send as much as the narrowest edge takes. Flow can later be sent back.
        tails, heads = paths[sink][:-1], paths[sink][1:]
        flow = spare[tails, heads].min()
        spare[tails, heads] -= flow
        spare[heads, tails] += flow
