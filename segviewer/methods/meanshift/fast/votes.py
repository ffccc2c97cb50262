"""Asks the climbers nearest to a point which mode they reached."""

import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    aligned_zeros,
    count,
    least,
    load_wide,
    minimum,
    repeated_wide,
    store,
    where,
)
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.blocks import (
    BLOCK,
    Blocks,
    find_gaps,
    in_blocks,
    list_near,
    squares_of,
)


def nearest_climbers(
    starts: Floats, modes: Ints, points: Floats, bandwidth: float, voters: int
) -> tuple[Array, Bools]:
    """Return each point's nearest start, and whether the point is sure to share its mode.

    It is if that start is within a bandwidth, and the nearest `voters` all reached one mode.
    """
    carried = np.array([np.arange(len(starts)), modes, np.zeros(len(starts))])
    blocks = in_blocks(starts, carried, (0, -1, np.inf), has_floor=True)
    nearest, is_sure = np.empty(len(points), np.intp), np.empty(len(points), np.bool_)
    rule = float(bandwidth), min(voters, len(starts))
    map_chunks(
        lambda a, b: _vote(blocks, *rule, points[a:b], nearest[a:b], is_sure[a:b]),
        len(points),
        2048,
    )
    return nearest, is_sure


@jit
def _vote(
    blocks: Blocks, bandwidth: float, voters: int, points: Floats, nearest: Array, is_sure: Bools
) -> None:
    gaps, near = np.empty_like(blocks.floors), np.empty(blocks.floors.size, np.int32)
    seen = aligned_zeros(2, len(blocks.table) * BLOCK)  # Squared distances, and modes.
    for point in range(len(points)):
        here = points[point]
        size, squared, nearest[point], mode = _search(blocks, here, voters, gaps, near, seen)
        dissent = repeated_wide(np.inf)
        for first in range(0, size, BLOCK):
            differs = load_wide(seen, (1, first)) != mode
            dissent = minimum(dissent, where(differs, load_wide(seen, (0, first)), np.inf))
        nearest_dissent, agreeing = least(dissent), 0
        for first in range(0, size, BLOCK):
            agreeing += count(load_wide(seen, (0, first)) < nearest_dissent)
        is_sure[point] = agreeing >= voters and squared < bandwidth**2


@inlined
def _search(
    blocks: Blocks, here: Floats, voters: int, gaps: Floats, near: Ints, seen: Floats
) -> tuple[int, np.float32, int, np.float32]:
    """List in `seen` some starts, among which are the nearest `voters`.

    Return the list's length, and the nearest start's squared distance, number and mode.
    """
    table, axes = blocks.table, here.size
    smallest_gap, block = least(find_gaps(blocks, here, gaps)), 0
    while gaps[block] > smallest_gap:
        block += 1
    # The nearest block shows how far away the last voter can be.
    closest = squares_of(table, block, here, 0, axes, load_wide(table, (block, axes + 2, 0)))
    for _ in range(voters - 1):
        closest = where(closest == least(closest), np.inf, closest)
    reach = least(closest) * np.float32(1.0001)

    size, best, numbers, modes = 0, repeated_wide(np.inf), repeated_wide(0), repeated_wide(0)
    for index in range(list_near(blocks, gaps, reach, near)):
        block = near[index]
        squares = squares_of(table, block, here, 0, axes, load_wide(table, (block, axes + 2, 0)))
        its_modes, closer = load_wide(table, (block, axes + 1, 0)), squares < best
        numbers = where(closer, load_wide(table, (block, axes, 0)), numbers)
        best, modes = minimum(squares, best), where(closer, its_modes, modes)
        store(seen, (0, size), squares)
        store(seen, (1, size), its_modes)
        size += BLOCK
    squared = least(best)
    number = least(where(best == squared, numbers, np.inf))
    mode = least(where((best == squared) & (numbers == number), modes, np.inf))
    return size, squared, int(number) if squared < np.inf else 0, mode
