"""A set of weighted points, laid out so that their kernel density is quick to sum."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Doubles, Floats, sample_indices
from segviewer.core.jit import jit
from segviewer.methods.meanshift.fast.bins import Bins

# A block is skipped if its points weigh under exp(−reach / 2) of the window's heaviest point.
_GAUSSIAN_REACH, _COARSE_GAUSSIAN_REACH = 22, 14
BLOCK = 64
ZEROS, WEIGHTS, EXTRA = -3, -2, -1
_CROWDED_WINDOW = 1500
_ORDER_BITS = 40


class Density(NamedTuple):
    """Points in compact blocks with bounding boxes, so that a window sees near blocks only.

    table: (rows, points). The rows are the coordinates, zeros, the weights and one extra row. For
        a flat window that says how sharp its edge is at each point. For a Gaussian one it is
        −2 h² log(weight), which adds to the squared distance, so that weights cannot underflow.
    boxes: (2, axes, blocks), the lowest and highest coordinates in each block.
    floors: for each block, the least that its points add to a squared distance.
    reach: a squared distance, beyond which blocks are skipped.
    spatial_axes: this many last axes form a second window, whose weight multiplies the first's.
    """

    table: Floats
    boxes: Floats
    floors: Floats
    bandwidth: float
    reach: float
    is_gaussian: bool
    spatial_axes: int


def build_density(
    bins: Bins, bandwidth: float, is_gaussian: bool, spatial_axes: int, is_coarse: bool = False
) -> Density:
    """A coarse density is quicker, and is good enough on steep slopes."""
    weights = _thinned(bins, bandwidth * (2 if is_gaussian else 1)) if is_coarse else bins.weights
    kept = np.flatnonzero(weights)
    order = np.sort(_z_order(bins.points)[kept] << 20 | kept) & 0xFFFFF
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

    rows = *bins.points.T, np.zeros_like(weights), weights, extra
    whole_blocks = np.pad(order, (0, -len(order) % BLOCK), mode="edge")
    table = np.array(rows, np.float32).take(whole_blocks, axis=1)
    table[WEIGHTS, len(order) :] = 0
    starts = np.arange(0, table.shape[1], BLOCK)
    boxes = np.array([end.reduceat(table[:ZEROS], starts, 1) for end in (np.minimum, np.maximum)])
    floors = np.zeros(len(starts), np.float32)
    if is_gaussian:
        table[EXTRA, len(order) :] = np.inf
        floors = np.minimum.reduceat(table[EXTRA], starts)
    return Density(table, boxes, floors, bandwidth, reach, is_gaussian, spatial_axes)


def _thinned(bins: Bins, radius: float) -> Doubles:
    """In many dimensions binning saves little, so keep a fair sample where windows are crowded."""
    count, axes = bins.points.shape
    if bins.cell == 0 or axes <= 3 or count <= 2 * _CROWDED_WINDOW:
        return bins.weights
    probes, others = (
        bins.points[sample_indices(count, 32)],
        bins.points[sample_indices(count, 512, 1)],
    )
    inside = (cdist(probes, others) < radius).mean() * count
    if inside <= _CROWDED_WINDOW:
        return bins.weights
    chances = np.minimum(1, bins.weights * _CROWDED_WINDOW / inside)
    return np.where(np.random.default_rng(0).random(count) < chances, bins.weights / chances, 0)


def _z_order(points: Doubles) -> Array:
    """Return keys under which points that sort together lie together."""
    planes = np.ascontiguousarray(points.T, np.float32)
    planes -= planes.min(axis=1, keepdims=True)
    extents = planes.max(axis=1)
    widest = np.argsort(-extents, kind="stable")[: _ORDER_BITS // 4]
    bits = min(_ORDER_BITS // len(widest), 20)
    cells = (planes[widest] * ((2**bits - 1) / (extents.max() or 1))).astype(np.int64)
    return _interleave(cells, bits)


@jit
def _interleave(cells: Array, bits: int) -> Array:
    keys = np.zeros(cells.shape[1], np.int64)
    for bit in range(bits - 1, -1, -1):
        for axis in range(cells.shape[0]):
            for point in range(keys.size):
                keys[point] = keys[point] << 1 | cells[axis, point] >> bit & 1
    return keys
