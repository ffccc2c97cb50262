"""The merge hierarchy: remove the least likely border, judge the new region's borders, repeat.

A border is judged by the edge along it and by the regions on its two sides, with fitted weights.
"""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Doubles, Ints, expit
from segviewer.core.groups import number_groups
from segviewer.core.jit import jit
from segviewer.maps.weights import Weights
from segviewer.postprocess.adjacency import Adjacency
from segviewer.postprocess.evidence import border_evidence, join_regions


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The merges of `leaf_count` regions, in order. Regions that never touch are never merged.

    merges: (merges, 2), the lowest leaf of each of the two regions, the lower first.
    heights: the chance that the border removed was a true boundary, raised so that it never falls.
    evidence: (merges, pieces of evidence), what that chance was judged from.
    """

    leaf_count: int
    merges: Ints
    heights: Doubles
    evidence: Doubles

    @property
    def nbytes(self) -> int:
        return self.merges.nbytes + self.heights.nbytes + self.evidence.nbytes

    def merges_at(self, detail: float) -> int:
        """Return how many merges a detail makes. At 100 every leaf stays apart."""
        return int(np.count_nonzero(100 * (1 - self.heights) > detail))

    def after(self, merge_count: int) -> tuple[Ints, int]:
        """Return each leaf's segment from 0 after the first merges, and their count."""
        made = self.merges[:merge_count]
        parents = np.arange(self.leaf_count, dtype=np.int32)
        parents[made[:, 1]] = made[:, 0]
        return parents, number_groups(parents)


def build_hierarchy(adjacency: Adjacency, weights: Weights) -> Hierarchy:
    regions, pairs, borders, context = adjacency
    merges, evidence, odds = _merge_all(
        regions.copy(), pairs.copy(), borders.copy(), context, weights.factors, weights.hidden
    )
    chances = expit(weights.bias + odds)
    # No border is certain, so a detail of 0 removes them all.
    heights = np.maximum.accumulate(np.minimum(chances, 1 - 1e-9))
    return Hierarchy(len(regions), merges, heights, evidence)


@jit
def evidence_odds(evidence: Doubles, factors: Doubles, hidden: Doubles) -> float:
    """Return the log odds of a true boundary, but for the weights' bias."""
    odds = (evidence * factors).sum()
    for unit in range(len(hidden)):
        total = hidden[unit, -2]
        for index in range(len(evidence)):
            total += hidden[unit, index] * evidence[index]
        odds += hidden[unit, -1] * max(total, 0.0)
    return float(odds)


@jit
def _merge_all(
    regions: Doubles,
    pairs: Ints,
    borders: Doubles,
    context: Doubles,
    factors: Doubles,
    hidden: Doubles,
) -> tuple[Ints, Doubles, Doubles]:
    """A border that is gone has infinite odds. There are few enough to search them every time."""
    odds = np.empty(len(pairs))
    for border in range(len(pairs)):
        one, other = pairs[border]
        evidence = border_evidence(regions[one], regions[other], borders[border], context)
        odds[border] = evidence_odds(evidence, factors, hidden)

    most = min(len(regions), len(pairs))
    merges, reasons, made = np.empty((most, 2), np.int32), np.empty((most, len(factors))), 0
    odds_when_made = np.empty(most)
    border_with, neighbours = np.full(len(regions), -1), np.empty(len(regions), np.int32)
    while made < most:
        weakest = odds.argmin()
        if odds[weakest] == np.inf:
            break
        kept, gone = pairs[weakest].min(), pairs[weakest].max()
        merges[made], odds_when_made[made] = (kept, gone), odds[weakest]
        reasons[made] = border_evidence(regions[kept], regions[gone], borders[weakest], context)
        made += 1
        join_regions(regions[kept], regions[gone], borders[weakest])
        odds[weakest], pairs[weakest] = np.inf, -1

        found = 0
        for border in range(len(pairs)):
            one, other = pairs[border, 0], pairs[border, 1]
            if (one == kept) | (one == gone) | (other == kept) | (other == gone):
                neighbour = other if (one == kept) | (one == gone) else one
                if border_with[neighbour] < 0:
                    pairs[border, 0], pairs[border, 1] = kept, neighbour
                    border_with[neighbour], neighbours[found] = border, neighbour
                    found += 1
                else:  # It touched both, and its two borders become one.
                    borders[border_with[neighbour]] += borders[border]
                    odds[border], pairs[border] = np.inf, -1
        for neighbour in neighbours[:found]:
            border, border_with[neighbour] = border_with[neighbour], -1
            evidence = border_evidence(regions[kept], regions[neighbour], borders[border], context)
            odds[border] = evidence_odds(evidence, factors, hidden)
    return merges[:made].copy(), reasons[:made].copy(), odds_when_made[:made]
