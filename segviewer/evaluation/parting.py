"""The first step at which two runs on the same tokens stop grouping them alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from segviewer.core.arrays import Ints
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.methods.steps import Step
from segviewer.pipeline import CorrectedStep

_ROUNDING = 0.0005  # This share of the tokens may lie so near a border that rounding decides.
_MOST_MATCHED = 2000  # Clusters. Matching them takes time in the cube of their number.


class _Stage(NamedTuple):
    number: int  # Of its step, from 1.
    clusters: Ints


def parting_text(own: Sequence[Step], other: Sequence[Step], titles: tuple[str, str]) -> str:
    """Say where `own` first differs from `other`, however each numbers its clusters."""
    tokens = own[0].space.tokens
    if tokens.count != other[0].space.tokens.count:
        return ""
    mine, theirs = _stages(own), _stages(other)
    if not (mine and theirs):
        return ""
    slack = int(_ROUNDING * tokens.count)
    at_end = differing_tokens(mine[-1].clusters, theirs[-1].clusters)
    ending = (
        "They end alike."
        if at_end <= slack
        else f"At the end {quantity(at_end, tokens.noun)} {'is' if at_end == 1 else 'are'} apart."
    )
    if len(theirs) == 1:  # It has clusters only at its end.
        return ending
    # A first step may give the centres that it has just moved, and so be one ahead of its start.
    if mine[1:] and differing_tokens(mine[1].clusters, theirs[0].clusters) <= min(
        slack, differing_tokens(mine[0].clusters, theirs[0].clusters) - 1
    ):
        mine = mine[1:]
    for ours, others in zip(mine, theirs, strict=False):
        if (count := differing_tokens(ours.clusters, others.clusters)) > slack:
            apart = quantity(count, tokens.noun)
            return f"They first part at step {ours.number} of {titles[0]}, over {apart}. {ending}"
    if at_end <= slack:
        return "They agree at every step."
    longer = titles[len(theirs) > len(mine)]
    last = mine[: len(theirs)][-1].number
    return f"They agree up to step {last} of {titles[0]}; then {longer} goes on. {ending}"


def _stages(steps: Sequence[Step]) -> list[_Stage]:
    """Keep the steps that change the clusters. Moving the centres alone changes none."""
    stages: list[_Stage] = []
    for number, step in enumerate(steps, start=1):
        checkpoint()
        clusters = (step.before if isinstance(step, CorrectedStep) else step).clusters()
        is_new = not stages or not np.array_equal(clusters, stages[-1].clusters)
        if is_new and clusters.max(initial=-1) >= 0:
            stages.append(_Stage(number, clusters))
    return stages


def differing_tokens(first: Ints, second: Ints) -> int:
    """Count the tokens outside the best one-to-one matching of the two sets of clusters."""
    pairs, sizes = np.unique((first + np.int64(1)) << 32 | second + 1, return_counts=True)
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in np.divmod(pairs, 1 << 32))
    if max(rows.max(), columns.max()) >= _MOST_MATCHED:  # Each takes its best overlap instead.
        best = np.zeros((2, pairs.size), np.int64)
        np.maximum.at(best[0], rows, sizes)
        np.maximum.at(best[1], columns, sizes)
        return first.size - int(best.sum(axis=1).min())
    table = np.zeros((rows.max() + 1, columns.max() + 1), np.int64)
    table[rows, columns] = sizes
    return first.size - int(table[linear_sum_assignment(table, maximize=True)].sum())
