"""Mean shift on the pixel grid, in the joint domain of position and features."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import inlined, jit
from segviewer.core.work import checkpoint, map_chunks
from segviewer.methods.meanshift.fast.patches import (
    Patch,
    Window,
    density,
    fill,
    holds,
    leap_features,
    new_patch,
    shift,
)

_MOST_SHIFTS, _MOST_GAUSSIAN_SHIFTS = 200, 1000
# In bandwidths. Gaussian paths creep a long way, so they are followed further.
_TOLERANCE, _GAUSSIAN_TOLERANCE, _FEATURE_TOLERANCE = 0.04, 0.005, 0.002
_LONGEST_LEAP = 0.1
_WIDEST_NOISY_WINDOW = 16  # In pixels.
_MEETING_CELL, _MEETING_RANGE = 0.2, 0.1
_TRACK_SIDE = 64
_GAUSSIAN_REACH = 3
_WIDEST_EXACT_WINDOW = 24  # A wider window is sampled on a lattice, so that its cost is bounded.
_TILE = 48


class PixelGrid:
    """The joint density of an image's pixels, and the paths that climb it.

    `planes` is (axes, rows, columns). `mask` is (rows, columns), or None for every pixel.
    """

    def __init__(
        self,
        planes: Floats,
        mask: Array | None,
        bandwidth: float,
        spatial_bandwidth: float,
        is_gaussian: bool,
    ) -> None:
        self.planes = planes
        self.bandwidth = bandwidth
        self._mask = np.empty((0, 0), np.bool_) if mask is None else mask.copy()
        reach = spatial_bandwidth * (_GAUSSIAN_REACH if is_gaussian else 1)
        reach = min(reach, float(np.hypot(*planes.shape[1:])) + 1)
        step = int(np.ceil(reach / _WIDEST_EXACT_WINDOW))
        window = Window(bandwidth, spatial_bandwidth / step, reach / step, step)
        self._terrain = planes, self._mask, window, is_gaussian or None

    @property
    def window_pixels(self) -> int:
        """About how many pixels one shift looks at."""
        return int((2 * self._terrain[2].reach + 3) ** 2)

    def filtered(self) -> Floats:
        """Return planes of the features at which each pixel's path ends."""
        modes, (rows, columns) = np.zeros_like(self.planes), self.planes.shape[1:]
        across, down = -(-columns // _TILE), -(-rows // _TILE)
        keeps_weights = self._terrain[-1] or len(self.planes) > 3 or None

        def climb(tile: int, _: int) -> None:
            checkpoint(f"Climbing from every pixel: {tile / (across * down):.0%}")
            row, column = tile // across * _TILE, tile % across * _TILE
            area = row, min(row + _TILE, rows), column, min(column + _TILE, columns)
            _climb_tile(*self._terrain, keeps_weights, *area, modes)

        map_chunks(climb, across * down, 1)
        return modes

    def path(self, row: int, column: int) -> Doubles:
        """Return one pixel's path as (places, axes + 3): features, row, column and density."""
        start = np.array([[row], [column]], np.int64)
        shifts = np.arange(self.most_shifts(start) + 1)
        trail = np.empty((len(shifts), len(self.planes) + 3, 1), np.float32)
        _trace(*self._terrain, start, shifts, trail)
        return trail[..., 0].astype(float)

    def most_shifts(self, pixels: Array) -> int:
        """Return the length of the longest path from (2, pixels)."""
        ends = np.empty((1, len(self.planes) + 2, pixels.shape[1]), np.float32)
        starts, never = np.ascontiguousarray(pixels, np.int64), np.array([1 << 30], np.int64)
        return int(_trace(*self._terrain, starts, never, ends).max())

    def trails(self, pixels: Array, shifts: Array) -> Floats:
        """Return (shifts, axes + 2, pixels): the features, row and column after so many shifts.

        `pixels` is (2, pixels), of rows and columns. Each follows its own path, and meets no other.
        """
        order = np.lexsort(pixels // _TILE)  # Near pixels in turn share a patch.
        trails = np.empty((len(shifts), len(self.planes) + 2, len(order)), np.float32)

        def climb(start: int, stop: int) -> None:
            chosen = order[start:stop]
            part = np.empty((*trails.shape[:2], len(chosen)), np.float32)
            starts = np.ascontiguousarray(pixels[:, chosen], np.int64)
            _trace(*self._terrain, starts, shifts.astype(np.int64), part)
            trails[..., chosen] = part

        map_chunks(climb, len(order), _TILE**2)
        return trails

    def connect(self, modes: Floats) -> tuple[Ints, int]:
        """Number the regions of touching pixels whose modes are within half a bandwidth."""
        parents = _link_close_modes(modes, self._mask, self.bandwidth / 2)
        return parents.reshape(modes.shape[1:]), number_groups(parents)


@inlined
def _meet(tracks: Floats, row: int, column: int, here: Floats, bandwidth: float, pixel: int) -> int:
    """Return an earlier pixel whose path passed here, or else leave a track and return -1.

    A track holds its cell's row and column, the pixel, and the path's features.
    """
    slot = np.uint32(row % _TRACK_SIDE * _TRACK_SIDE + column % _TRACK_SIDE)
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
    mask: Array,
    window: Window,
    is_gaussian: bool | None,
    keeps_weights: bool | None,
    top: int,
    bottom: int,
    left: int,
    right: int,
    modes: Floats,
) -> None:
    """Climb from each pixel of a tile. A path that meets an earlier one takes its end."""
    axes, step, columns = len(planes), window.step, right - left
    margin = 2 * _margin(window)
    patch = new_patch(axes, window, (bottom - top) // step + margin, columns // step + margin)
    here, before = np.zeros(max(axes, 3), np.float32), np.zeros(max(axes, 3), np.float32)
    tracks = np.full((_TRACK_SIDE**2, axes + 3), -1, np.float32)
    per_cell = 1 / (_MEETING_CELL * window.spatial_bandwidth)
    row, column = top, left - 1
    for pixel in range((bottom - top) * columns):
        row, column = (row, column + 1) if column + 1 < right else (row + 1, left)
        if mask.size and not mask[row, column]:
            continue
        for axis in range(axes):
            here[axis] = planes[axis, row, column]
        at_row, at_column = row / step, column / step
        if not holds(patch, at_row, at_column):
            fill(patch, planes, mask, window, (top + bottom) / 2 / step, (left + right) / 2 / step)
        for _ in range(_most_shifts(is_gaussian)):
            if not holds(patch, at_row, at_column):
                fill(patch, planes, mask, window, at_row, at_column)
            down, across, squared, size = shift(
                patch, window, is_gaussian, at_row, at_column, before, here, keeps_weights
            )
            at_row, at_column = max(0.0, at_row + down), max(0.0, at_column + across)
            if _is_short(squared, is_gaussian) and _is_at_mode(
                patch, size, window, is_gaussian, before, here
            ):
                break
            met = _meet(
                tracks,
                int(at_row * per_cell),
                int(at_column * per_cell),
                here,
                window.bandwidth,
                pixel,
            )
            if met >= 0:
                for axis in range(axes):
                    here[axis] = modes[axis, top + met // columns, left + met % columns]
                break
        for axis in range(axes):
            modes[axis, row, column] = here[axis]


@jit
def _trace(
    planes: Floats,
    mask: Array,
    window: Window,
    is_gaussian: bool | None,
    pixels: Array,
    shifts: Array,
    trails: Floats,
) -> Ints:
    """Climb from each pixel alone, and return how many shifts each takes.

    `trails` gets their places after each of `shifts`, and the density if it has room for that.
    """
    axes, step = len(planes), window.step
    side = 8 if pixels.shape[1] < _TILE**2 // 4 else _TILE // step + 2 * _margin(window)
    patch, counts = new_patch(axes, window, side, side), np.zeros(pixels.shape[1], np.int32)
    here, before = np.zeros(max(axes, 3), np.float32), np.zeros(max(axes, 3), np.float32)
    for pixel in range(pixels.shape[1]):
        row, column = pixels[0, pixel], pixels[1, pixel]
        for axis in range(axes):
            here[axis] = planes[axis, row, column]
        at_row, at_column, kept, is_last = row / step, column / step, 0, False
        while True:
            if not holds(patch, at_row, at_column):
                fill(patch, planes, mask, window, at_row, at_column)
            down, across, squared, size = shift(
                patch, window, is_gaussian, at_row, at_column, before, here, True
            )
            while kept < shifts.size and (is_last or shifts[kept] == counts[pixel]):
                for axis in range(axes):
                    trails[kept, axis, pixel] = before[axis]
                trails[kept, axes, pixel] = at_row * step
                trails[kept, axes + 1, pixel] = at_column * step
                if trails.shape[1] > axes + 2:
                    trails[kept, -1, pixel] = density(
                        patch, size, window, is_gaussian, at_row, at_column, before
                    )
                kept += 1
            if is_last or kept == shifts.size:
                break
            at_row, at_column = max(0.0, at_row + down), max(0.0, at_column + across)
            counts[pixel] += 1
            is_last = counts[pixel] == _most_shifts(is_gaussian) or (
                _is_short(squared, is_gaussian)
                and _is_at_mode(patch, size, window, is_gaussian, before, here)
            )
    return counts


@inlined
def _is_short(squared_shift: float, is_gaussian: bool | None) -> bool:
    return squared_shift < (_TOLERANCE if is_gaussian is None else _GAUSSIAN_TOLERANCE) ** 2


@jit
def _is_at_mode(
    patch: Patch, size: int, window: Window, is_gaussian: bool | None, before: Floats, here: Floats
) -> bool:
    """Whether a short shift from `before` to `here` ends the path, or lies on a shoulder.

    A Gaussian window leaps to find out, which moves `here` on. A wide flat one goes on until its
    features rest. In a narrow one, so short a shift is only noise.
    """
    if is_gaussian is not None:
        leapt = leap_features(patch, size, window, before, here, _LONGEST_LEAP)
        return leapt < 4 * _GAUSSIAN_TOLERANCE
    if window.spatial_bandwidth * window.step <= _WIDEST_NOISY_WINDOW:
        return True
    moved = 0.0
    for axis in range(here.size):
        moved += (here[axis] - before[axis]) ** 2
    return moved < (_FEATURE_TOLERANCE * window.bandwidth) ** 2


@jit
def _most_shifts(is_gaussian: bool | None) -> int:
    return _MOST_SHIFTS if is_gaussian is None else _MOST_GAUSSIAN_SHIFTS


@jit
def _margin(window: Window) -> int:
    """How far beyond its tile a patch goes, so that few paths leave it."""
    return min(int(window.spatial_bandwidth) + 4, _WIDEST_EXACT_WINDOW)


@jit
def _link_close_modes(modes: Floats, mask: Array, limit: float) -> Ints:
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
            if mask.size and not mask[row, column]:
                parents[here] = -1
                continue
            as_left = column > 0 and parents[here - 1] >= 0 and to_left[column] < limit**2
            parents[here] = parents[here - 1] if as_left else here
            as_above = row > 0 and parents[here - columns] >= 0 and to_above[column] < limit**2
            if as_above and parents[here] != parents[here - columns]:
                join(parents, here, here - columns)
    return parents
