"""How unlike the histograms in the two halves of a disc are, around every pixel."""

from functools import cache

import numpy as np

from segviewer.core.arrays import Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import (
    LANES,
    WIDE,
    aligned_zeros,
    count,
    load,
    load_wide,
    repeated_wide,
    store,
)

ANGLES = 8
CUTS = np.arange(ANGLES) * np.pi / ANGLES
_RARE = 0.02  # Added to each bin's share of a disc, so that nearly empty bins count for little.


def half_disc_contrast(shares: Floats, radius: int, out: Floats | None = None) -> Floats:
    """Turn (bins, rows, columns) into χ² between the halves, (angles, rows, columns).

    Angle 0 is a horizontal cut, and the cut turns clockwise.
    """
    out = np.empty((ANGLES, *shares.shape[1:]), np.float32) if out is None else out
    _compare_halves(np.ascontiguousarray(shares), radius, *_half_disc(radius), out)
    return out


@cache
def _half_disc(radius: int) -> tuple[Ints, Floats]:
    """Return half a disc's offsets, and how far each changes sides from one angle to the next.

    A pixel counts 1 on one side of the cut and −1 on the other, and in part if the cut is near.
    """
    down, across = np.mgrid[: radius + 1, -radius : radius + 1].reshape(2, -1)
    in_half = (down**2 + across**2 <= radius**2 + 1) & ((down > 0) | (across > 0))
    offsets = np.column_stack([down, across])[in_half].astype(np.int32)
    past_cut = (np.arctan2(offsets[:, 0], offsets[:, 1]) - CUTS[:, None]) * (ANGLES / np.pi)
    sides = np.clip(
        2 * np.sign(past_cut) * np.minimum(abs(past_cut), ANGLES - abs(past_cut)), -1, 1
    )
    return offsets, np.diff(sides, axis=0, prepend=0).astype(np.float32)


@jit
def _compare_halves(shares: Floats, radius: int, offsets: Ints, turns: Floats, out: Floats) -> None:
    """Compare the two halves of a disc about each pixel, at every angle.

    `offsets` covers half a disc, and each is taken with its opposite.
    """
    bins, rows, columns = shares.shape
    strips = np.zeros((bins, rows + 2 * radius, WIDE + 2 * radius), np.float32)
    squares, opposed = aligned_zeros(ANGLES, WIDE), aligned_zeros(len(offsets), WIDE)
    last_used = np.empty(bins, np.int64)  # For each bin, the last row of its strip with any share.
    for left in range(0, columns, WIDE):
        for index in range(bins):
            last_used[index] = -1
        for row in range(-2 * radius, rows):
            for index in range(bins):
                if _copy_row(shares, index, row + 2 * radius, left - radius, radius, strips):
                    last_used[index] = row + 2 * radius
                if 0 <= row <= last_used[index]:
                    _add_bin(strips, index, row + radius, radius, offsets, turns, opposed, squares)
            for angle in range(ANGLES if row >= 0 else 0):
                for column in range(np.uint64(min(WIDE, columns - left))):
                    out[angle, row, np.uint64(left) + column] = squares[angle, column]
                store(squares, (angle, 0), repeated_wide(0))


@inlined
def _add_bin(
    strips: Floats,
    index: int,
    row: int,
    column: int,
    offsets: Ints,
    turns: Floats,
    opposed: Floats,
    squares: Floats,
) -> None:
    """Add one bin's term of χ² at each angle, for the discs around some pixels of a row."""
    disc, area = repeated_wide(0), 2 * len(offsets)
    for offset in range(len(offsets)):
        down, across = offsets[offset, 0], offsets[offset, 1]
        ahead = load_wide(strips, (index, row + down, column + across))
        behind = load_wide(strips, (index, row - down, column - across))
        store(opposed, (offset, 0), ahead - behind)
        disc += ahead + behind
    scale, difference = 1 / ((disc + _RARE * area) * area), repeated_wide(0)
    for angle in range(ANGLES):
        for offset in range(len(offsets)):
            if turns[angle, offset]:
                difference += load_wide(opposed, (offset, 0)) * turns[angle, offset]
        store(squares, (angle, 0), load_wide(squares, (angle, 0)) + difference * difference * scale)


@inlined
def _copy_row(shares: Floats, index: int, row: int, left: int, radius: int, strips: Floats) -> bool:
    """Fill a row of one bin's strip, mirrored beyond the image. Return whether it holds any."""
    (_, rows, columns), width = shares.shape, strips.shape[2]
    source = _mirrored(row - radius, rows)
    first, stop = max(0, -left), min(width, columns - left)
    for column in range(first, stop - LANES, LANES):
        store(strips, (index, row, column), load(shares, (index, source, left + column)))
    if stop - first >= LANES:
        store(
            strips, (index, row, stop - LANES), load(shares, (index, source, left + stop - LANES))
        )
    else:
        stop = first
    for column in range(first):
        strips[index, row, column] = shares[index, source, _mirrored(left + column, columns)]
    for column in range(stop, min(width, columns + radius - left)):
        strips[index, row, column] = shares[index, source, _mirrored(left + column, columns)]
    ends = load_wide(strips, (index, row, 0)) + load_wide(strips, (index, row, width - WIDE))
    return count(ends > 0) > 0


@inlined
def _mirrored(index: int, size: int) -> int:
    while not 0 <= index < size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index
