"""Mean shift on the pixel grid, in the joint domain of position and features."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.patches import (
    Window,
    density,
    holds,
    load,
    new_patch,
    shift,
    span_around,
)

MAX_SHIFTS = 200
# In bandwidths. Gaussian paths creep a long way, so they are followed further.
_TOLERANCE, _GAUSSIAN_TOLERANCE = 0.04, 0.005
_MEETING_CELL, _MEETING_RANGE = 0.2, 0.1
_TRACK_SIDE = 64
_GAUSSIAN_REACH = 3
_WIDEST_EXACT_WINDOW = 24  # A wider window is sampled on a lattice, so that its cost is bounded.
_TILE = 48


class PixelGrid:
    """`planes` is (axes, rows, columns). `counted` is (rows, columns), or None for every pixel."""

    def __init__(
        self,
        planes: Floats,
        counted: Array | None,
        bandwidth: float,
        spatial_bandwidth: float,
        is_gaussian: bool,
    ) -> None:
        self.planes = planes
        self.bandwidth = bandwidth
        self._counted = np.empty((0, 0), np.bool_) if counted is None else counted.copy()
        reach = spatial_bandwidth * (_GAUSSIAN_REACH if is_gaussian else 1)
        reach = min(reach, float(np.hypot(*planes.shape[1:])) + 1)
        step = int(np.ceil(reach / _WIDEST_EXACT_WINDOW))
        window = Window(bandwidth, spatial_bandwidth / step, reach / step, step)
        self._terrain = planes, self._counted, window, is_gaussian or None

    def filter_rows(self, modes: Floats, top: int, bottom: int) -> None:
        """Write into `modes` where the paths of some rows' pixels end."""
        columns = self.planes.shape[2]
        across, down = -(-columns // _TILE), -(-(bottom - top) // _TILE)

        def climb(tile: int, _: int) -> None:
            row, column = top + tile // across * _TILE, tile % across * _TILE
            area = row, min(row + _TILE, bottom), column, min(column + _TILE, columns)
            _climb_tile(*self._terrain, *area, modes)

        map_chunks(climb, across * down, 1)

    def path(self, row: int, column: int) -> Doubles:
        """Return one pixel's path as (steps, axes + 3): features, row, column and density."""
        return _trace(*self._terrain, row, column)

    def connect(self, modes: Floats) -> tuple[Ints, int]:
        """Number the regions of touching pixels whose modes are within half a bandwidth."""
        parents = _link_close_modes(modes, self._counted, self.bandwidth / 2)
        return parents.reshape(modes.shape[1:]), number_groups(parents)


@inlined
def _meet(tracks: Floats, row: int, column: int, here: Floats, bandwidth: float, pixel: int) -> int:
    """Return an earlier pixel whose path passed here, or else leave a track and return -1.

    A track holds its cell's row and column, the pixel, and the path's features.
    """
    slot = row % _TRACK_SIDE * _TRACK_SIDE + column % _TRACK_SIDE
    if tracks[slot, 0] == row and tracks[slot, 1] == column and tracks[slot, 2] != pixel:
        squared = 0.0
        for axis in range(tracks.shape[1] - 3):
            squared += (tracks[slot, 3 + axis] - here[axis]) ** 2
        if squared < (_MEETING_RANGE * bandwidth) ** 2:
            return int(tracks[slot, 2])
    tracks[slot, 0], tracks[slot, 1], tracks[slot, 2] = row, column, pixel
    for axis in range(tracks.shape[1] - 3):
        tracks[slot, 3 + axis] = here[axis]
    return -1


@jit
def _climb_tile(
    planes: Floats,
    counted: Array,
    window: Window,
    is_gaussian: bool | None,
    top: int,
    bottom: int,
    left: int,
    right: int,
    modes: Floats,
) -> None:
    """Climb from each pixel of a tile. A path that meets an earlier one takes its end."""
    axes, step, columns = len(planes), window.step, right - left
    margin = 2 * min(int(window.spatial_bandwidth) + 4, _WIDEST_EXACT_WINDOW)
    patch = new_patch(axes, window, (bottom - top) // step + margin, columns // step + margin)
    here = np.zeros(max(axes, 3), np.float32)
    tracks = np.full((_TRACK_SIDE**2, axes + 3), -1, np.float32)
    cell = _MEETING_CELL * window.spatial_bandwidth
    for pixel in range((bottom - top) * columns):
        row, column = top + pixel // columns, left + pixel % columns
        if counted.size and not counted[row, column]:
            continue
        for axis in range(axes):
            here[axis] = planes[axis, row, column]
        at_row, at_column = row / step, column / step
        if not holds(patch, at_row, at_column):
            load(
                patch, planes, counted, window, (top + bottom) / 2 / step, (left + right) / 2 / step
            )
        for _ in range(MAX_SHIFTS):
            if not holds(patch, at_row, at_column):
                load(patch, planes, counted, window, at_row, at_column)
            span = span_around(patch, window, at_row, at_column)
            down, across, length = shift(patch, span, window, is_gaussian, here)
            at_row, at_column = max(0.0, at_row + down), max(0.0, at_column + across)
            if _has_ended(length, is_gaussian):
                break
            met = _meet(
                tracks, int(at_row / cell), int(at_column / cell), here, window.bandwidth, pixel
            )
            if met >= 0:
                for axis in range(axes):
                    here[axis] = modes[axis, top + met // columns, left + met % columns]
                break
        for axis in range(axes):
            modes[axis, row, column] = here[axis]


@jit
def _trace(
    planes: Floats, counted: Array, window: Window, is_gaussian: bool | None, row: int, column: int
) -> Doubles:
    """Climb from one pixel alone, and keep every place on the way."""
    axes, step = len(planes), window.step
    patch, path = new_patch(axes, window, 2, 2), np.empty((MAX_SHIFTS + 1, axes + 3))
    here = np.zeros(max(axes, 3), np.float32)
    for axis in range(axes):
        here[axis] = planes[axis, row, column]
    at_row, at_column, length, taken = row / step, column / step, np.inf, 0
    for taken in range(MAX_SHIFTS + 1):
        is_last, before = _has_ended(length, is_gaussian), here.copy()
        if not holds(patch, at_row, at_column):
            load(patch, planes, counted, window, at_row, at_column)
        span = span_around(patch, window, at_row, at_column)
        down, across, length = shift(patch, span, window, is_gaussian, here)
        for axis in range(axes):
            path[taken, axis] = before[axis]
        path[taken, axes], path[taken, axes + 1] = at_row * step, at_column * step
        path[taken, axes + 2] = density(patch, span, window, is_gaussian, before)
        if is_last:
            break
        at_row, at_column = max(0.0, at_row + down), max(0.0, at_column + across)
    return path[: taken + 1]


@jit
def _has_ended(squared_length: float, is_gaussian: bool | None) -> bool:
    return squared_length < (_TOLERANCE if is_gaussian is None else _GAUSSIAN_TOLERANCE) ** 2


@jit
def _link_close_modes(modes: Floats, counted: Array, limit: float) -> Ints:
    axes, rows, columns = modes.shape
    parents = np.empty(rows * columns, np.int32)
    to_left, to_above = np.empty(columns, np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        to_left[:], to_above[:] = 0, 0
        for axis in range(axes):
            line, above = modes[axis, row], modes[axis, max(row - 1, 0)]
            for column in range(columns - 1):
                to_left[column + 1] += (line[column + 1] - line[column]) ** 2
            for column in range(columns):
                to_above[column] += (line[column] - above[column]) ** 2
        for column in range(columns):
            here = row * columns + column
            if counted.size and not counted[row, column]:
                parents[here] = -1
                continue
            as_left = column > 0 and parents[here - 1] >= 0 and to_left[column] < limit**2
            parents[here] = parents[here - 1] if as_left else here
            as_above = row > 0 and parents[here - columns] >= 0 and to_above[column] < limit**2
            if as_above and parents[here] != parents[here - columns]:
                join(parents, here, here - columns)
    return parents
