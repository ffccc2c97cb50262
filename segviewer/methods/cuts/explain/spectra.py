"""The numbers behind a cut's charts: one split's thresholds, and the affinity matrix."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles, sample_indices
from segviewer.graphs.sparse import pieces, subgraph
from segviewer.methods.cuts.splitting import CutStep, Split
from segviewer.methods.ncut.thresholds import ThresholdCuts, threshold_cuts
from segviewer.render.drawing import heat_colors
from segviewer.views.sight import Sight

_MATRIX_SIDE = 220


@dataclass(frozen=True)
class Profile:
    """Every cut of one region along its second eigenvector. `threshold` is the run's own."""

    title: str
    nodes: Array
    vector: Doubles
    cuts: ThresholdCuts
    threshold: float

    @property
    def nbytes(self) -> int:
        return 7 * self.vector.nbytes


def split_in_view(sight: Sight) -> Split | None:
    """The split that was clicked, or that the step has just made. A finished run shows none."""
    step = sight.frame.method_step
    if not isinstance(step, CutStep) or not step.splits:
        return None
    if sight.focus.split is not None and sight.focus.split < len(step.splits):
        return step.splits[sight.focus.split]
    return None if sight.frame.step.result else step.splits[-1]


def profile_of(sight: Sight) -> Profile | None:
    step = sight.frame.method_step
    if not isinstance(step, CutStep):
        return None
    on_eigenvectors = (split for split in step.splits if split.eigenvectors is not None)
    split = split_in_view(sight) or next(on_eigenvectors, None)

    def compute() -> Profile | None:
        if split is not None:
            if split.eigenvectors is None or split.threshold is None:
                return None
            title, nodes = f"Split {step.splits.index(split) + 1}", split.nodes
            vector, threshold = split.eigenvectors[:, 1], split.threshold
        elif (
            step.eigenvectors is None
            or step.eigenvectors.shape[1] < 2
            or pieces(step.graph.weights)[1] > 1
        ):
            return None
        else:
            title, nodes = "Whole graph", np.arange(len(step.eigenvectors))
            vector, threshold = step.eigenvectors[:, 1], 0.0
        return Profile(
            title,
            nodes,
            vector,
            threshold_cuts(subgraph(step.graph.weights, nodes), vector),
            threshold,
        )

    return sight.remembered(("profile", split), compute)


def affinity_picture(sight: Sight) -> Bytes | None:
    """W with rows and columns ordered by segment, and the segments' colours along two sides."""
    frame, step = sight.frame, sight.frame.method_step
    if not isinstance(step, CutStep):
        return None

    def compute() -> Bytes:
        count = frame.tokens.count
        order, side = np.argsort(frame.token_labels, kind="stable"), min(count, _MATRIX_SIDE)
        cells = np.empty(count, np.intp)
        cells[order] = np.arange(count) * side // count
        # Where several tokens share a cell, it shows their strongest edge.
        rows = sample_indices(count, 8000)
        edges, strongest = step.graph.weights[rows].tocoo(), np.zeros((side, side), np.float32)
        np.maximum.at(strongest, (cells[rows[edges.row]], cells[edges.col]), edges.data)
        margin = max(1, side // 28)
        picture = np.pad(
            heat_colors(np.maximum(strongest, strongest.T)), ((margin, 0), (margin, 0), (0, 0))
        )
        colors = frame.segment_colors(order[np.arange(side) * count // side])
        picture[:margin, margin:], picture[margin:, :margin] = colors, colors[:, None]
        return picture

    return sight.remembered("matrix", compute)
