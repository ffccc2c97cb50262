"""Why a token is in its region: its strongest edges, and the split that put it there."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.core.text import number_text, quantity
from segviewer.methods.cuts.explain.colors import CUT, NEUTRAL, SIDE_A, SIDE_B
from segviewer.methods.cuts.explain.edges import MOST_STRONGEST, EdgeList, strongest_edges
from segviewer.methods.cuts.explain.spectra import cut_step
from segviewer.methods.cuts.splitting import CutStep, Split
from segviewer.methods.ncut.run import directions
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark, Markers, Polygons, Texts, boxes
from segviewer.views.explanation import Equation, Sketch, Value, Why, colored
from segviewer.views.sight import Sight

_X = colored("x_i", HIGHLIGHT)
_WEIGHTED_MEAN = rf"{_X} = \sum_j w_{{ij}}\, x_j \,/\, (1 - \lambda) D_{{ii}}"
_DEGREE = r"D_{ii} = \sum_j w_{ij}"


class Reason(NamedTuple):
    """A sentence, and the eigenvector that it speaks of, if any. `other` is a second token."""

    sentence: str
    nodes: Array | None = None
    vector: Doubles | None = None
    eigenvalue: float = 0
    threshold: float | None = None
    other: int | None = None


def why_here(sight: Sight, token: int) -> Why:
    step, snapshot = cut_step(sight), sight.snapshot
    edges, labels = strongest_edges(step.graph.weights, token), snapshot.token_labels
    degree, is_inside = edges.weights.sum(dtype=float), labels[edges.second] == labels[token]
    inside = edges.weights[is_inside].sum(dtype=float)
    if not degree:
        sentence = f"This {snapshot.tokens.noun} has no edges."
    elif snapshot.count > 1:
        share = (
            "All"
            if is_inside.all()
            else "Over 99%"
            if inside > 0.99 * degree
            else f"{inside / degree:.0%}"
        )
        sentence = f"{share} of its edges' weight stays in segment {labels[token]}."
    else:
        sentence = f"Its {quantity(len(is_inside), 'edge')} add up to {number_text(degree)}."

    reason = _reason(sight, token, edges)
    marks, rows = _edge_bars(sight, edges, is_inside)
    sums = (
        Value(f"kept {number_text(inside)}", NEUTRAL),
        Value(f"cut {number_text(degree - inside)}", CUT),
    )
    equation = Equation(_DEGREE, sums)
    if reason.nodes is not None and reason.vector is not None:
        marks += _number_line(reason, token, rows + 1.3)
        rows += 2.4
        equation = _weighted_mean(reason, token, edges)
    picture = Sketch(marks, (-0.13, 1.25, 0, rows), 1.15 * rows) if rows else None
    return Why(f"{sentence} {reason.sentence}".strip(), picture, equation)


def _reason(sight: Sight, token: int, edges: EdgeList) -> Reason:
    step, noun = cut_step(sight), sight.snapshot.tokens.noun
    if step.splits:
        return _by_splits(step, token, sight.focus.earlier, edges)
    if step.eigenvectors is not None and step.eigenvectors.shape[1] > 1:
        assert step.eigenvalues is not None
        vector = step.eigenvectors[:, 1]
        sentence = f"Its value on eigenvector 2 is {number_text(vector[token], 2)}."
        if step.partition is not None and step.partition.any():
            sentence = _by_direction(step, token)
        return Reason(sentence, np.arange(len(vector)), vector, step.eigenvalues[1])
    if step.painted is not None and step.painted[token]:
        return Reason(
            f"It lies under {'an object' if step.painted[token] > 0 else 'a background'} stroke."
        )
    if step.pulls is not None:
        pull = step.pulls[token]
        side = "object" if pull > 0 else "background"
        is_overruled = step.partition is not None and (pull > 0) == (step.partition[token] == 1)
        ending = ", but its neighbours overrule that." if is_overruled else "."
        return Reason(f"This {noun} is pulled to the {side} by {number_text(abs(pull), 2)}{ending}")
    return Reason("")


def _by_splits(step: CutStep, token: int, earlier: int | None, edges: EdgeList) -> Reason:
    """Go by the token that was clicked before, or else by the closest across a cut."""
    clusters, before = step.clusters(), f"the {step.space.tokens.noun} clicked before"
    across = edges.second[clusters[edges.second] != clusters[token]]
    own = [split for split in step.splits if _holds(split, token)]
    other, whom = None, "the rest"
    if earlier is not None and clusters[earlier] != clusters[token]:
        other, whom = earlier, before
    elif len(across):
        other, whom = int(across[0]), "its closest neighbour outside"
    # The last split that held both is the one that parted them.
    split = next(one for one in reversed(own) if other is None or _holds(one, other))
    sentence = f"Split {step.splits.index(split) + 1} parted it from {whom}"
    if split.eigenvectors is None or split.eigenvalues is None or split.threshold is None:
        how = f"at a cut of {number_text(split.value, 2)}" if split.value else "cutting no edge"
        return Reason(f"{sentence}, {how}.")
    vector = split.eigenvectors[:, 1]
    value = vector[split.nodes.searchsorted(token)]
    side = "above" if value > split.threshold else "below"
    sentence += f": its value, {number_text(value, 2)}, lay {side} the threshold, "
    sentence += f"{number_text(split.threshold, 2)}."
    return Reason(sentence, split.nodes, vector, split.eigenvalues[1], split.threshold, other)


def _holds(split: Split, token: int) -> bool:
    return bool(split.nodes.take(split.nodes.searchsorted(token), mode="clip") == token)


def _by_direction(step: CutStep, token: int) -> str:
    assert step.eigenvectors is not None and step.partition is not None
    rows = directions(step.eigenvectors[:, : step.clustered])
    sums = np.column_stack([np.bincount(step.partition, column) for column in rows.T])
    distances = np.linalg.norm(sums / np.bincount(step.partition)[:, None] - rows[token], axis=1)
    own = step.partition[token]
    rival = next(one for one in np.argsort(distances) if one != own)
    return (
        f"Its row of {step.clustered} eigenvectors is {number_text(distances[own], 2)} from "
        f"region {own + 1}'s mean, and {number_text(distances[rival], 2)} from the runner-up, "
        f"region {rival + 1}."
    )


def _edge_bars(sight: Sight, edges: EdgeList, is_inside: Array) -> tuple[list[Mark], float]:
    """A bar for each of the strongest edges, and the strongest that is cut, by where each leads."""
    shown = np.arange(len(is_inside))[: MOST_STRONGEST - 1]
    shown = np.union1d(shown, np.flatnonzero(~is_inside)[:1])
    weights, others, rows = edges.weights[shown], edges.second[shown], np.arange(len(shown)) + 0.5
    lengths = 0.8 * weights / weights.max(initial=1e-30)
    snapshot, is_cut = sight.snapshot, ~is_inside[shown]
    return [
        Polygons(
            "edges",
            boxes(0, np.maximum(lengths, 0.006), rows - 0.3, rows + 0.3),
            np.where(is_cut[:, None], CUT, NEUTRAL),
        ),
        Markers(
            "segments",
            np.column_stack([np.full(len(rows), -0.07), rows]),
            snapshot.segment_colors(others),
            15,
            texts=[str(label) for label in snapshot.token_labels[others]],
        ),
        Texts(
            "weights",
            np.column_stack([lengths + 0.03, rows]),
            [
                f"w = {number_text(w, 2)}{', cut' * bool(cut)}"
                for w, cut in zip(weights, is_cut, strict=True)
            ],
            align="left",
        ),
    ], len(rows)


def _number_line(reason: Reason, token: int, y: float) -> list[Mark]:
    """The eigenvector's range, with the threshold, this token and the other."""
    nodes, vector = reason.nodes, reason.vector
    assert nodes is not None and vector is not None
    low, width = vector.min(), np.ptp(vector) or 1

    def at(value: float) -> Doubles:
        return np.array([[1.25 * (value - low) / width - 0.07, y]])

    x = float(at(np.clip(reason.threshold or 0, low, low + width))[0, 0])
    sides = boxes(np.array([-0.07, x]), np.array([x, 1.18]), y - 0.16, y + 0.16)
    name = "0" if reason.threshold is None else "threshold"
    marks: list[Mark] = [
        Polygons("sides", sides, np.array([SIDE_A, SIDE_B])),
        Lines("threshold", np.array([[[x, y - 0.45], [x, y + 0.45]]]), None, 1.5),
        Texts("threshold's name", np.array([[np.clip(x, 0.02, 1.1), y - 0.85]]), [name], scale=0.9),
    ]
    if reason.other is not None:
        marks.append(Markers("other", at(vector[nodes.searchsorted(reason.other)]), None, 8))
    return [*marks, Markers("asked", at(vector[nodes.searchsorted(token)]), HIGHLIGHT, 13, "ring")]


def _weighted_mean(reason: Reason, token: int, edges: EdgeList) -> Equation:
    """One row of (D − W)x = λDx, solved for the token's own value."""
    nodes, vector = reason.nodes, reason.vector
    assert nodes is not None and vector is not None
    edges = edges.where(np.isin(edges.second, nodes))
    weighted = float(edges.weights @ vector[nodes.searchsorted(edges.second)])
    divisor = (1 - reason.eigenvalue) * edges.weights.sum(dtype=float)
    own = vector[nodes.searchsorted(token)]
    numbers = f"{number_text(own)} = {number_text(weighted)} / {number_text(divisor)}"
    title = "Its value is nearly its neighbours' weighted mean."
    return Equation(_WEIGHTED_MEAN, (Value(numbers, HIGHLIGHT),), title)
