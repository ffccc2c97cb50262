"""A set of weighted points, laid out so that their kernel density is quick to sum."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Doubles, distances_between, sample_indices
from segviewer.methods.meanshift.fast.bearings import Bearings, all_turned, bearings_of
from segviewer.methods.meanshift.fast.bins import Bins
from segviewer.methods.meanshift.fast.blocks import Blocks, in_blocks

# A block is skipped if its points weigh under exp(−reach / 2) of the window's heaviest point.
_GAUSSIAN_REACH, _COARSE_GAUSSIAN_REACH = 22, 14
_CROWDED_WINDOW = 1500


class Density(NamedTuple):
    """Weighted points, and the kernel that puts a bump on each.

    blocks: each point carries its weight and one extra row. For a flat window that says how sharp
        its edge is at the point. For a Gaussian one it is −2 h² log(weight), which adds to the
        squared distance, so that weights cannot underflow.
    bearings: the axes along which the blocks' points are measured.
    reach: a squared distance, beyond which blocks are skipped.
    spatial_axes: this many last axes form a second window, whose weight multiplies the first's.
    """

    blocks: Blocks
    bearings: Bearings
    bandwidth: float
    reach: float
    is_gaussian: bool
    spatial_axes: int


def build_density(
    bins: Bins, bandwidth: float, is_gaussian: bool, spatial_axes: int, is_coarse: bool = False
) -> Density:
    """A coarse density is quicker, and is good enough on steep slopes."""
    weights = _thinned(bins, bandwidth * (2 if is_gaussian else 1)) if is_coarse else bins.weights
    if is_gaussian:
        # Binning takes the spread within bins out of the data. Unless the kernel gives it back,
        # the density is too sharp, and a shoulder can turn into a mode.
        lost_variance = np.average(bins.widths**2, weights=bins.weights) / 12
        bandwidth = float(np.sqrt(bandwidth**2 + lost_variance))
        extra = -2 * bandwidth**2 * np.log(np.maximum(weights, 1))
        reach = (_COARSE_GAUSSIAN_REACH if is_coarse else _GAUSSIAN_REACH) * bandwidth**2
    else:
        # A bin that straddles the window's edge counts in part. Otherwise paths stall on the grid.
        extra = np.minimum(1 / (2 * bandwidth * np.maximum(bins.widths, 1e-7 * bandwidth)), 1e38)
        edge = 1.0001 * float(bandwidth + bins.widths.max() / 2)
        reach = edge**2 * (2 if spatial_axes else 1)

    bearings = bearings_of(bins.points, may_turn=bins.cell > 0 and not spatial_axes)
    kept = slice(None) if weights.all() else np.flatnonzero(weights)
    carried, spare = np.array([weights[kept], extra[kept]]), (0, np.inf if is_gaussian else 1)
    blocks = in_blocks(
        all_turned(bearings, bins.points[kept]), carried, spare, has_floor=is_gaussian
    )
    return Density(blocks, bearings, float(bandwidth), reach, is_gaussian, spatial_axes)


def _thinned(bins: Bins, radius: float) -> Doubles:
    """In many dimensions binning saves little, so keep a fair sample where windows are crowded."""
    count, axes = bins.points.shape
    if bins.cell == 0 or axes <= 3 or count <= 2 * _CROWDED_WINDOW:
        return bins.weights
    probes, others = (
        bins.points[sample_indices(count, 32)],
        bins.points[sample_indices(count, 512, 1)],
    )
    inside = (distances_between(probes, others) < radius).mean() * count
    if inside <= _CROWDED_WINDOW:
        return bins.weights
    chances = np.minimum(1, bins.weights * _CROWDED_WINDOW / inside)
    return np.where(np.random.default_rng(0).random(count) < chances, bins.weights / chances, 0)
