"""The kernel density of a set of points, and the mean shift vector at any place in it."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Doubles, Floats, sample_indices
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.bins import Bins
from segviewer.methods.meanshift.fast.profile import gaussian

# A block is skipped if its points weigh under exp(−reach / 2) of the window's heaviest point.
_GAUSSIAN_REACH, _COARSE_GAUSSIAN_REACH = 22, 14
_BLOCK = 64
_LONGEST_SPAN = 1024
_ZEROS, _WEIGHTS, _EXTRA = -3, -2, -1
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
    whole_blocks = np.pad(order, (0, -len(order) % _BLOCK), mode="edge")
    table = np.array(rows, np.float32).take(whole_blocks, axis=1)
    table[_WEIGHTS, len(order) :] = 0
    starts = np.arange(0, table.shape[1], _BLOCK)
    boxes = np.array([end.reduceat(table[:_ZEROS], starts, 1) for end in (np.minimum, np.maximum)])
    floors = np.zeros(len(starts), np.float32)
    if is_gaussian:
        table[_EXTRA, len(order) :] = np.inf
        floors = np.minimum.reduceat(table[_EXTRA], starts)
    return Density(table, boxes, floors, bandwidth, reach, is_gaussian, spatial_axes)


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
    no_moments = np.empty((0, 0))
    for place in range(len(places)):
        heights[place] = mean_shift(density, places[place], shifts[place], no_moments)


@jit
def mean_shift(density: Density, here: Floats, shift: Doubles, moments: Doubles) -> float:
    """Write the mean shift vector at a place into `shift`, and return the density there.

    Unless it is empty, `moments` gets the window's mean of offset × offsetᵀ / h², for a leap.
    """
    boxes, blocks = density.boxes, density.boxes.shape[2]
    gaps, moments[:] = density.floors.copy(), 0
    for axis in range(here.size):
        value, shift[axis] = here[axis], 0
        for block in range(blocks):
            gap = max(boxes[0, axis, block] - value, value - boxes[1, axis, block], np.float32(0))
            gaps[block] += gap * gap

    scratch = np.empty((3, _LONGEST_SPAN), np.float32)
    # A Gaussian window is never empty: however far off the data is, its nearest points pull.
    nearest = _nearest(density, here, gaps, scratch[0]) if density.is_gaussian else np.float32(0)
    reach = np.float32(density.reach) + nearest + np.float32(1e-6) * abs(nearest)
    total = height = 0.0
    block = 0
    while block < blocks:  # Near blocks that follow each other are taken as one span.
        first, last = block, min(blocks, block + _LONGEST_SPAN // _BLOCK)
        while block < last and gaps[block] <= reach:
            block += 1
        if block == first:
            block += 1
            continue
        start, size = np.uint64(first * _BLOCK), (block - first) * _BLOCK
        if density.is_gaussian:
            weight, rise = _add_span(density, nearest, start, size, here, scratch, shift)
        else:
            weight, rise = _add_span(density, None, start, size, here, scratch, shift)
        total, height = total + weight, height + rise
        if moments.size:
            _add_moments(density.table, start, size, here, scratch, moments)
    for axis in range(here.size):
        shift[axis] = shift[axis] / total if total > 0 else 0
        for other in range(axis + 1 if moments.size and total > 0 else 0):
            moments[axis, other] /= total * density.bandwidth**2
            moments[other, axis] = moments[axis, other]
    return float(height * np.exp(-nearest / (2 * density.bandwidth**2)))


@inlined
def _nearest(density: Density, here: Floats, gaps: Floats, squares: Floats) -> np.float32:
    """Return the least squared distance to a point, with what the point's weight adds to it."""
    table, nearest, likeliest = density.table, np.float32(np.inf), 0
    for block in range(gaps.size):
        if gaps[block] < gaps[likeliest]:
            likeliest = block
    for turn in range(-1, gaps.size):
        block = likeliest if turn < 0 else turn
        if gaps[block] >= nearest - np.float32(density.bandwidth**2):  # Within h² is near enough.
            continue
        start = np.uint64(block * _BLOCK)
        for slot in range(_BLOCK):
            squares[slot] = table[_EXTRA, start + np.uint64(slot)]
        for axis in range(here.size):
            for slot in range(_BLOCK):
                squares[slot] += (table[axis, start + np.uint64(slot)] - here[axis]) ** 2
        for slot in range(_BLOCK):
            nearest = min(nearest, squares[slot])
    return nearest


@inlined
def _add_moments(
    table: Floats, start: np.uint64, size: int, here: Floats, scratch: Floats, moments: Doubles
) -> None:
    """Add a span to the lower triangle of `moments`, with the weights that it left in `scratch`."""
    weights, first = scratch[2], 0
    while first < size and weights[first] == 0:  # In many dimensions, most points weigh nothing.
        first += 1
    while size > first and weights[size - 1] == 0:
        size -= 1
    for axis in range(here.size):
        for other in range(axis + 1):
            value, other_value, total = here[axis], here[other], np.float32(0)
            for slot in range(np.uint64(first), np.uint64(size)):
                at = start + slot
                offsets = (table[axis, at] - value) * (table[other, at] - other_value)
                total += weights[slot] * offsets
            moments[axis, other] += total


@inlined
def _add_span(
    density: Density,
    nearest: np.float32 | None,
    start: np.uint64,
    size: int,
    here: Floats,
    scratch: Floats,
    shift: Doubles,
) -> tuple[float, float]:
    """Add some points' weighted offsets to `shift`. Return their weight, and their density.

    Gaussian weights are relative to that of the `nearest` point, which is None for a flat window.
    The first three features, which are usually all, go through one fused loop. `scratch` holds
    squared distances on the other features and in space, and then the weights.
    """
    table, features = density.table, here.size - density.spatial_axes
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    limit = np.float32(density.bandwidth**2 * (1 + 4e-7))  # A point at exactly h is inside.
    per_limit = one / np.float32(density.bandwidth**2)
    for slot in range(size):
        scratch[0, slot] = scratch[1, slot] = zero
    for axis in range(min(features, 3), here.size):
        value, window = here[axis], int(axis >= features)
        for slot in range(size):
            scratch[window, slot] += (table[axis, start + np.uint64(slot)] - value) ** 2

    row_b, here_b = (1, here[1]) if features > 1 else (_ZEROS, zero)
    row_c, here_c = (2, here[2]) if features > 2 else (_ZEROS, zero)
    total = height = sum_a = sum_b = sum_c = zero
    here_a = here[0]
    for slot in range(size):
        at = start + np.uint64(slot)
        a, b, c = table[0, at] - here_a, table[row_b, at] - here_b, table[row_c, at] - here_c
        in_range, in_space = scratch[0, slot] + a * a + b * b + c * c, scratch[1, slot]
        if nearest is not None:
            beyond = (in_range + in_space + table[_EXTRA, at] - nearest) * per_limit
            weight = gaussian(max(beyond, np.float32(-2))) if beyond < np.float32(48) else zero
            height += weight
        else:
            inside = (limit - max(in_range, in_space)) * table[_EXTRA, at]
            weight = table[_WEIGHTS, at] * min(one, max(zero, inside + half))
            profile = (one - in_range * per_limit) * (one - in_space * per_limit)
            height += weight * profile if profile * weight > zero else zero
        scratch[2, slot] = weight
        total += weight
        sum_a += weight * a
        sum_b += weight * b
        sum_c += weight * c

    for axis in range(min(features, 3)):
        shift[axis] += (sum_a, sum_b, sum_c)[axis]
    for axis in range(min(features, 3), here.size):
        value, moved = here[axis], zero
        for slot in range(size):
            moved += scratch[2, slot] * (table[axis, start + np.uint64(slot)] - value)
        shift[axis] += moved
    return float(total), float(height)
