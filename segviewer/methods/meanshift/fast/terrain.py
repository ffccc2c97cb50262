"""Readies a feature space for climbing: where paths start, and the densities that they climb."""

from dataclasses import replace

import numpy as np

from segviewer.core.work import map_chunks
from segviewer.features.space import FeatureSpace
from segviewer.methods.meanshift.fast.bins import Bins, binned, unbinned
from segviewer.methods.meanshift.fast.density import Density, build_density
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.parameters import MeanShift
from segviewer.tokens.sets import Singles

_EXACT_TOKENS = 3000  # Up to this many, every token climbs over every other, with no binning.
_RUNGS_PER_OCTAVE = 3  # Cells come in fixed sizes, so that near bandwidths share their bins.


def feature_terrain(space: FeatureSpace, method: MeanShift) -> tuple[Bins, Paths]:
    """Return the bins from which paths may start, and an empty forest of paths."""
    planes, bandwidth = space.planes, float(method.bandwidth)
    if method.spatial_bandwidth is not None:  # Positions are scaled, so that one bandwidth serves.
        stretch = np.float32(bandwidth / float(method.spatial_bandwidth))
        planes = np.concatenate([planes, space.tokens.positions() * stretch])
    is_gaussian, spatial_axes = method.kernel == "gaussian", len(planes) - len(space.axes)

    if planes.shape[1] <= _EXACT_TOKENS:
        points = unbinned(planes)
        density = build_density(points, bandwidth, is_gaussian, spatial_axes)
        return points, Paths(density, density, sharing=False)

    planes_key = space.key, spatial_axes and (bandwidth, method.spatial_bandwidth)
    divisions = _cells_per_bandwidth(len(planes), is_gaussian)

    def prepare(index: int, _: int) -> tuple[Bins, Density]:
        rung = round(_RUNGS_PER_OCTAVE * np.log2(bandwidth / divisions[index]))
        is_coarse = index == 0

        def make_bins() -> Bins:
            bins = binned(planes, 2 ** (rung / _RUNGS_PER_OCTAVE))
            return bins if is_coarse else replace(bins, members=np.empty(0, np.int32))  # Unused.

        bins = space.scene.cache.get((planes_key, "bins", rung, is_coarse), make_bins)
        return bins, build_density(bins, bandwidth, is_gaussian, spatial_axes, is_coarse)

    prepared = map_chunks(prepare, len(divisions), 1)
    (starts, coarse), fine = prepared[0], prepared[-1][1]
    if is_gaussian and len(prepared) == 1:  # The noise of a thinned density would make modes.
        fine = build_density(starts, bandwidth, is_gaussian, spatial_axes)
    return starts, Paths(coarse, fine, sharing=True)


def pixel_terrain(space: FeatureSpace, pixels: Singles, method: MeanShift) -> PixelGrid:
    assert method.spatial_bandwidth is not None
    if pixels.mask is None:
        planes = space.planes.reshape(len(space.axes), *pixels.shape)
    else:
        planes = np.stack([pixels.paint(plane) for plane in space.planes])
    bandwidths = float(method.bandwidth), float(method.spatial_bandwidth)
    return PixelGrid(planes, pixels.mask, *bandwidths, method.kernel == "gaussian")


def _cells_per_bandwidth(axes: int, is_gaussian: bool) -> tuple[int, ...]:
    """For coarse bins, then fine ones. With many axes, coarse bins are single tokens already."""
    if not is_gaussian:
        return (6, 32) if axes <= 3 else (6,)
    return {1: (16, 32), 2: (3, 8), 3: (2, 5)}.get(axes, (2,))
