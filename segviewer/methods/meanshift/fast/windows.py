"""The sums over one window: the density at a place, and the mean shift vector there."""

import numpy as np

from segviewer.core.arrays import Doubles, Floats
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.density import BLOCK, EXTRA, WEIGHTS, ZEROS, Density
from segviewer.methods.meanshift.fast.profile import gaussian

_LONGEST_SPAN = 1024
_ENOUGH_WEIGHT = 0.3


def evaluate(density: Density, places: Doubles) -> tuple[Doubles, Doubles]:
    """Return the density f and the mean shift vector at each of (places, axes)."""
    narrow = np.array(places, np.float32, order="C")
    heights, shifts = np.empty(len(narrow)), np.empty(narrow.shape)
    map_chunks(
        lambda a, b: _evaluate(density, narrow[a:b], heights[a:b], shifts[a:b]), len(narrow), 512
    )
    return heights, shifts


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
    boxes, gaps = density.boxes, density.floors.copy()
    for axis in range(here.size):
        value = here[axis]
        for block in range(gaps.size):
            gap = max(boxes[0, axis, block] - value, value - boxes[1, axis, block], np.float32(0))
            gaps[block] += gap * gap

    # Gaussian weights are relative to that of the nearest point, so a window is never empty,
    # however far off the data is. Among the data, the nearest box is a good enough guess.
    scratch, nearest = np.empty((3, _LONGEST_SPAN), np.float32), np.float32(0)
    if density.is_gaussian:
        nearest = gaps[0]
        for gap in gaps:
            nearest = min(nearest, gap)
    total, height = _add_near_blocks(density, nearest, gaps, here, scratch, shift, moments)
    if density.is_gaussian and total < _ENOUGH_WEIGHT:
        nearest = _nearest(density, here, gaps, scratch[0])
        total, height = _add_near_blocks(density, nearest, gaps, here, scratch, shift, moments)

    if not total > 0:
        return 0.0
    for axis in range(here.size):
        shift[axis] /= total
    for axis in range(len(moments)):
        for other in range(axis + 1):
            moments[axis, other] /= total * density.bandwidth**2
            moments[other, axis] = moments[axis, other]
    return float(height * np.exp(-nearest / (2 * density.bandwidth**2)))


@inlined
def _add_near_blocks(
    density: Density,
    nearest: np.float32,
    gaps: Floats,
    here: Floats,
    scratch: Floats,
    shift: Doubles,
    moments: Doubles,
) -> tuple[float, float]:
    """Sum into `shift` and `moments`. Return the window's weight, and its density."""
    reach = np.float32(density.reach) + nearest + np.float32(1e-6) * abs(nearest)
    shift[:], moments[:] = 0, 0
    total = height = 0.0
    block = 0
    while block < gaps.size:  # Near blocks that follow each other are taken as one span.
        first, last = block, min(gaps.size, block + _LONGEST_SPAN // BLOCK)
        while block < last and gaps[block] <= reach:
            block += 1
        if block == first:
            block += 1
            continue
        start, size = np.uint64(first * BLOCK), (block - first) * BLOCK
        if density.is_gaussian:
            weight, rise = _add_span(density, nearest, start, size, here, scratch, shift)
        else:
            weight, rise = _add_span(density, None, start, size, here, scratch, shift)
        total, height = total + weight, height + rise
        if moments.size:
            _add_moments(density.table, start, size, here, scratch, moments)
    return total, height


@inlined
def _nearest(density: Density, here: Floats, gaps: Floats, squares: Floats) -> np.float32:
    """Return the least squared distance to a point, with what the point's weight adds to it."""
    table, nearest = density.table, np.float32(np.inf)
    for block in range(gaps.size):
        if gaps[block] >= nearest:
            continue
        start = np.uint64(block * BLOCK)
        for slot in range(BLOCK):
            squares[slot] = table[EXTRA, start + np.uint64(slot)]
        for axis in range(here.size):
            for slot in range(BLOCK):
                squares[slot] += (table[axis, start + np.uint64(slot)] - here[axis]) ** 2
        for slot in range(BLOCK):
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

    row_b, here_b = (1, here[1]) if features > 1 else (ZEROS, zero)
    row_c, here_c = (2, here[2]) if features > 2 else (ZEROS, zero)
    total = height = sum_a = sum_b = sum_c = zero
    here_a = here[0]
    for slot in range(size):
        at = start + np.uint64(slot)
        a, b, c = table[0, at] - here_a, table[row_b, at] - here_b, table[row_c, at] - here_c
        in_range, in_space = scratch[0, slot] + a * a + b * b + c * c, scratch[1, slot]
        if nearest is not None:
            beyond = (in_range + in_space + table[EXTRA, at] - nearest) * per_limit
            weight = gaussian(max(beyond, zero)) if beyond < np.float32(48) else zero
            height += weight
        else:
            inside = (limit - max(in_range, in_space)) * table[EXTRA, at]
            weight = table[WEIGHTS, at] * min(one, max(zero, inside + half))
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
