"""Scores that need no ground truth. Each is measured on the result's own tokens and features."""

import numpy as np
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Doubles, Floats, Ints, sample_indices
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.groups import group_means
from segviewer.core.sources import Image
from segviewer.core.work import map_chunks
from segviewer.features.scene import build_scene
from segviewer.features.space import FeatureSpace, build_space
from segviewer.graphs.affinity import build_graph
from segviewer.methods.ncut.parameters import NormalizedCut
from segviewer.methods.ncut.thresholds import cut_values
from segviewer.methods.steps import Result
from segviewer.settings.tokens import Pixels

SILHOUETTE_TOKENS = 2000
_MOST_GRAPH_TOKENS = 4_000_000


def own_scores(result: Result, cache: Cache | None = None) -> dict[str, float]:
    """Return "cost", "silhouette" and "ncut", leaving out any that this result cannot have."""
    if result.tokens.count == 0:
        return {}
    scene = build_scene(result.source, result.settings, cache or Cache())
    space = build_space(scene, result.settings.features)
    if isinstance(result.source, Image) and result.source.corrections:
        space = space.of_tokens(result.tokens)
    clusters = result.tokens.pick(result.labels) - np.int32(1)
    included = slice(None) if clusters.min() >= 0 else clusters >= 0
    planes, members = space.planes[:, included], clusters[included]
    if members.size == 0:
        return {}
    sample = sample_indices(len(members), SILHOUETTE_TOKENS)
    found = {
        "cost": squared_error(np.ascontiguousarray(planes), members),
        "silhouette": silhouette(planes[:, sample].T, members[sample]),
        "ncut": _ncut(result, space, clusters),
    }
    return {name: value for name, value in found.items() if value is not None}


def squared_error(planes: Floats, clusters: Ints) -> float:
    means = group_means(planes, clusters, int(clusters.max()) + 1)[0].T

    def part(start: int, stop: int) -> float:
        return float(np.square(planes[:, start:stop] - means[:, clusters[start:stop]]).sum())

    return sum(map_chunks(part, len(clusters)))


def silhouette(points: Array, clusters: Ints) -> float | None:
    """Rousseeuw (1987). A point alone in its cluster scores 0; one cluster has no score."""
    order = np.argsort(clusters, kind="stable")
    _, starts, sizes = np.unique(clusters[order], return_index=True, return_counts=True)
    if len(sizes) < 2:
        return None
    points, owners = points[order].astype(np.float64), np.repeat(np.arange(len(sizes)), sizes)

    def widths(start: int, stop: int) -> Doubles:
        sums = np.add.reduceat(cdist(points[start:stop], points), starts, axis=1)
        own = np.arange(stop - start), owners[start:stop]
        companions = sizes[own[1]] - 1
        within = sums[own] / np.maximum(companions, 1)
        sums[own] = np.inf
        nearest = (sums / sizes).min(axis=1)
        larger = np.maximum(within, nearest)
        return np.asarray((companions > 0) * (nearest - within) / np.where(larger > 0, larger, 1))

    return float(np.concatenate(map_chunks(widths, len(points), 256)).mean())


def _ncut(result: Result, space: FeatureSpace, clusters: Ints) -> float | None:
    """On a cut's own graph. Other methods get the usual graph; pixels join four neighbours."""
    weights = result.affinity
    if weights is None:
        if space.tokens.count > _MOST_GRAPH_TOKENS:
            return None
        is_grid = result.labels.ndim == 2 and isinstance(result.settings.tokens, Pixels)
        try:
            weights = build_graph(space, NormalizedCut(radius=1 if is_grid else "auto"))[0].weights
        except Error:  # The graph would not fit in memory.
            return None
    if clusters.min() < 0:
        weights, clusters = weights[clusters >= 0][:, clusters >= 0], clusters[clusters >= 0]
    return cut_values(weights, clusters)[1]
