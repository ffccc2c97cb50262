"""Binning: the points in each cell of a grid become one point, at their mean, with their weight."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import checkpoint

MAX_BINS = 1 << 18
_SLICE = 1 << 20
_BLOCK = 512


@dataclass(frozen=True)
class Bins:
    """Weighted points that replace many others.

    points: (bins, axes), the mean of each bin's members.
    widths: the side of a cube that has each bin's own variance.
    cell: the side of the grid's cells, or 0 if every point is a bin of its own.
    """

    points: Doubles
    weights: Doubles
    widths: Doubles
    members: Ints  # Each original point's bin.
    cell: float

    @property
    def nbytes(self) -> int:
        return self.members.nbytes + self.points.nbytes + 2 * self.weights.nbytes


def unbinned(planes: Floats) -> Bins:
    count = planes.shape[1]
    points = np.ascontiguousarray(planes.T, np.float64)
    return Bins(points, np.ones(count), np.zeros(count), np.arange(count, dtype=np.int32), 0)


def binned(planes: Floats, cell: float) -> Bins:
    """Bin with cells of side `cell`, or wider if that would make more than MAX_BINS."""
    cell = max(cell, 1e-12 * max(float(planes.max()), -float(planes.min())))  # Cells are int64.
    members = np.empty(planes.shape[1], np.int32)
    while (sums := _sum_cells(planes, cell, members)) is None:
        cell *= 1.5
    axes, weights = len(planes), sums[:, -2].copy()
    points = sums[:, :axes] / weights[:, None]
    variances = np.maximum(sums[:, -1] / weights - np.einsum("ba,ba->b", points, points), 0)
    return Bins(points, weights, np.minimum(np.sqrt(12 * variances / axes), cell), members, cell)


def _sum_cells(planes: Floats, cell: float, members: Ints) -> Doubles | None:
    """Return each cell's sums of coordinates, of ones and of squares. None if too many are used."""
    axes, count = planes.shape
    room, found = min(count, MAX_BINS), 0
    slots = np.full(1 << (2 * room).bit_length(), -1, np.int32)
    keys, sums = np.empty(room, np.int64), np.empty((room, axes + 2))
    for start in range(0, count, _SLICE):
        checkpoint()
        stop = min(count, start + _SLICE)
        found = _fill(planes, 1 / cell, slots, keys, sums, members, found, start, stop)
        if found < 0:
            return None
    return sums[:found]


@jit
def extend_hash(key: int, index: int) -> int:
    """Add a cell's index on one more axis to its 64-bit key.

    The shift must not copy the sign, or cells that mirror each other would share keys.
    """
    key = (key + index + 0x2545F4914F6CDD1D) * 0x5851F42D4C957F2D
    key = (key ^ (key >> 32 & 0xFFFFFFFF)) * 0x5851F42D4C957F2D
    return key ^ (key >> 32 & 0xFFFFFFFF)


@jit
def _fill(
    planes: Floats,
    cells_per_unit: float,
    slots: Ints,
    keys: Array,
    sums: Doubles,
    members: Ints,
    found: int,
    start: int,
    stop: int,
) -> int:
    """Add points to a hash table of cells. Return the number of bins, or -1 if they do not fit."""
    axes = planes.shape[0]
    hashes = np.empty(_BLOCK, np.int64)
    for first in range(start, stop, _BLOCK):
        size = min(_BLOCK, stop - first)
        hashes[:] = 0
        for axis in range(axes):
            values = planes[axis, first:]
            for point in range(size):
                index = int(np.floor(values[point] * cells_per_unit + 0.5))
                hashes[point] = extend_hash(hashes[point], index)
        # Apart, these two loops can each wait for several points' memory at once.
        owners, last_slot = members[first:], np.uint64(slots.size - 1)
        for point in range(size):
            slot = np.uint64(hashes[point]) & last_slot
            while slots[slot] >= 0 and keys[np.uint32(slots[slot])] != hashes[point]:
                slot = (slot + np.uint64(1)) & last_slot
            if slots[slot] < 0:
                if found == keys.size:
                    return -1
                slots[slot], keys[found] = found, hashes[point]
                for column in range(axes + 2):
                    sums[found, column] = 0
                found += 1
            owners[point] = slots[slot]
        for point in range(size):
            owner, squared = np.uint32(owners[point]), 0.0
            for axis in range(axes):
                value = np.float64(planes[axis, np.uint64(first + point)])
                sums[owner, axis] += value
                squared += value * value
            sums[owner, np.uint64(axes)] += 1
            sums[owner, np.uint64(axes + 1)] += squared
    return found
