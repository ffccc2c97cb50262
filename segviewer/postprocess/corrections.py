"""Replays corrections by hand on a finished segmentation.

They change regions: objects where the tokens are objects, the connected pieces of classes, and
otherwise segments. The tokens are then cut to fit, so that each still lies in one segment.
"""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Ints
from segviewer.core.groups import group_means, group_sizes, look_up
from segviewer.core.sources import Image
from segviewer.features.space import FeatureSpace
from segviewer.maps.regions import connected_pieces
from segviewer.postprocess.retouching import RegionMap
from segviewer.tokens.sets import Regions, Tokens


@dataclass(frozen=True, eq=False)
class Corrected:
    """A segmentation after its corrections.

    centers: weighted. A segment that changed has its tokens' mean, unless it is a class.
    parents: for each segment, the earlier label that it comes from or, if it is new, is most like.
    """

    space: FeatureSpace
    labels: Ints
    centers: Doubles
    parents: Array


def region_map(labels: Ints, count: int, space: FeatureSpace, are_classes: bool) -> RegionMap:
    """Return what corrections act on, before any is made."""
    source, are_objects = space.scene.source, space.scene.settings.chosen_tokens.are_objects
    assert isinstance(source, Image)
    regions, region_labels = _regions(labels, count, space.tokens, are_objects, are_classes)
    return RegionMap(regions, region_labels, source.mask, are_classes and not are_objects)


def as_segments(
    edited: RegionMap, centers: Doubles, space: FeatureSpace, are_classes: bool
) -> Corrected:
    """Labels that `are_classes` keep their numbers. Others are numbered from 1 again, in order."""
    regions, first_labels = edited.regions, edited.first_labels
    are_objects = space.scene.settings.chosen_tokens.are_objects
    tokens = _as_objects(regions, space.tokens) if are_objects else space.tokens.cut_to(regions)
    space = space.of_tokens(tokens)
    token_regions, count = tokens.pick(regions), len(edited.origins)
    means, sizes = group_means(space.planes, token_regions, count)
    parents = first_labels[edited.origins]
    for region in np.flatnonzero(parents[1:] == 0) + 1:
        distances = np.nan_to_num(np.linalg.norm(centers - means[region], axis=1), nan=np.inf)
        parents[region] = distances.argmin() + 1 if len(centers) else 1
    if are_classes and len(centers):
        kept = np.arange(1, len(centers) + 1)
        return Corrected(space, look_up(parents, regions), centers, kept)

    # Objects that were sorted into kinds stay so. Any other new region is a new segment.
    region_labels, first_count = parents.copy(), len(first_labels)
    if len(np.unique(first_labels)) == first_count:
        region_labels[first_count:] = len(centers) + 1 + np.arange(count - first_count)
    living = np.flatnonzero(sizes[1:]) + 1
    kept, examples, segments = np.unique(
        region_labels[living], return_index=True, return_inverse=True
    )
    new_centers = np.zeros((len(kept), means.shape[1]))
    np.add.at(new_centers, segments, means[living] * sizes[living, None])
    new_centers /= np.bincount(segments, sizes[living], len(kept))[:, None]
    is_same = ~np.isin(kept, region_labels[list(edited.changed)])
    new_centers[is_same] = centers[kept[is_same] - 1]
    numbers = np.zeros(count, np.int32)
    numbers[living] = segments + 1
    labels = look_up(numbers, regions)
    return Corrected(space, labels, new_centers, parents[living[examples]])


def _regions(
    labels: Ints, count: int, tokens: Tokens, are_objects: bool, are_classes: bool
) -> tuple[Ints, Ints]:
    """Return the map of the regions that corrections act on, and each one's label, from 0."""
    if are_objects:
        token_labels = tokens.pick(labels)
        numbers = (np.cumsum(token_labels > 0) * (token_labels > 0)).astype(np.int32)
        return tokens.paint(numbers), np.insert(token_labels[token_labels > 0], 0, 0)
    if not are_classes:
        return np.require(labels, np.int32, ["C", "W"]), np.arange(count + 1, dtype=np.int32)
    pieces, count = connected_pieces(labels - np.int32(1))
    pieces += 1
    piece_labels = np.zeros(count + 1, np.int32)
    piece_labels[pieces] = labels
    return pieces, piece_labels


def _as_objects(regions: Ints, like: Tokens) -> Tokens:
    is_living = group_sizes(regions, int(regions.max()) + 1) > 0
    is_living[0] = False
    numbers = np.where(is_living, is_living.cumsum() - 1, -1).astype(np.int32)
    return Regions(like.kind, look_up(numbers, regions), int(is_living.sum()))
