"""Why a border was kept: its chance of being a true boundary, and what that chance rests on."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Doubles, expit
from segviewer.postprocess.evidence import EVIDENCE, border_evidence, join_regions
from segviewer.postprocess.hierarchy import evidence_odds
from segviewer.postprocess.learned_evidence import LEARNED_EVIDENCE
from segviewer.postprocess.merge import MergeTree

_LATEST_MERGES = 20
_MIXTURES = 32


class Verdict(NamedTuple):
    """Why a border was kept.

    `reasons` says how far each kind of evidence raises a border's log odds, the greatest first.
    They are measured from the borders that were removed last, and add up to the whole rise.
    """

    chance: float
    reasons: dict[str, float]


def judge_border(tree: MergeTree, merge_count: int, one: int, other: int) -> Verdict:
    """Judge the border between two touching segments, numbered from 0, after some merges."""
    evidence = _evidence_between(tree, merge_count, one, other)
    removed = tree.hierarchy.evidence[: max(merge_count, 1)][-_LATEST_MERGES:].mean(axis=0)
    factors, hidden = tree.weights.factors, tree.weights.hidden
    # Integrated gradients: the mean slope on the way from the removed borders to this one.
    slopes = factors
    if len(hidden):
        way = np.linspace(removed, evidence, 2 * _MIXTURES + 1)[1::2]
        activity = (way @ hidden[:, :-2].T + hidden[:, -2] > 0).mean(axis=0)
        slopes = factors + (activity * hidden[:, -1]) @ hidden[:, :-2]
    kinds = np.array([*EVIDENCE.values(), *LEARNED_EVIDENCE.values()][: len(evidence)])
    rises = slopes * (evidence - removed)
    reasons = {str(kind): float(rises[kinds == kind].sum()) for kind in np.unique(kinds)}
    chance = expit(tree.weights.bias + evidence_odds(evidence, factors, hidden))
    return Verdict(float(chance), dict(sorted(reasons.items(), key=lambda item: -item[1])))


def _evidence_between(tree: MergeTree, merge_count: int, one: int, other: int) -> Doubles:
    regions, pairs, borders, context = tree.adjacency
    segments = tree.hierarchy.after(merge_count)[0]
    sides = np.sort(segments[pairs], axis=1)

    def border_of(first: int, second: int) -> Doubles:
        return np.asarray(borders[(sides == sorted([first, second])).all(axis=1)].sum(axis=0))

    def whole(segment: int) -> Doubles:
        joined = np.zeros(regions.shape[1])
        join_regions(joined, regions[segments == segment].sum(axis=0), border_of(segment, segment))
        return joined

    return border_evidence(whole(one), whole(other), border_of(one, other), context)
