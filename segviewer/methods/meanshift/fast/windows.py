"""The sums over one window: the density at a place, and the mean shift vector there."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Doubles, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    count,
    least,
    load,
    load_wide,
    maximum,
    minimum,
    narrowed,
    repeated,
    repeated_wide,
    store,
    total,
    where,
)
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.bearings import turn, turn_back
from segviewer.methods.meanshift.fast.blocks import (
    find_gaps,
    list_near,
    offsets_of,
    squares_of,
)
from segviewer.methods.meanshift.fast.density import Density
from segviewer.methods.meanshift.fast.profile import gaussian

_ENOUGH_WEIGHT = 0.3
_LEADING_AXES = 6  # With more, a block is dropped if it is too far on these alone.
_BLOCKS_PER_SUM = 64  # After so many, float32 sums are emptied into float64 ones.


class Scratch(NamedTuple):
    """Room for a turned place, each block's gap, a list of the near ones, and running sums."""

    place: Floats
    gaps: Floats
    near: Ints
    offsets: Floats
    products: Floats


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
    no_moments, scratch = np.empty((0, 0)), new_scratch(density)
    for place in range(len(places)):
        turn(density.bearings, places[place], scratch.place)
        heights[place] = mean_shift(density, scratch.place, shifts[place], no_moments, scratch)
        turn_back(density.bearings, shifts[place], scratch.place)


@jit
def new_scratch(density: Density) -> Scratch:
    """Make room for windows on this density, or on a coarser one."""
    axes, blocks = density.blocks.boxes.shape[1:]
    return Scratch(
        np.empty(axes + LANES, np.float32)[:axes],
        np.empty(blocks, np.float32),
        np.empty(blocks, np.int32),
        aligned_zeros(axes, LANES),
        aligned_zeros(axes * axes if density.is_gaussian else 0, LANES),
    )


@inlined
def mean_shift(
    density: Density, here: Floats, shift: Doubles, moments: Doubles, scratch: Scratch
) -> float:
    """Write the mean shift vector at a place into `shift`, and return the density there.

    Unless it is empty, `moments` gets the window's mean of offset × offsetᵀ / h², for a leap.
    All are along the density's bearings.
    """
    # Gaussian weights are relative to that of the nearest point, so a window is never empty,
    # however far off the data is. Among the data, the nearest box is a good enough guess.
    smallest_gap = least(find_gaps(density.blocks, here, scratch.gaps))
    nearest = smallest_gap if density.is_gaussian else np.float32(0)
    for is_guess in True, False:
        weight, height = _add_near_blocks(density, nearest, here, shift, moments, scratch)
        if not (is_guess and density.is_gaussian and weight < _ENOUGH_WEIGHT):
            break
        nearest = _nearest(density.blocks.table, here, scratch.gaps)

    if not weight > 0:
        return 0.0
    for axis in range(here.size):
        shift[axis] /= weight
    for axis in range(len(moments)):
        for other in range(axis + 1):
            moments[axis, other] /= weight * density.bandwidth**2
            moments[other, axis] = moments[axis, other]
    return float(height * np.exp(-nearest / (2 * density.bandwidth**2)))


@inlined
def _add_near_blocks(
    density: Density,
    nearest: np.float32,
    here: Floats,
    shift: Doubles,
    moments: Doubles,
    scratch: Scratch,
) -> tuple[float, float]:
    """Sum into `shift` and `moments`. Return the window's weight, and its density."""
    reach = np.float32(density.reach) + nearest + np.float32(1e-6) * abs(nearest)
    found = list_near(density.blocks, scratch.gaps, reach, scratch.near)
    for axis in range(here.size):
        shift[axis] = 0
    for axis in range(len(moments)):
        for other in range(axis + 1):
            moments[axis, other] = 0

    weight = height = 0.0
    for first in range(0, found, _BLOCKS_PER_SUM):
        weights = heights = repeated(0)
        for index in range(first, min(found, first + _BLOCKS_PER_SUM)):
            block = scratch.near[np.uint64(index)]
            more, rise = _add_block(density, block, nearest, reach, here, len(moments), scratch)
            weights, heights = weights + more, heights + rise
        weight, height = weight + float(total(weights)), height + float(total(heights))
        for axis in range(here.size):
            shift[axis] += _taken(scratch.offsets, axis)
        for axis in range(len(moments)):
            for other in range(axis + 1):
                moments[axis, other] += _taken(scratch.products, axis * here.size + other)
    return weight, height


@inlined
def _add_block(
    density: Density,
    block: int,
    nearest: np.float32,
    reach: np.float32,
    here: Floats,
    moment_axes: int,
    scratch: Scratch,
) -> tuple[Lanes, Lanes]:
    """Add a block's weighted offsets to the running sums. Return its weight, and its density."""
    table, axes, nothing = density.blocks.table, here.size, repeated(0)
    features, extras = axes - density.spatial_axes, load_wide(table, (block, axes + 1, 0))
    in_range = extras if density.is_gaussian else repeated_wide(0)
    in_range = squares_of(table, block, here, 0, min(features, _LEADING_AXES), in_range)
    if features > _LEADING_AXES:
        if not count(in_range <= reach):
            return nothing, nothing
        in_range = squares_of(table, block, here, _LEADING_AXES, features, in_range)
        if not count(in_range <= reach):
            return nothing, nothing
    in_space = squares_of(table, block, here, features, axes, repeated_wide(0))

    scale = np.float32(1 / density.bandwidth**2)
    if density.is_gaussian:
        beyond = (in_range + in_space - nearest) * scale
        weights = bumps = where(beyond < 48, gaussian(maximum(beyond, 0)), 0)
    else:
        limit = density.bandwidth**2 * (1 + 4e-7)  # A point at exactly h is inside.
        inside = (limit - maximum(in_range, in_space)) * extras + 0.5
        weights = load_wide(table, (block, axes, 0)) * minimum(maximum(inside, 0), 1)
        bumps = maximum(weights * (1 - in_range * scale) * (1 - in_space * scale), 0)

    for axis in range(axes):
        _add(scratch.offsets, axis, weights * offsets_of(table, block, axis, here))
    for axis in range(moment_axes):
        pulls = weights * offsets_of(table, block, axis, here)
        for other in range(axis + 1):
            _add(
                scratch.products, axis * axes + other, pulls * offsets_of(table, block, other, here)
            )
    return narrowed(weights), narrowed(bumps)


@inlined
def _add(sums: Floats, row: int, values: Lanes) -> None:
    store(sums, (row, 0), load(sums, (row, 0)) + narrowed(values))


@inlined
def _taken(sums: Floats, row: int) -> np.float32:
    """Return the total of some running sums, which start again from zero."""
    summed = total(load(sums, (row, 0)))
    store(sums, (row, 0), repeated(0))
    return summed


@inlined
def _nearest(table: Floats, here: Floats, gaps: Floats) -> np.float32:
    """Return the least squared distance to a point, with what the point's weight adds to it."""
    nearest = np.float32(np.inf)
    for block in range(len(table)):
        if gaps[block] < nearest:
            extras = load_wide(table, (block, here.size + 1, 0))
            squares = squares_of(table, block, here, 0, here.size, extras)
            nearest = min(nearest, least(squares))
    return nearest
