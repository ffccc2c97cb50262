"""The weighted graph: an edge's weight is a product of terms exp(−d² / 2σ²)."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from segviewer.core.arrays import Array, Doubles, Floats, Ints, rounded, sample_indices, spread
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint, map_chunks
from segviewer.features.scene import ImageScene
from segviewer.features.space import FeatureSpace
from segviewer.graphs import edges as edge_sets
from segviewer.graphs.edges import Edges
from segviewer.graphs.intervening import ContourTerm, contour_term
from segviewer.maps.regions import touching_pairs
from segviewer.settings.declaration import declared
from segviewer.settings.graph import GraphMethod
from segviewer.tokens.sets import Singles

M = TypeVar("M", bound=GraphMethod)

_WEAKEST_EDGE = 1e-30  # Weaker edges are dropped, so that nothing later underflows.


@dataclass(frozen=True)
class Term:
    """One factor of the affinity. `planes` is in the feature's own units."""

    name: str
    planes: Floats
    sigma: float


@dataclass(frozen=True, eq=False)
class Graph:
    """The tokens' graph. `weights` is W: symmetric, with no self-loops.

    `resolved` holds what "auto" became. A weight is the product of `terms`, and of `contour`
    when the intervening contour is on.
    """

    weights: csr_array
    terms: tuple[Term, ...]
    resolved: dict[str, Any]
    key: Hashable
    contour: ContourTerm | None = None

    @property
    def nbytes(self) -> int:
        arrays: list[Array] = [term.planes for term in self.terms]
        arrays += [self.contour.strength, self.contour.places] if self.contour else []
        return int(8 * self.weights.nnz + sum(array.nbytes for array in arrays))


def build_graph(space: FeatureSpace, method: M, sharpness: float = 1) -> tuple[Graph, M]:
    """Return the graph, and the method with "auto" resolved. `sharpness` divides automatic σs."""
    chosen = GraphMethod(**{name: value for name, value in method if name in declared(GraphMethod)})
    key = space.key, chosen, sharpness
    graph = space.scene.cache.get((key, "graph"), lambda: _build(space, chosen, sharpness, key))
    return graph, method.replace(**graph.resolved)


def _build(space: FeatureSpace, method: GraphMethod, sharpness: float, key: Hashable) -> Graph:
    checkpoint("Building the graph")
    tokens = space.tokens
    edge_sets.check_room(tokens, 2 * tokens.count, "the smallest graph")
    positions = tokens.positions() if tokens.kind.in_image else space.planes
    resolved = _resolve_edges(space, method, positions)
    joined = _edges_by_place(space, positions, **resolved)
    local_edges = None if resolved["graph"] == "all" else joined

    terms = list(_feature_terms(space, method, local_edges, sharpness))
    resolved |= {f"sigma_{term.name}": term.sigma for term in terms}
    sigma = method.sigma_distance
    sigma = _distance_sigma(space, positions, local_edges) if sigma == "auto" else sigma
    resolved["sigma_distance"] = sigma
    if sigma is not None:
        terms.append(Term("distance", positions, sigma))

    scaled = np.concatenate(
        [term.planes / np.float32(term.sigma) for term in terms]
        or [np.zeros((1, tokens.count), np.float32)]
    )
    if joined is None:
        joined = edge_sets.nearest_neighbours(tokens, scaled, method.neighbors)
    contour = None
    if method.sigma_contour is not None and isinstance(space.scene, ImageScene):
        contour = contour_term(space.scene, method.sigma_contour)
    weights = _weigh(np.ascontiguousarray(scaled.T), joined, contour)
    return Graph(weights, tuple(terms), resolved, key, contour)


def _resolve_edges(space: FeatureSpace, method: GraphMethod, positions: Floats) -> dict[str, Any]:
    """Return the kind of graph, and its radius if it has one."""
    tokens, kind, radius = space.tokens.kind, method.graph, method.radius
    if kind == "auto" and not tokens.on_grid and radius == "auto":
        kind = "adjacent" if tokens.touching else "nearest"
    if kind not in ("auto", "radius"):
        return {"graph": kind}
    if radius == "auto":
        radius = 3.0 if tokens.on_grid else rounded(2 * _neighbour_distance(positions, 4))
    return {"graph": "radius", "radius": radius}


def _edges_by_place(
    space: FeatureSpace, positions: Floats, graph: str, radius: float = 0
) -> Edges | None:
    """None for nearest neighbours, which go by affinity and so must wait for the σs."""
    tokens = space.tokens
    match graph:
        case "radius" if isinstance(tokens, Singles) and tokens.kind.on_grid:
            return edge_sets.pixels_within_radius(tokens, radius)
        case "radius":
            return edge_sets.within_radius(tokens, positions, radius)
        case "adjacent":
            return touching_pairs(tokens.token_map)
        case "all":
            return edge_sets.all_pairs(tokens)
    return None


def _feature_terms(
    space: FeatureSpace, method: GraphMethod, local_edges: Edges | None, sharpness: float
) -> Iterator[Term]:
    for feature, axes in space.axes_by_feature().items():
        if (sigma := method.sigma_of(feature)) is not None:
            planes = space.planes[axes] / np.float32(space.axes[axes.start].factor)
            if sigma == "auto":
                usual = _feature_sigma(planes, local_edges, space.tokens.kind.on_grid)
                sigma = rounded(
                    max(usual / sharpness, space.features.feature(feature).noise, 1e-15)
                )
            yield Term(feature, planes, sigma)


def _distance_sigma(
    space: FeatureSpace, positions: Floats, local_edges: Edges | None
) -> float | None:
    if not space.tokens.kind.in_image:
        return rounded(_neighbour_distance(positions, 7))
    if not space.tokens.kind.touching and "position" not in space.axes_by_feature():
        return None  # Like objects belong together, wherever they lie.
    if local_edges is not None and local_edges[0].size:
        return rounded(2 * float(np.median(_differences(positions, local_edges))) or 1)
    return rounded(spread(positions) / 2 or 1)


def _neighbour_distance(planes: Floats, rank: int) -> float:
    """The usual distance from a point to its `rank`-th nearest distinct neighbour."""
    points = np.unique(planes.T[sample_indices(planes.shape[1], 20_000)], axis=0)
    if len(points) < 2:
        return 1.0
    rank = min(rank, max(1, len(points) // 4))
    probes = points[sample_indices(len(points), 500)]
    return float(np.median(cKDTree(points).query(probes, [rank + 1])[0]))


def _differences(planes: Floats, joined: Edges) -> Doubles:
    sample = sample_indices(joined[0].size, 20_000)
    first, second = (planes[:, ends[sample]].astype(np.float64) for ends in joined)
    return np.asarray(np.linalg.norm(first - second, axis=0))


def _feature_sigma(planes: Floats, local_edges: Edges | None, is_grid: bool) -> float:
    """A σ under which ordinary neighbours are well joined and real boundaries are weak."""
    if local_edges is None or local_edges[0].size == 0:
        return spread(planes) / 3
    differences = _differences(planes, local_edges)
    if is_grid:
        # Any smaller, and specks of contrasting pixels come loose and take up the eigenvectors.
        return max(float(np.quantile(differences, 0.999)) / 11, float(np.median(differences)))
    return float(np.sqrt(np.mean(differences**2))) / 3.3


def _weigh(points: Floats, joined: Edges, contour: ContourTerm | None) -> csr_array:
    first, second = joined
    weights = np.empty(first.size, np.float32)

    def fill(start: int, stop: int) -> None:
        exponents = _exponents(points, first[start:stop], second[start:stop])
        if contour is not None:
            between = contour.between(first[start:stop], second[start:stop])
            exponents -= np.minimum((between / contour.sigma) ** 2 / 2, 80)
        np.exp(exponents, out=weights[start:stop])

    map_chunks(fill, first.size)
    matrix = csr_array(_both_ways(len(points), first, second, weights), shape=(len(points),) * 2)
    matrix.sort_indices()
    return matrix


@jit
def _exponents(points: Floats, first: Ints, second: Ints) -> Floats:
    exponents = np.empty(first.size, np.float32)
    for edge in range(first.size):
        squared = 0.0
        for axis in range(points.shape[1]):
            squared += np.float64(points[first[edge], axis] - points[second[edge], axis]) ** 2
        exponents[edge] = -min(squared / 2, 80.0)
    return exponents


@jit
def _both_ways(count: int, first: Ints, second: Ints, weights: Floats) -> tuple[Array, Ints, Ints]:
    """Return the data, indices and row starts of the symmetric sparse matrix."""
    starts = np.zeros(count + 2, np.int32)
    for edge in range(first.size):
        if weights[edge] >= _WEAKEST_EDGE:
            starts[first[edge] + 2] += 1
            starts[second[edge] + 2] += 1
    for token in range(count):
        starts[token + 2] += starts[token + 1]
    data, indices = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.int32)
    for edge in range(first.size):
        if weights[edge] >= _WEAKEST_EDGE:
            for token, other in (first[edge], second[edge]), (second[edge], first[edge]):
                data[starts[token + 1]], indices[starts[token + 1]] = weights[edge], other
                starts[token + 1] += 1
    return data, indices, starts[:-1]
