"""The graph's edges as marks: shaded by weight, red where they are cut, and numbered if few."""

from collections.abc import Callable
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from segviewer.core.arrays import Array
from segviewer.methods.cuts.explain.colors import CUT, with_alpha
from segviewer.render.drawing import HIGHLIGHT, Lines, Mark
from segviewer.views.snapshots import Snapshot

MOST_NODES = 6000
MOST_STRONGEST = 4
_MOST_SMALL_NODES = 12
_FEW_EDGES = 30
_SHADES = 6  # Only a few, so that edges can be drawn in batches.


class EdgeList(NamedTuple):
    """Edges, each once, from the weakest to the strongest."""

    first: Array
    second: Array
    weights: Array

    def where(self, chosen: Array) -> "EdgeList":
        return EdgeList(*(one[chosen] for one in self))


def is_small(snapshot: Snapshot) -> bool:
    """Return whether a graph is small enough to work by hand, and so to show every number."""
    return snapshot.tokens.count <= _MOST_SMALL_NODES


def node_names(count: int) -> str:
    """Nodes have letters, since numbers stand for segments."""
    return ascii_lowercase[:count]


def weight_text(weight: float) -> str:
    return "0" if weight == 0 else f"{weight:.2f}" if weight >= 0.005 else "≈0"


def edges_among(weights: csr_array, nodes: Array) -> EdgeList:
    rows = weights[nodes].tocoo()
    edges = EdgeList(nodes[rows.row], rows.col, rows.data)
    edges = edges.where((edges.first < edges.second) & np.isin(edges.second, nodes))
    return edges.where(np.argsort(edges.weights, kind="stable"))


def strongest_edges(weights: csr_array, token: int) -> EdgeList:
    """Return all of one token's edges, the strongest first."""
    row = weights[[token]]
    edges = EdgeList(np.full(row.nnz, token), row.indices, row.data)
    return edges.where(np.argsort(-row.data, kind="stable"))


def edge_marks(
    edges: EdgeList,
    parts: Array,
    points_of: Callable[[Array], Array],
    color: tuple[int, ...],
    strength: float,
    is_stretched: bool,
) -> list[Mark]:
    """Draw the strongest whole edges at some `strength`, and those between two `parts` as cut.

    A plot that stretches the weak edges and crowds the strong ones needs fewer, and fainter.
    """
    most, crowd = (1200, 40) if is_stretched else (5000, 800)
    is_cut, is_few = parts[edges.first] != parts[edges.second], len(edges.weights) <= _FEW_EDGES
    marks: list[Mark] = []
    for name, among, rgb, least, share, is_written in (
        ("edges", ~is_cut, color, 0.08, strength, is_few and not is_stretched),
        ("cut edges", is_cut, CUT, 0.55, 1, is_few),
    ):
        drawn = edges.where(np.flatnonzero(among)[-most:] if share else np.empty(0, np.intp))
        shades = np.ceil(_SHADES * drawn.weights / edges.weights.max(initial=1e-30)) / _SHADES
        faintest = least / (1 + len(shades) // crowd)  # Or they would add up to a smear.
        alphas = share * (faintest + (0.92 - faintest) * shades)
        marks.append(
            Lines(
                name,
                _paths(drawn, points_of, is_written),
                with_alpha(np.tile(rgb, (len(alphas), 1)), alphas),
                2.6 if is_few else 1,
                under=True,
                texts=[weight_text(one) for one in drawn.weights] if is_written else (),
            )
        )
    return marks


def strongest_marks(
    weights: csr_array, token: int, points_of: Callable[[Array], Array]
) -> list[Mark]:
    edges = strongest_edges(weights, token)
    edges = edges.where(np.arange(len(edges.weights))[:MOST_STRONGEST])
    texts = [weight_text(one) for one in edges.weights]
    paths = _paths(edges, points_of, is_written=True)
    return [Lines("strongest edges", paths, HIGHLIGHT, 2.6, under=True, texts=texts)]


def _paths(edges: EdgeList, points_of: Callable[[Array], Array], is_written: bool) -> Array:
    """A weight is written a little off the middle of its edge, since edges often cross there."""
    start, end = (points_of(one) for one in np.sort([edges.first, edges.second], axis=0))
    return np.stack([start, start + 0.38 * (end - start), end] if is_written else [start, end], 1)
