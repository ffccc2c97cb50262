"""Split segments into connected pieces, absorb small ones, and join similar neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.groups import group_means
from segviewer.core.limits import check_memory
from segviewer.features.scene import ImageScene
from segviewer.features.space import FeatureSpace
from segviewer.maps.catalog import Maps
from segviewer.maps.regions import connected_pieces, merge_regions, renumbered
from segviewer.maps.weights import Weights, fitted_weights
from segviewer.postprocess.adjacency import Adjacency, measure_adjacency
from segviewer.postprocess.hierarchy import Hierarchy, build_hierarchy
from segviewer.postprocess.learned_evidence import measure_learned_adjacency
from segviewer.settings.merging import Merging

MOST_LEAVES = 5000  # Building a hierarchy takes time in the square of their number.
_BYTES_PER_LEAF = 4000
_EVIDENCE: dict[str, tuple[Callable[[Ints, int, Maps], Adjacency], str]] = {
    "classical": (measure_adjacency, "borders"),
    "learned": (measure_learned_adjacency, "learned-borders"),
}


@dataclass(frozen=True, eq=False)
class MergeTree:
    """All that merging works out before the detail is chosen.

    leaves: (rows, columns), the hierarchy's smallest regions from 0, with -1 left out.
    adjacency, weights: what the leaves' borders are judged from, and how.
    means, token_counts: each leaf's mean weighted features, and its number of tokens.
    """

    leaves: Ints
    adjacency: Adjacency
    weights: Weights
    hierarchy: Hierarchy
    means: Doubles
    token_counts: Doubles

    @property
    def nbytes(self) -> int:
        parts = self.leaves, *self.adjacency, self.means, self.token_counts
        return self.hierarchy.nbytes + sum(part.nbytes for part in parts)

    def labels(self, merge_count: int) -> Ints:
        """Return the label image after the first merges."""
        labels = renumbered(self.leaves, self.hierarchy.after(merge_count)[0])
        labels += 1
        return labels

    def stages(self, merge_count: int) -> list[int]:
        """Return where to pause on the way to some merges, so that each stage leaves a third."""
        leaves = self.hierarchy.leaf_count
        left = (leaves - merge_count) * 3 ** np.arange(8, 0, -1)
        return [int(leaves - count) for count in left if 1.5 * count <= leaves]

    def centers(self, merge_count: int) -> Doubles:
        """Return each segment's mean weighted features after the first merges."""
        segments, count = self.hierarchy.after(merge_count)
        sums = np.zeros((count, self.means.shape[1]))
        np.add.at(sums, segments, self.means * self.token_counts[:, None])
        sizes = np.bincount(segments, self.token_counts, count)
        return sums / np.maximum(sizes, 1)[:, None]


def merge(labels: Ints, space: FeatureSpace, settings: Merging) -> tuple[Ints, Doubles]:
    """Return the new label image, and each new segment's mean weighted features."""
    regions, count = _tidied(labels, space, settings)
    centers = group_means(space.planes, space.tokens.pick(regions), count)[0]
    regions += 1
    return regions, centers


def build_tree(labels: Ints, space: FeatureSpace, settings: Merging) -> MergeTree:
    """Tidy as `merge` does, and build the hierarchy on the connected pieces that are left."""
    assert isinstance(space.scene, ImageScene)
    leaves, count = _tidied(labels, space, settings.replace(connected=True))
    if count > MOST_LEAVES:
        speck = -(-int(np.count_nonzero(labels)) // MOST_LEAVES)
        leaves, count = merge_regions(leaves, count, _pixel_planes(space), speck)
    way_out = "Turn detail off, or leave out fewer scattered pixels."
    check_memory(count * _BYTES_PER_LEAF, f"merging {count:,} separate pieces", way_out)
    measure, weights_name = _EVIDENCE[settings.evidence]
    adjacency, weights = measure(leaves, count, space.scene.maps), fitted_weights(weights_name)
    means, token_counts = group_means(space.planes, space.tokens.pick(leaves), count)
    hierarchy = build_hierarchy(adjacency, weights)
    return MergeTree(leaves, adjacency, weights, hierarchy, means, token_counts)


def _tidied(labels: Ints, space: FeatureSpace, settings: Merging) -> tuple[Ints, int]:
    regions, count = labels - np.int32(1), int(labels.max())
    if settings.connected:
        regions, count = connected_pieces(regions)
    if settings.min_size or settings.join_below:
        limits = settings.min_size or 0, settings.join_below or 0
        regions, count = merge_regions(regions, count, _pixel_planes(space), *limits)
    return regions, count


def _pixel_planes(space: FeatureSpace) -> Floats:
    if space.tokens.count == np.prod(space.tokens.shape):
        return space.planes
    return np.stack([space.tokens.paint(plane) for plane in space.planes])
