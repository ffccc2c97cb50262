"""The value of every cut that a threshold on one vector can make."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.graphs.sparse import degrees, leaving_weights


@dataclass(frozen=True)
class ThresholdCuts:
    """Entry i is for the cut with the i + 1 lowest nodes, A, on one side and the rest, B."""

    order: Array
    thresholds: Doubles
    cut: Doubles
    assoc_a: Doubles
    assoc_b: Doubles

    @property
    def ncut(self) -> Doubles:
        return self.cut / self.assoc_a + self.cut / self.assoc_b

    def position(self, threshold: float) -> int:
        """Return the entry whose side A holds the nodes at or under a threshold."""
        return int(np.clip(self.thresholds.searchsorted(threshold, "right"), 1, len(self.cut))) - 1


def threshold_cuts(weights: csr_array, vector: Doubles) -> ThresholdCuts:
    order = np.argsort(vector, kind="stable")
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    ordered = degrees(weights)[order]
    assoc_a, assoc_b = ordered.cumsum()[:-1], ordered[::-1].cumsum()[-2::-1]
    change = _cut_changes(weights.indptr, weights.indices, weights.data, ranks)
    # Summing from the lighter side keeps rounding small beside the assoc that divides it.
    cut = np.where(assoc_a <= assoc_b, change.cumsum()[:-1], -change[::-1].cumsum()[-2::-1])
    return ThresholdCuts(order, vector[order], np.maximum(cut, 0), assoc_a, assoc_b)


def cuts_and_assocs(weights: csr_array, clusters: Ints) -> tuple[Doubles, Doubles]:
    """Return cut(A, V − A) and assoc(A, V) for each cluster A."""
    leaving = leaving_weights(weights, clusters, int(clusters.max()) + 1)
    return leaving, np.asarray(np.bincount(clusters, degrees(weights)), float)


def cut_values(weights: csr_array, clusters: Ints) -> tuple[float, float]:
    """Return the weight between all clusters, and Ncut: the sum of each one's cut / assoc."""
    leaving, assoc = cuts_and_assocs(weights, clusters)
    return float(leaving.sum() / 2), float((leaving[assoc > 0] / assoc[assoc > 0]).sum())


@jit
def _cut_changes(starts: Ints, indices: Ints, data: Floats, ranks: Ints) -> Doubles:
    """How the cut changes as each node, in rank order, crosses to side A."""
    changes = np.empty(ranks.size)
    for node in range(ranks.size):
        change = 0.0
        for edge in range(starts[node], starts[node + 1]):
            change += data[edge] if ranks[indices[edge]] > ranks[node] else -data[edge]
        changes[ranks[node]] = change
    return changes
