"""The kernel density of a set of points, and the mean shift vector at any place in it."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Doubles, Floats, sample_indices
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.bins import Bins
from segviewer.methods.meanshift.profile import gaussian

_GAUSSIAN_REACH = 5
_BLOCK = 64
_CROWDED_WINDOW = 1500
_ORDER_BITS = 40


class Density(NamedTuple):
    """Points in compact blocks with bounding boxes, so that a window sees near blocks only.

    blocks: (blocks, axes + 2, points): coordinates, weight, and how sharp the window's edge is.
    spatial_axes: this many last axes form a second window, whose weight multiplies the first's.
    """

    blocks: Floats
    boxes: Floats
    bandwidth: float
    reach: float
    is_gaussian: bool
    spatial_axes: int


def build_density(bins: Bins, bandwidth: float, is_gaussian: bool, spatial_axes: int) -> Density:
    weights = _thinned(bins, bandwidth * (2 if is_gaussian else 1))
    kept = np.flatnonzero(weights)
    order = np.sort(_z_order(bins.points)[kept] << 20 | kept) & 0xFFFFF
    # A bin that straddles the window's edge counts in part. Otherwise paths stall on the grid.
    sharpness = 1 / (2 * bandwidth * np.maximum(bins.widths, 1e-7 * bandwidth))
    table = np.array([*bins.points.T, weights, np.minimum(sharpness, 1e38)], np.float32)
    table = table.take(np.pad(order, (0, -len(order) % _BLOCK), mode="edge"), axis=1)
    table[-2, len(order) :] = 0
    table = table.reshape(len(table), -1, _BLOCK)
    boxes = np.array([table[:-2].min(axis=2), table[:-2].max(axis=2)])
    edge = bandwidth * _GAUSSIAN_REACH if is_gaussian else bandwidth + bins.widths.max() / 2
    reach = 1.0001 * float(edge) * (2**0.5 if spatial_axes and not is_gaussian else 1)
    blocks = np.ascontiguousarray(table.transpose(1, 0, 2))
    return Density(blocks, boxes, bandwidth, reach, is_gaussian, spatial_axes)


def evaluate(density: Density, places: Doubles) -> tuple[Doubles, Doubles]:
    """Return the density f and the mean shift vector at each of (places, axes)."""
    narrow = np.array(places, np.float32, order="C")
    heights, shifts = np.empty(len(narrow)), np.empty(narrow.shape)
    map_chunks(
        lambda a, b: _evaluate(density, narrow[a:b], heights[a:b], shifts[a:b]), len(narrow), 512
    )
    return heights, shifts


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


@jit
def _evaluate(density: Density, places: Floats, heights: Doubles, shifts: Doubles) -> None:
    for place in range(len(places)):
        heights[place] = mean_shift(density, places[place], shifts[place])


@jit
def mean_shift(density: Density, here: Floats, shift: Doubles) -> float:
    """Write the mean shift vector at a place into `shift`, and return the density there."""
    blocks, boxes, axes = density.blocks, density.boxes, here.size
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    limit = np.float32(density.bandwidth**2 * (1 + 4e-7))  # A point at exactly h is inside.
    per_limit, reach = np.float32(density.bandwidth**-2), np.float32(density.reach**2)
    gaps = np.zeros(len(blocks), np.float32)
    for axis in range(axes):
        value = here[axis]
        for block in range(len(blocks)):
            gap = max(boxes[0, axis, block] - value, value - boxes[1, axis, block], zero)
            gaps[block] += gap * gap

    # Each slot of a block has sums of its own, which are added up only at the end.
    sums, scratch = np.zeros((axes + 2, _BLOCK), np.float32), np.zeros((3, _BLOCK), np.float32)
    squared, other, weights = scratch[0], scratch[1], scratch[2]
    for block in range(len(blocks)):
        if gaps[block] > reach:
            continue
        for axis in range(axes):
            if axis == axes - density.spatial_axes:
                for slot in range(_BLOCK):
                    other[slot], squared[slot] = squared[slot], zero
            value = here[axis]
            for slot in range(_BLOCK):
                squared[slot] += (blocks[block, axis, slot] - value) ** 2
        if density.is_gaussian:
            for slot in range(_BLOCK):
                share = gaussian((squared[slot] + other[slot]) * per_limit)
                weights[slot] = blocks[block, axes, slot] * share
                sums[axes + 1, slot] += weights[slot]
        else:
            for slot in range(_BLOCK):
                inside = limit - max(squared[slot], other[slot])
                share = min(one, max(zero, inside * blocks[block, axes + 1, slot] + half))
                weights[slot] = blocks[block, axes, slot] * share
                profile = (one - squared[slot] * per_limit) * (one - other[slot] * per_limit)
                sums[axes + 1, slot] += weights[slot] * profile if profile * share > zero else zero
        for slot in range(_BLOCK):
            sums[axes, slot] += weights[slot]
            squared[slot] = zero
        for axis in range(axes):
            value = here[axis]
            for slot in range(_BLOCK):
                sums[axis, slot] += weights[slot] * (blocks[block, axis, slot] - value)

    total = _row_sum(sums, axes)
    for axis in range(axes):
        shift[axis] = _row_sum(sums, axis) / total if total > 0 else 0
    return _row_sum(sums, axes + 1)


@jit
def _row_sum(sums: Floats, row: int) -> float:
    total = 0.0
    for slot in range(_BLOCK):
        total += sums[row, slot]
    return total
