"""The merge hierarchy: remove the least likely border, judge the new region's borders, repeat.

A border is judged by the edge along it and by the regions on its two sides, with fitted weights.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from segviewer.core.arrays import Doubles, Ints
from segviewer.core.groups import number_groups
from segviewer.core.jit import jit
from segviewer.maps.cues import BINS, CUE_NAMES
from segviewer.maps.weights import Weights
from segviewer.postprocess.adjacency import (
    AREA,
    FRAME,
    HISTOGRAMS,
    LENGTH,
    OUTLINE,
    STEP,
    STRENGTH,
    Adjacency,
)

EVIDENCE_NAMES = (
    "edge strength",
    "step in colour",
    "smaller area",
    "larger area",
    "smaller area, squared",
    "edge strength by smaller area",
    "share of the smaller outline",
    "both on the frame",
    "clutter",
    "greyness",
    "lightness histograms by greyness",
    *(f"{cue} histograms" for cue in CUE_NAMES),
)
_EVIDENCE = len(EVIDENCE_NAMES)
_CUES = len(CUE_NAMES)
_LEAST_AREA = 1e-4  # Smaller regions count as this large, so that the square does not take over.
_USUAL_AREA = 0.01


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The merges of `leaf_count` regions, in order. Regions that never touch are never merged.

    merges: (merges, 2), the lowest leaf of each of the two regions, the lower first.
    heights: the chance that the border removed was a true boundary, raised so that it never falls.
    evidence: (merges, len(EVIDENCE_NAMES)), what that chance was judged from.
    """

    leaf_count: int
    merges: Ints
    heights: Doubles
    evidence: Doubles

    @property
    def nbytes(self) -> int:
        return self.merges.nbytes + self.heights.nbytes + self.evidence.nbytes

    def cut(self, detail: float) -> tuple[Ints, int]:
        """Return each leaf's segment from 0, and their count. At 100 every leaf stays apart."""
        made = self.merges[: np.count_nonzero(100 * (1 - self.heights) > detail)]
        parents = np.arange(self.leaf_count, dtype=np.int32)
        parents[made[:, 1]] = made[:, 0]
        return parents, number_groups(parents)


def build_hierarchy(adjacency: Adjacency, weights: Weights) -> Hierarchy:
    regions, pairs, borders, context = adjacency
    merges, evidence = _merge_all(
        regions.copy(), pairs.copy(), borders.copy(), context, weights.factors
    )
    chances = expit(weights.bias + (evidence * weights.factors).sum(axis=1))
    # No border is certain, so a detail of 0 removes them all.
    heights = np.maximum.accumulate(np.minimum(chances, 1 - 1e-9))
    return Hierarchy(len(regions), merges, heights, evidence)


@jit
def border_evidence(one: Doubles, other: Doubles, border: Doubles, context: Doubles) -> Doubles:
    """Return the values of `EVIDENCE_NAMES` for rows of an Adjacency."""
    small, large = (one, other) if one[AREA] <= other[AREA] else (other, one)
    strength = border[STRENGTH] / border[LENGTH]
    size = np.log(max(small[AREA], _LEAST_AREA) / _USUAL_AREA)
    evidence = np.empty(_EVIDENCE)
    evidence[0] = strength
    evidence[1] = np.log(border[STEP] / border[LENGTH] + 0.1)
    evidence[2] = size
    evidence[3] = np.log(max(large[AREA], _LEAST_AREA) / _USUAL_AREA)
    evidence[4] = size * size
    evidence[5] = strength * size
    evidence[6] = border[LENGTH] / small[OUTLINE]
    evidence[7] = min(small[FRAME] / small[OUTLINE], large[FRAME] / large[OUTLINE])
    evidence[8:10] = context
    for cue in range(_CUES):
        overlap = 0.0
        for column in range(HISTOGRAMS + cue * BINS, HISTOGRAMS + (cue + 1) * BINS):
            overlap += np.sqrt(small[column] * large[column])
        squared_hellinger = 1 - overlap / np.sqrt(small[AREA] * large[AREA])
        evidence[_EVIDENCE - _CUES + cue] = np.log(squared_hellinger + 0.005)
    evidence[10] = evidence[9] * evidence[_EVIDENCE - _CUES]
    return evidence


@jit
def _merge_all(
    regions: Doubles, pairs: Ints, borders: Doubles, context: Doubles, factors: Doubles
) -> tuple[Ints, Doubles]:
    """A border that is gone has infinite odds. There are few enough to search them every time."""
    odds = np.empty(len(pairs))
    for border in range(len(pairs)):
        one, other = pairs[border]
        evidence = border_evidence(regions[one], regions[other], borders[border], context)
        odds[border] = (evidence * factors).sum()

    most = min(len(regions), len(pairs))
    merges, reasons, made = np.empty((most, 2), np.int32), np.empty((most, _EVIDENCE)), 0
    border_with, neighbours = np.full(len(regions), -1), np.empty(len(regions), np.int32)
    while made < most:
        weakest = odds.argmin()
        if odds[weakest] == np.inf:
            break
        kept, gone = pairs[weakest].min(), pairs[weakest].max()
        merges[made] = kept, gone
        reasons[made] = border_evidence(regions[kept], regions[gone], borders[weakest], context)
        made += 1
        regions[kept] += regions[gone]
        regions[kept, OUTLINE] -= 2 * borders[weakest, LENGTH]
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
            odds[border] = (evidence * factors).sum()
    return merges[:made].copy(), reasons[:made].copy()
