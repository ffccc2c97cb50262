"""Repeated two-way cuts: always make the cheapest split that any region offers."""

import heapq
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Bools, Doubles, Ints
from segviewer.core.text import number_text, quantity
from segviewer.core.work import checkpoint
from segviewer.graphs.affinity import Graph
from segviewer.graphs.sparse import members_by_group, pieces, subgraph
from segviewer.methods.steps import Step


@dataclass(frozen=True, eq=False)
class Split:
    """A way to cut `nodes` in two: those that are `leaving` become a new region.

    A split of a connected region on an eigenvector also has the eigenpairs and the threshold.
    """

    nodes: Array
    leaving: Bools
    value: float
    eigenvalues: Doubles | None = None
    eigenvectors: Doubles | None = None
    threshold: float | None = None
    region: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class CutStep(Step):
    """A step of a cut. Split i of `splits` made region i + 1.

    partition: in place of splits, the regions of a k-way cut or of a cut between strokes.
    clustered: how many eigenvectors a k-way cut clusters.
    painted: 1 for the tokens under object strokes, and −1 under background ones.
    leanings, pulls: what the strokes taught, as in `mincut.sides.Sides`.
    outline: the object's pixels, once its edge no longer follows the tokens.
    """

    kind: Literal["graph", "spectrum", "sides", "split", "done"] = "graph"
    graph: Graph = field(repr=False)
    splits: tuple[Split, ...] = field(default=(), repr=False)
    partition: Ints | None = field(default=None, repr=False)
    eigenvalues: Doubles | None = field(default=None, repr=False)
    clustered: int = 0
    painted: Array | None = field(default=None, repr=False)
    leanings: Doubles | None = field(default=None, repr=False)
    pulls: Doubles | None = field(default=None, repr=False)
    outline: Bools | None = field(default=None, repr=False)

    def labels(self) -> Ints:
        labels = super().labels()
        if self.outline is None or self.result is not None:
            return labels
        return np.subtract(2, self.outline, dtype=np.int32) * (labels > 0)

    def token_labels(self, labels: Ints) -> Ints:
        return self.clusters() + 1

    def clusters(self) -> Ints:
        if self.partition is not None:
            return self.partition.copy()
        clusters = np.zeros(self.space.tokens.count, np.int32)
        for made, split in enumerate(self.splits, start=1):
            clusters[split.nodes[split.leaving]] = made
        return clusters


def graph_text(graph: Graph, noun: str) -> str:
    nodes, edges = quantity(graph.weights.shape[0], noun), quantity(graph.weights.nnz // 2, "edge")
    return f"The graph joins {nodes} by {edges}, each weighted by affinity."


def split_repeatedly(
    step: CutStep,
    best_split: Callable[[csr_array, Array], Split],
    value_name: str,
    regions: int | None,
    limit: float | None = None,
) -> Generator[Step, None, tuple[CutStep, tuple[str, ...]]]:
    """Make the cheapest split on offer, again and again.

    `best_split` is given a connected graph and its nodes. Return the last step and any notes.
    """
    offers: list[tuple[float, int, int, Split]] = []

    def offer(region: int, nodes: Array) -> None:
        if len(nodes) < 2:
            return
        checkpoint(f"Looking for split {len(step.splits) + 1}")
        weights = subgraph(step.graph.weights, nodes)
        piece, count = pieces(weights)
        if count > 1:  # Parting pieces cuts nothing. The largest leaves first.
            split = Split(nodes, piece == np.bincount(piece).argmax(), 0.0)
        else:
            split = best_split(weights, nodes)
        # Among equal offers, the one that parts the most tokens goes first.
        parted = min(np.count_nonzero(split.leaving), np.count_nonzero(~split.leaving))
        heapq.heappush(offers, (split.value, -int(parted), region, replace(split, region=region)))

    wanted = regions or step.space.tokens.count
    unsplit = [(0, np.arange(step.space.tokens.count, dtype=np.int32))]
    while len(step.splits) + 1 < wanted:
        for region, nodes in unsplit:
            offer(region, nodes)
        if not offers or (limit is not None and offers[0][0] >= limit):
            break
        split = heapq.heappop(offers)[-1]
        if 2 * np.count_nonzero(split.leaving) > len(split.nodes):  # The larger part keeps its id.
            split = replace(split, leaving=~split.leaving)
        made = len(step.splits) + 1
        unsplit = [(split.region, split.nodes[~split.leaving]), (made, split.nodes[split.leaving])]
        how = f"at {value_name} {number_text(split.value)}" if split.value else "which no edge held"
        leavers = quantity(len(unsplit[1][1]), step.space.tokens.noun)
        text = f"Split {made}: region {split.region + 1} loses {leavers}, {how}."
        step = replace(step, kind="split", splits=(*step.splits, split))
        yield (step := replace(step, text=text, progress=split.value))

    found = quantity(len(step.splits) + 1, "region")
    notes: tuple[str, ...] = ()
    if regions and len(step.splits) + 1 < regions:
        reason = "no other split is under the Ncut limit" if offers else "there are no more tokens"
        notes = (f"{found}, not {regions}: {reason}.",)
    return replace(step, kind="done", text=f"Done: {found}."), notes + pieces_note(
        step.graph, wanted
    )


def pieces_note(graph: Graph, regions: int) -> tuple[str, ...]:
    count = pieces(graph.weights)[1]
    if count <= regions:
        return ()
    return (
        f"The graph is in {count:,} unconnected pieces, so some share a region. "
        "A larger σ, radius or number of neighbours joins them.",
    )


def largest_pieces(graph: Graph, count: int) -> list[Array]:
    return members_by_group(pieces(graph.weights)[0])[:count]
