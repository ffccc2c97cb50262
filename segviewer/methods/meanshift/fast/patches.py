"""One shift in the joint domain, on a patch of the image that is laid out for vector loops."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Floats
from segviewer.core.jit import inlined, jit
from segviewer.methods.meanshift.fast.leaps import leap, length
from segviewer.methods.meanshift.fast.profile import gaussian

_STRIP = 4
_LANES = 16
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
    """Overlapping upright strips of the image, so that any window is one flat span of a strip.

    strips: (strips, axes, rows × width), with at least three axes.
    corner: the first row and strip that a window can be centred on. It has `rows` such rows.
    slots: for each slot of a span, its row, its column, its squared distance on the axes after the
        third, and its weight.
    """

    strips: Floats
    corner: Array
    slots: Floats
    rows: int
    width: int


class Span(NamedTuple):
    """Where a window lies in a patch, and its centre's row and column within that span."""

    strip: int
    offset: np.uint64
    size: int
    down: np.float32
    across: np.float32


@jit
def new_patch(axes: int, window: Window, rows: int, columns: int) -> Patch:
    """Make room for windows centred anywhere in so many rows and columns."""
    behind = int(window.reach)
    width = _STRIP + behind + int(np.ceil(window.reach))
    longest = _in_whole_lanes((2 * behind + 2) * width)
    height = rows + 2 + longest // width + 2
    strips = np.zeros((columns // _STRIP + 2, max(axes, 3), height * width), np.float32)
    slots = np.zeros((4, longest), np.float32)
    for slot in range(longest):
        slots[0, slot], slots[1, slot] = slot // width, slot % width
    return Patch(strips, np.full(2, -(1 << 40)), slots, rows + 2, width)


@inlined
def holds(patch: Patch, row: float, column: float) -> bool:
    down, across = int(row) - patch.corner[0], int(column) // _STRIP - patch.corner[1]
    return bool(0 <= down < patch.rows and 0 <= across < len(patch.strips))


@jit
def load(
    patch: Patch, planes: Floats, mask: Array, window: Window, at_row: float, at_column: float
) -> None:
    """Fill the patch with the part of the image that has a place in its middle."""
    axes, rows, columns = planes.shape
    strips, width, behind = patch.strips, patch.width, int(window.reach)
    patch.corner[0] = int(at_row) - patch.rows // 2
    patch.corner[1] = int(at_column) // _STRIP - len(strips) // 2
    top, left = patch.corner[0] - behind, _STRIP * patch.corner[1] - behind
    line = np.empty(_STRIP * len(strips) + width, np.float32)
    for down in range(strips.shape[2] // width):
        row = (top + down) * window.step
        for axis in range(axes):
            for across in range(line.size):
                column = (left + across) * window.step
                there = 0 <= row < rows and 0 <= column < columns
                there = there and (mask.size == 0 or mask[row, column])
                line[across] = planes[axis, row, column] if there else _ABSENT
            for strip in range(len(strips)):
                for across in range(width):
                    at = np.uint64(down * width + across)
                    strips[strip, axis, at] = line[np.uint64(_STRIP * strip + across)]


@inlined
def span_around(patch: Patch, window: Window, row: float, column: float) -> Span:
    behind, strip = int(window.reach), int(column) // _STRIP
    first_row = int(np.ceil(row - window.reach))
    return Span(
        strip - patch.corner[1],
        np.uint64((first_row - patch.corner[0] + behind) * patch.width),
        _in_whole_lanes((int(row + window.reach) - first_row + 1) * patch.width),
        np.float32(row - first_row),
        np.float32(column - _STRIP * strip + behind),
    )


@inlined
def shift(
    patch: Patch, span: Span, window: Window, is_gaussian: bool | None, before: Floats, here: Floats
) -> tuple[float, float, float]:
    """Move the features `here` to the window's mean, and keep the old ones in `before`.

    The weights stay in the patch's slots.
    Return the shift in rows and in columns, and its whole squared length in bandwidths.
    With None for `is_gaussian`, unlike False, numba compiles none of the Gaussian's arithmetic.
    """
    strips, slots, zero, one = patch.strips, patch.slots, np.float32(0), np.float32(1)
    range_limit, space_limit = np.float32(window.bandwidth**2), np.float32(window.reach**2)
    per_range, per_space = one / range_limit, one / np.float32(window.spatial_bandwidth**2)
    for axis in range(here.size):
        before[axis] = here[axis]
    for axis in range(3, here.size):
        for slot in range(span.size):
            difference = strips[span.strip, axis, span.offset + np.uint64(slot)] - here[axis]
            slots[2, slot] = difference**2 + (slots[2, slot] if axis > 3 else zero)

    # The first three axes, which are usually all, go through one fused loop.
    here_a, here_b, here_c = here[0], here[1], here[2]
    total = sum_a = sum_b = sum_c = sum_down = sum_across = zero
    for slot in range(span.size):
        at = span.offset + np.uint64(slot)
        a = strips[span.strip, 0, at] - here_a
        b = strips[span.strip, 1, at] - here_b
        c = strips[span.strip, 2, at] - here_c
        down, across = slots[0, slot] - span.down, slots[1, slot] - span.across
        in_range, in_space = slots[2, slot] + a * a + b * b + c * c, down * down + across * across
        if is_gaussian is not None:
            weight = gaussian(in_range * per_range + in_space * per_space)
            weight = weight if in_range <= np.float32(25) * range_limit else zero
        else:
            weight = one if in_range <= range_limit else zero
        slots[3, slot] = weight = weight if in_space <= space_limit else zero
        total += weight
        sum_a += weight * a
        sum_b += weight * b
        sum_c += weight * c
        sum_down += weight * down
        sum_across += weight * across

    share = one / total if total > 0 else zero
    here[0] += sum_a * share
    here[1] += sum_b * share
    here[2] += sum_c * share
    in_features = (sum_a * share) ** 2 + (sum_b * share) ** 2 + (sum_c * share) ** 2
    for axis in range(3, here.size):
        value, moved = here[axis], zero
        for slot in range(span.size):
            moved += slots[3, slot] * (
                strips[span.strip, axis, span.offset + np.uint64(slot)] - value
            )
        here[axis] += moved * share
        in_features += (moved * share) ** 2
    down, across = sum_down * share, sum_across * share
    squared = in_features * per_range + (down * down + across * across) * per_space
    return float(down), float(across), float(squared)


@jit
def density(patch: Patch, span: Span, window: Window, is_gaussian: bool | None, at: Array) -> float:
    """Return the density at the features `at`, from which `shift` has just moved."""
    slots, total = patch.slots, 0.0
    for slot in range(span.size):
        if slots[3, slot] > 0:
            in_range = slots[2, slot]
            for axis in range(3):
                value = patch.strips[span.strip, axis, span.offset + np.uint64(slot)]
                in_range += (value - at[axis]) ** 2
            in_space = (slots[0, slot] - span.down) ** 2 + (slots[1, slot] - span.across) ** 2
            profile = 1 - in_range / window.bandwidth**2
            profile *= 1 - in_space / window.spatial_bandwidth**2
            total += profile if is_gaussian is None else slots[3, slot]
    return total * window.step**2


@jit
def leap_features(
    patch: Patch, span: Span, window: Window, before: Floats, here: Floats, longest: float
) -> float:
    """Extend the Gaussian shift of the features from `before` to `here` into a leap.

    Return its length in bandwidths, which is small only at a maximum.
    """
    strip, slots, axes = patch.strips[span.strip], patch.slots, here.size
    moments, total = np.empty((axes, axes)), slots[3, : span.size].sum()
    for axis in range(axes):
        for other in range(axis + 1):
            value, other_value, summed = before[axis], before[other], np.float32(0)
            for slot in range(span.size):
                at = span.offset + np.uint64(slot)
                offsets = (strip[axis, at] - value) * (strip[other, at] - other_value)
                summed += slots[3, slot] * offsets
            moments[axis, other] = moments[other, axis] = summed / (total * window.bandwidth**2)
    move = np.empty(axes)
    for axis in range(axes):
        move[axis] = (here[axis] - before[axis]) / window.bandwidth
    leap(move, moments, longest, 256)
    for axis in range(axes):
        here[axis] = before[axis] + move[axis] * window.bandwidth
    return length(move)


@jit
def _in_whole_lanes(count: int) -> int:
    return (count + _LANES - 1) // _LANES * _LANES
