"""The last layer's components, carried from the patches to pixels and regions.

Values are 100 times those of the unit descriptors, which makes them about as large as Lab's.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.errors import Error
from segviewer.core.limits import check_memory
from segviewer.maps.catalog import Maps
from segviewer.maps.cues import resized_copy
from segviewer.maps.learned.components import Components, drifts, principal_components
from segviewer.maps.learned.description import describe, included_patches
from segviewer.maps.learned.upsampling import region_means, upsampled


def own_components(maps: Maps) -> Components:
    """Return the first 64 principal components of one image."""
    return maps.cached("learned components", (), lambda: _fitted([_patches(maps)], 64))


def shared_components(images: Iterable[Maps], count: int) -> Components:
    """Return the components of a few images together, reading them one after another."""
    images = iter(images)
    first, second = next(images, None), next(images, None)
    if first is None:
        raise Error("no image could be read to fit the learned components to")
    if second is None:
        return own_components(first).first(count)
    return _fitted([_patches(maps) for maps in chain([first, second], images)], count)


def _patches(maps: Maps) -> tuple[Floats, Doubles]:
    """Return the included patches' descriptors, and their drifts."""
    descriptors, included = describe(maps).descriptors[-1], included_patches(maps)
    return descriptors[included], drifts(descriptors, included)


def _fitted(images: list[tuple[Floats, Doubles]], count: int) -> Components:
    descriptors, each_drift = zip(*images, strict=True)
    return principal_components(np.concatenate(descriptors), count, np.mean(each_drift, axis=0))


def guide_components(maps: Maps, basis: Components) -> Floats:
    """Return (components, rows, columns) at the guide's size, changing where its colours do."""

    def compute() -> Floats:
        description = describe(maps)
        patches, guide = 100 * basis.project(description.descriptors[-1]), description.guide
        if np.ptp(guide, axis=(1, 2)).max() < 0.01:
            patches[:] = 0  # In a flat picture the network finds only its own marks of position.
        return upsampled(patches, resized_copy(guide, None, description.grid), guide, reach=3)

    return maps.cached("learned planes", basis.axes.tobytes() + basis.mean.tobytes(), compute)


def full_size_components(maps: Maps, basis: Components) -> Floats:
    """Return (components, rows, columns) at the image's size, changing where its colours do."""

    def compute() -> Floats:
        planes, colors = guide_components(maps, basis), maps.appearance()
        if planes[0].size >= colors[0].size:
            return resized_copy(planes, None, maps.image.shape)
        coarse_colors = resized_copy(colors, maps.image.mask, planes.shape[1:])
        return upsampled(planes, coarse_colors, colors, reach=1)

    needed = 4 * len(basis.axes) * maps.image.shape[0] * maps.image.shape[1]
    check_memory(needed, "learned features for each pixel", "Use superpixels or fewer components.")
    return maps.cached("learned pixels", basis.axes.tobytes() + basis.mean.tobytes(), compute)


def region_components(maps: Maps, basis: Components, regions: Ints, count: int) -> Floats:
    """Return each region's mean, (components, regions). Nothing of the image's size is made.

    For a richer description than the feature's, pass `own_components(maps).first(32)`.
    """
    means = region_means(guide_components(maps, basis), regions, count)
    return np.ascontiguousarray(means.T, np.float32)
