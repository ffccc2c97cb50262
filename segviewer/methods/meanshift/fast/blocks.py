"""Points in compact blocks with bounding boxes, so that a search sees the near blocks only."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    LANES,
    WIDE,
    Lanes,
    aligned_zeros,
    count,
    load,
    load_wide,
    maximum,
    minimum,
    repeated,
    store,
)

BLOCK = WIDE
_ORDER_AXES = 5
_BOXED_AXES = 8  # On later principal axes, boxes overlap too much to be worth testing.


class Blocks(NamedTuple):
    """Points that lie together, `BLOCK` at a time.

    table: (blocks, rows, BLOCK). The rows are the coordinates, and then what each point carries.
    boxes: (2, axes, blocks), the lowest and highest coordinates in each block.
    floors: for each block, the least that its points add to a squared distance. This and `boxes`
        fill whole lanes, with blocks that are infinitely far away.
    """

    table: Floats
    boxes: Floats
    floors: Floats


def in_blocks(points: Floats, carried: Array, spare: tuple[float, ...], has_floor: bool) -> Blocks:
    """Lay out (points, axes), with the rows of `carried`. Slots left over carry `spare`.

    With `has_floor`, the last row adds to each point's squared distance.
    """
    (size, axes), planes = points.shape, np.ascontiguousarray(points.T)
    order = np.sort(_curve_order(planes) << 20 | np.arange(size)) & 0xFFFFF
    order = np.append(order, order[-1:].repeat(-size % BLOCK))
    rows = np.concatenate([planes, carried], dtype=np.float32).take(order, axis=1)
    rows[axes:, size:] = np.array(spare)[:, None]
    starts = np.arange(0, len(order), BLOCK)
    room = len(starts) + -len(starts) % LANES
    boxes, floors = np.zeros((2, axes, room), np.float32), np.full(room, np.inf, np.float32)
    for box, end in zip(boxes, (np.minimum, np.maximum), strict=True):
        box[:, : len(starts)] = end.reduceat(rows[:axes], starts, 1)
    floors[: len(starts)] = np.minimum.reduceat(rows[-1], starts) if has_floor else 0
    table = aligned_zeros(len(starts) * len(rows), BLOCK).reshape(len(starts), len(rows), BLOCK)
    table[:] = rows.reshape(len(rows), -1, BLOCK).swapaxes(0, 1)
    return Blocks(table, boxes, floors)


@inlined
def find_gaps(blocks: Blocks, here: Floats, gaps: Floats) -> Lanes:
    """Fill `gaps` with the least squared distance that each block allows, and return the least."""
    smallest = repeated(np.inf)
    for first in range(0, blocks.floors.size, LANES):
        squared = load(blocks.floors, (first,))
        for axis in range(min(here.size, _BOXED_AXES)):
            low, high = load(blocks.boxes, (0, axis, first)), load(blocks.boxes, (1, axis, first))
            gap = maximum(maximum(low - here[axis], here[axis] - high), 0)
            squared += gap * gap
        store(gaps, (first,), squared)
        smallest = minimum(smallest, squared)
    return smallest


@inlined
def list_near(blocks: Blocks, gaps: Floats, reach: np.float32, near: Ints) -> int:
    """List the blocks whose gaps are within reach, and return how many there are."""
    found = 0
    for first in range(0, len(blocks.table), LANES):
        if count(load(gaps, (first,)) <= reach):
            for block in range(first, min(first + LANES, len(blocks.table))):
                near[np.uint64(found)] = block  # Always written, as a branch would be slower.
                found += gaps[np.uint64(block)] <= reach
    return found


@inlined
def offsets_of(table: Floats, block: int, axis: int, here: Floats) -> Lanes:
    return load_wide(table, (block, axis, 0)) - here[np.uint64(axis)]


@inlined
def squares_of(
    table: Floats, block: int, here: Floats, first: int, stop: int, sums: Lanes
) -> Lanes:
    """Add to `sums` the squared distances of a block's points, along some of the axes."""
    for axis in range(first, stop):
        offsets = offsets_of(table, block, axis, here)
        sums += offsets * offsets
    return sums


def _curve_order(planes: Floats) -> Array:
    """Return keys under which points that sort together lie together."""
    lows = planes.min(axis=1)
    extents = planes.max(axis=1) - lows
    widest = np.argsort(-extents, kind="stable")[:_ORDER_AXES]
    bits = 2 + 20 // len(widest)  # Keys are int32.
    scaled = (planes[widest] - lows[widest, None]) * ((2**bits - 1) / (extents.max() or 1))
    return _hilbert_keys(scaled.astype(np.int32), bits)


@jit
def _hilbert_keys(cells: Ints, bits: int) -> Array:
    """Return each cell's place on a Hilbert curve, which never jumps (Skilling, 2004)."""
    keys, first = np.zeros(cells.shape[1], np.int32), cells[0].copy()
    for bit in range(bits - 1, -1, -1):
        high, lower = np.int32(1 << bit), np.int32((1 << bit) - 1)
        for point in range(keys.size):
            cells[0, point] = first[point]
        for axis in range(len(cells)):
            for point in range(keys.size):
                own, key = cells[axis, point], keys[point]
                is_high = np.int32(own & high) != 0
                keys[point] = key + key + ((key & 1) ^ is_high)
                # Within each half of a cell, the curve is mirrored or has two axes exchanged.
                exchanged = np.int32(0) if is_high else np.int32((first[point] ^ own) & lower)
                cells[axis, point] = own ^ exchanged
                first[point] ^= lower if is_high else exchanged
    return keys.astype(np.int64)
