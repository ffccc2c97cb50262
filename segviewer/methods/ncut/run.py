"""Normalized cut (Shi and Malik, 2000): minimise cut/assoc(A, V) + cut/assoc(B, V).

Relaxed to real values, the best partition is the second eigenvector of (D − W)x = λDx.
`reference.py` says it plainly.
"""

import hashlib
from collections.abc import Generator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array, Doubles, Ints
from segviewer.core.text import quantity
from segviewer.core.work import checkpoint
from segviewer.features.space import FeatureSpace, space_of_points
from segviewer.graphs.affinity import build_graph
from segviewer.graphs.distant import across_the_image
from segviewer.graphs.eigen import smallest_eigenpairs
from segviewer.graphs.fiedler import fiedler_pair
from segviewer.graphs.sparse import subgraph
from segviewer.methods.cuts.splitting import (
    CutStep,
    Split,
    graph_text,
    largest_pieces,
    pieces_note,
    split_repeatedly,
)
from segviewer.methods.kmeans.parameters import KMeans
from segviewer.methods.ncut.parameters import NormalizedCut
from segviewer.methods.ncut.thresholds import cut_values, threshold_cuts
from segviewer.methods.steps import Outcome, Run, Step, drain

_SHOWN_EIGENPAIRS = 6  # Of the whole graph, for a recursive cut, which itself needs only two.


def run(space: FeatureSpace, method: NormalizedCut) -> Run:
    graph, method = build_graph(space, across_the_image(space, method))
    step = CutStep(text=graph_text(graph, space.tokens.noun), space=space, graph=graph)
    yield step

    checkpoint("Solving for eigenvectors")
    # One eigenvalue more than a k-way cut uses shows the gap after them.
    count = (method.regions or 0) + 1 if method.mode == "k-way" else _SHOWN_EIGENPAIRS
    parts = largest_pieces(graph, count)
    values, vectors, owners = _spectrum(step, parts, count)
    text = "Solve (D − W)x = λDx. The first eigenvectors change only across weak edges."
    clustered = min(count - 1, len(values)) if method.mode == "k-way" else 0
    step = replace(step, eigenvalues=values, eigenvectors=vectors, clustered=clustered)
    yield (step := replace(step, kind="spectrum", text=text))

    if method.mode == "k-way":
        step, notes = _k_way(step, parts, owners, method)
    else:
        step, notes = yield from _recursive(step, method)
    return Outcome(
        step=replace(step, progress=cut_values(graph.weights, step.clusters())[1]),
        method=method,
        notes=notes,
        affinity=graph.weights,
        eigenvalues=values,
        eigenvectors=vectors,
    )


def _recursive(
    step: CutStep, method: NormalizedCut
) -> Generator[Step, None, tuple[CutStep, tuple[str, ...]]]:
    def best_split(weights: csr_array, nodes: Array) -> Split:
        count = _SHOWN_EIGENPAIRS if weights is step.graph.weights else 2
        values, vectors = _eigenpairs(step, nodes, count, weights)
        # In the spectrum, a faintly joined node is left wherever rounding put it.
        if count > 2 and (exact := fiedler_pair(weights, vectors[:, 1])):
            vectors = np.column_stack([vectors[:, 0], exact[1], vectors[:, 2:]])
        cuts = threshold_cuts(weights, vectors[:, 1])
        if method.split == "least-ncut":
            position = int(cuts.ncut.argmin())
        else:
            position = cuts.position(0) if method.split == "sign" else len(nodes) // 2 - 1
        leaving = np.zeros(len(nodes), np.bool_)
        leaving[cuts.order[position + 1 :]] = True
        between = float(cuts.thresholds[position : position + 2].mean())
        value = cut_values(weights, leaving.astype(np.int32))[1]
        return Split(
            nodes, leaving, value, values, vectors, 0 if method.split == "sign" else between
        )

    return split_repeatedly(step, best_split, "Ncut", method.regions, method.max_ncut)


def _k_way(
    step: CutStep, parts: list[Array], owners: Array, method: NormalizedCut
) -> tuple[CutStep, tuple[str, ...]]:
    """Each piece of the graph gets one region for each of the first k eigenvectors that it owns."""
    assert method.regions is not None and step.eigenvectors is not None
    checkpoint("Clustering the eigenvectors")
    used = owners[: method.regions]
    partition = np.full(step.space.tokens.count, -1, np.int32)
    found = 0
    for index, nodes in enumerate(parts[: method.regions]):
        embedding = step.eigenvectors[np.ix_(nodes, np.flatnonzero(used == index))]
        partition[nodes] = found + _cluster_rows(embedding, method.seed)
        found = int(partition.max()) + 1
    partition[partition < 0] = found - 1

    notes = pieces_note(step.graph, method.regions)
    if found < method.regions:
        reason = "there are no more tokens that the eigenvectors tell apart"
        notes += (f"{quantity(found, 'region')}, not {method.regions}: {reason}.",)
    text = f"Done: k-means on the first {len(used)} eigenvectors gives {quantity(found, 'region')}."
    return replace(step, kind="done", text=text, partition=partition), notes


def directions(rows: Doubles) -> Doubles:
    """Return the rows at unit length. Those of a piece that has no eigenvector stay at 0."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


def _cluster_rows(embedding: Doubles, seed: int) -> Ints:
    """k-means on the rows' directions (Ng, Jordan and Weiss, 2002)."""
    space = space_of_points(directions(embedding))
    return drain(KMeans(k=embedding.shape[1], restarts=5, seed=seed).run(space)).step.clusters()


def _spectrum(step: CutStep, parts: list[Array], count: int) -> tuple[Doubles, Doubles, Array]:
    """Return the graph's first eigenpairs, which are those of its pieces, and each one's piece."""
    solved = [_eigenpairs(step, nodes, count - len(parts) + 1) for nodes in parts]
    # Every piece's own zero comes before any eigenvalue that only rounds to zero.
    ranked = sorted(
        (value, column, owner)
        for owner, (values, _) in enumerate(solved)
        for column, value in enumerate(values)
    )[:count]
    vectors = np.zeros((step.space.tokens.count, len(ranked)))
    for index, (_, column, owner) in enumerate(ranked):
        vectors[parts[owner], index] = solved[owner][1][:, column]
    values, _, owners = map(np.array, zip(*ranked, strict=True))
    return values, vectors, owners


def _eigenpairs(
    step: CutStep, nodes: Array, count: int, weights: csr_array | None = None
) -> tuple[Doubles, Doubles]:
    """Cached by region, so that a new stopping rule or threshold solves only what is new."""
    region = hashlib.sha1(nodes.astype(np.int32).data, usedforsecurity=False).digest()
    return step.space.scene.cache.get(
        (step.graph.key, region, count),
        lambda: smallest_eigenpairs(
            subgraph(step.graph.weights, nodes) if weights is None else weights, count
        ),
    )
