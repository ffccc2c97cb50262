"""Split segments into connected pieces, absorb small ones, and join similar neighbours."""

import numpy as np

from segviewer.core.arrays import Doubles, Ints
from segviewer.core.groups import group_means
from segviewer.features.space import FeatureSpace
from segviewer.maps.regions import connected_pieces, merge_regions
from segviewer.settings import Merging


def merge(labels: Ints, space: FeatureSpace, settings: Merging) -> tuple[Ints, Doubles]:
    """Return the new label image, and each new segment's mean weighted features."""
    tokens = space.tokens
    regions, count = labels - np.int32(1), int(labels.max())
    if settings.connected:
        regions, count = connected_pieces(regions)
    if settings.min_size or settings.join_below:
        every_pixel = tokens.count == labels.size
        planes = space.planes if every_pixel else np.stack([tokens.paint(p) for p in space.planes])
        limits = settings.min_size or 0, settings.join_below or 0
        regions, count = merge_regions(regions, count, planes, *limits)
    centers = group_means(space.planes, tokens.pick(regions), count)[0]
    regions += 1
    return regions, centers
