"""Draws millions of points by dropping each into a cell of the screen."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bools, Floats, Ints
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.render.viewport import Viewport

_POINTS_PER_CHUNK = 1 << 21
_ALL = np.empty(0, np.bool_)


@dataclass(frozen=True)
class Pile:
    """For each cell, how many points fell in it and the one on top, or -1."""

    viewport: Viewport
    top: Ints
    counts: Ints

    @property
    def nbytes(self) -> int:
        return self.top.nbytes + self.counts.nbytes

    def nearest(self, point: Array, reach: float) -> int | None:
        """Return the drawn point closest to (x, y), within `reach` logical pixels."""
        column, row = self.viewport.cells_of(point) - 0.5
        cells = int(np.ceil(reach * self.viewport.density))
        top, left = max(0, round(row) - cells), max(0, round(column) - cells)
        near = self.top[
            top : max(0, round(row) + cells + 1), left : max(0, round(column) + cells + 1)
        ]
        rows, columns = np.nonzero(near >= 0)
        if rows.size == 0:
            return None
        closest = np.hypot(rows + top - row, columns + left - column).argmin()
        return int(near[rows[closest], columns[closest]])


def pile_up(x: Floats, y: Floats, viewport: Viewport, chosen: Bools | None = None) -> Pile:
    """Drop all the points, or those `chosen`, into the viewport's cells."""
    shape, chosen = (viewport.height, viewport.width), _ALL if chosen is None else chosen

    def drop(start: int, stop: int) -> tuple[Ints, Ints]:
        top, counts = np.full(shape, -1, np.int32), np.zeros(shape, np.int32)
        _drop(x, y, chosen, *_grid(viewport), top, counts, start, stop)
        return top, counts

    top, counts = drop(0, 0)
    for other_top, other_counts in map_chunks(drop, len(x), _POINTS_PER_CHUNK):
        np.copyto(top, other_top, where=other_counts > counts)
        counts += other_counts
    return Pile(viewport, top, counts)


def points_in(x: Floats, y: Floats, viewport: Viewport, cells: Bools) -> Bools:
    """Mark the points that fall in marked cells."""
    found = np.empty(len(x), np.bool_)
    map_chunks(
        lambda a, b: _test(x[a:b], y[a:b], *_grid(viewport), cells, found[a:b]), len(x), 1 << 18
    )
    return found


def _grid(viewport: Viewport) -> tuple[float, float, float, float]:
    return float(viewport.left), float(viewport.top), 1 / viewport.step_x, 1 / viewport.step_y


@jit
def _drop(
    x: Floats,
    y: Floats,
    chosen: Bools,
    left: float,
    upper: float,
    per_x: float,
    per_y: float,
    top: Ints,
    counts: Ints,
    start: int,
    stop: int,
) -> None:
    for point in range(np.uint64(start), np.uint64(stop)):
        if chosen.size and not chosen[point]:
            continue
        across, down = (x[point] - left) * per_x, (y[point] - upper) * per_y
        if 0 <= across < top.shape[1] and 0 <= down < top.shape[0]:
            row, column = np.uint32(down), np.uint32(across)
            top[row, column] = point
            counts[row, column] += 1


@jit
def _test(
    x: Floats,
    y: Floats,
    left: float,
    upper: float,
    per_x: float,
    per_y: float,
    cells: Bools,
    found: Bools,
) -> None:
    for point in range(x.size):
        across, down = (x[point] - left) * per_x, (y[point] - upper) * per_y
        on_grid = 0 <= across < cells.shape[1] and 0 <= down < cells.shape[0]
        found[point] = on_grid and cells[np.uint32(down), np.uint32(across)]
