"""One shift in the joint domain, on a patch of the image that is laid out for vector loops."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    lane_numbers,
    load,
    repeated,
    store,
    total,
    where,
)
from segviewer.methods.meanshift.fast.leaps import leap, length
from segviewer.methods.meanshift.fast.profile import gaussian

_ABSENT = 1e16  # So far from any value that it has no weight, yet its square is a float32.


class Window(NamedTuple):
    """The size of a window in the joint domain.

    It sees every `step`-th pixel. Places, `spatial_bandwidth` and `reach` are in such steps.
    """

    bandwidth: float
    spatial_bandwidth: float
    reach: float
    step: int


class Patch(NamedTuple):
    """A copy of part of the image, in which any window can be read a row of lanes at a time.

    values: (axes, rows × width), with at least three axes.
    corner: the first row and column that a window can be centred on, of `rows` and `columns`.
    starts, weights: where each lanes of the last window begin in `values`, and what they weighed.
    """

    values: Floats
    corner: Array
    starts: Ints
    weights: Floats
    rows: int
    columns: int
    width: int


@jit
def new_patch(axes: int, window: Window, rows: int, columns: int) -> Patch:
    """Make room for windows centred anywhere in so many rows and columns."""
    across = 2 * int(window.reach) + 2
    width, most = columns + across + LANES, across * (across // LANES + 1)
    values = np.zeros((max(axes, 3), (rows + across) * width), np.float32)
    corner, starts = np.full(2, -(1 << 40)), np.empty(most, np.int32)
    return Patch(values, corner, starts, aligned_zeros(most, LANES), rows, columns, width)


@inlined
def holds(patch: Patch, row: float, column: float) -> bool:
    down, across = int(row) - patch.corner[0], int(column) - patch.corner[1]
    return bool(0 <= down < patch.rows and 0 <= across < patch.columns)


@jit
def fill(
    patch: Patch, planes: Floats, mask: Array, window: Window, at_row: float, at_column: float
) -> None:
    """Fill the patch with the part of the image that has a place in its middle."""
    (axes, rows, columns), step, width = planes.shape, window.step, patch.width
    patch.corner[0] = int(at_row) - patch.rows // 2
    patch.corner[1] = int(at_column) - patch.columns // 2
    top, left = patch.corner[0] - int(window.reach), patch.corner[1] - int(window.reach)
    first, stop = max(0, -left), min(width, (columns - 1) // step + 1 - left)
    for down in range(patch.values.shape[1] // width):
        row = (top + down) * step
        for axis in range(axes):
            line = patch.values[axis, down * width :]
            for across in range(width):
                line[across] = _ABSENT
            for across in range(first, stop if 0 <= row < rows else 0):
                column = np.uint64((left + across) * step)
                if mask.size == 0 or mask[row, column]:
                    line[np.uint64(across)] = planes[axis, row, column]


@inlined
def shift(
    patch: Patch,
    window: Window,
    is_gaussian: bool | None,
    row: float,
    column: float,
    before: Floats,
    here: Floats,
    keeps_weights: bool | None,
) -> tuple[float, float, float, int]:
    """Move the features `here` to the window's mean, and keep the old ones in `before`.

    Return the shift in rows and in columns, its whole squared length in bandwidths, and how many
    lanes the window has. With None for `is_gaussian`, numba compiles none of its arithmetic.
    Likewise with None for `keeps_weights`, which suits only a flat window on three axes.
    """
    values, reach, one = patch.values, window.reach, np.float32(1)
    range_limit, space_limit = np.float32(window.bandwidth**2), np.float32(reach**2)
    per_range, per_space = one / range_limit, one / np.float32(window.spatial_bandwidth**2)
    origin = (int(reach) - patch.corner[0]) * patch.width + int(reach) - patch.corner[1]
    axes = 3 if keeps_weights is None else here.size
    for axis in range(axes):
        before[axis] = here[axis]

    # The window is read in upright strips. The first three axes are usually all there are.
    here_a, here_b, here_c, size = here[0], here[1], here[2], 0
    weight = sum_a = sum_b = sum_c = sum_down = sum_across = repeated(0)
    left, half_height = int(np.ceil(column - reach)), reach
    while left <= column + reach:
        if left > column:
            half_height = np.sqrt(max(0.0, reach**2 - (left - column) ** 2))
        top = int(np.ceil(row - half_height))
        across, down = lane_numbers() + (left - column), repeated(top - row)
        across_squared, strip_weight = across * across, repeated(0)
        for each_row in range(top, int(np.floor(row + half_height)) + 1):
            at = origin + each_row * patch.width + left
            a = load(values, (0, at)) - here_a
            b = load(values, (1, at)) - here_b
            c = load(values, (2, at)) - here_c
            in_range, in_space = a * a + b * b + c * c, down * down + across_squared
            for axis in range(3, axes):
                offset = load(values, (axis, at)) - here[axis]
                in_range += offset * offset
            if is_gaussian is None:
                share = where((in_range <= range_limit) & (in_space <= space_limit), repeated(1), 0)
            else:
                inside = (in_range <= 25 * range_limit) & (in_space <= space_limit)
                share = where(inside, gaussian(in_range * per_range + in_space * per_space), 0)
            if keeps_weights is not None:
                patch.starts[np.uint64(size)] = at
                store(patch.weights, (size, 0), share)
                size += 1
            strip_weight += share
            sum_a += share * a
            sum_b += share * b
            sum_c += share * c
            sum_down += share * down
            down += 1
        weight += strip_weight
        sum_across += strip_weight * across
        left += LANES

    per_weight = one / total(weight) if total(weight) > 0 else np.float32(0)
    moves = total(sum_a) * per_weight, total(sum_b) * per_weight, total(sum_c) * per_weight
    here[0], here[1], here[2] = here_a + moves[0], here_b + moves[1], here_c + moves[2]
    in_features = moves[0] ** 2 + moves[1] ** 2 + moves[2] ** 2
    for axis in range(3, axes):
        pull = repeated(0)
        for part in range(size):
            pull += load(patch.weights, (part, 0)) * _offsets(patch, part, axis, before)
        here[axis] += total(pull) * per_weight
        in_features += (total(pull) * per_weight) ** 2
    rows, columns = total(sum_down) * per_weight, total(sum_across) * per_weight
    squared = in_features * per_range + (rows * rows + columns * columns) * per_space
    return float(rows), float(columns), float(squared), size


@inlined
def _offsets(patch: Patch, part: int, axis: int, place: Floats) -> Lanes:
    """How far some lanes of the last window lie from a place, on one axis."""
    return load(patch.values, (axis, patch.starts[np.uint64(part)])) - place[axis]


@jit
def density(
    patch: Patch,
    size: int,
    window: Window,
    is_gaussian: bool | None,
    row: float,
    column: float,
    features: Floats,
) -> float:
    """Return the density at the place from which `shift` has just moved."""
    row, column = row - patch.corner[0], column - patch.corner[1]
    summed, behind = repeated(0), int(window.reach)
    for part in range(size):
        bumps = load(patch.weights, (part, 0))
        if is_gaussian is None:
            in_range = repeated(0)
            for axis in range(features.size):
                offset = _offsets(patch, part, axis, features)
                in_range += offset * offset
            down = patch.starts[part] // patch.width - behind - row
            across = lane_numbers() + (patch.starts[part] % patch.width - behind - column)
            in_space = (across * across + down * down) * window.spatial_bandwidth**-2
            bumps = where(bumps > 0, (1 - in_range * window.bandwidth**-2) * (1 - in_space), 0)
        summed += bumps
    return float(total(summed)) * window.step**2


@jit
def leap_features(
    patch: Patch, size: int, window: Window, before: Floats, here: Floats, longest: float
) -> float:
    """Extend the Gaussian shift of the features from `before` to `here` into a leap.

    Return its length in bandwidths, which is small only at a maximum.
    """
    axes, weight = here.size, repeated(0)
    for part in range(size):
        weight += load(patch.weights, (part, 0))
    moments, scale = np.empty((axes, axes)), total(weight) * window.bandwidth**2
    for axis in range(axes):
        for other in range(axis + 1):
            summed = repeated(0)
            for part in range(size):
                pull = load(patch.weights, (part, 0)) * _offsets(patch, part, axis, before)
                summed += pull * _offsets(patch, part, other, before)
            moments[axis, other] = moments[other, axis] = total(summed) / scale
    move = np.empty(axes)
    for axis in range(axes):
        move[axis] = (here[axis] - before[axis]) / window.bandwidth
    leap(move, moments, longest, 256)
    for axis in range(axes):
        here[axis] = before[axis] + move[axis] * window.bandwidth
    return length(move)
