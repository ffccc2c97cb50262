"""Mean shift on the pixel grid, in the joint domain of position and features."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.profile import gaussian

MAX_SHIFTS = 200
# In bandwidths. Gaussian paths creep a long way, so they are followed further.
_TOLERANCE, _GAUSSIAN_TOLERANCE = 0.04, 0.005
_MEETING_CELL, _MEETING_RANGE = 0.2, 0.1
_TRACK_SIDE = 64
_GAUSSIAN_REACH = 3
_WIDEST_EXACT_WINDOW = 24  # A wider window is sampled on a lattice, so that its cost is bounded.
_TILE = 48
_STRIP = 4
_ABSENT = 1e16  # So far from any value that it has no weight, yet its square is a float32.
_NO_PATH = np.empty((0, 0))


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
        # None, unlike False, has numba compile the flat kernel without the Gaussian's arithmetic.
        self._window = bandwidth, spatial_bandwidth / step, reach / step, step, is_gaussian or None

    def filter_rows(self, modes: Floats, top: int, bottom: int) -> None:
        """Write into `modes` where the paths of some rows' pixels end."""
        columns = self.planes.shape[2]
        across, down = -(-columns // _TILE), -(-(bottom - top) // _TILE)

        def climb(tile: int, _: int) -> None:
            row, column = top + tile // across * _TILE, tile % across * _TILE
            area = row, min(row + _TILE, bottom), column, min(column + _TILE, columns)
            _climb(self.planes, self._counted, *self._window, *area, modes, _NO_PATH)

        map_chunks(climb, across * down, 1)

    def path(self, row: int, column: int) -> Doubles:
        """Return one pixel's path as (steps, axes + 3): features, row, column and density."""
        path = np.empty((MAX_SHIFTS + 1, len(self.planes) + 3))
        area, unused = (row, row + 1, column, column + 1), np.empty((0, 0, 0), np.float32)
        return path[: _climb(self.planes, self._counted, *self._window, *area, unused, path)]

    def connect(self, modes: Floats) -> tuple[Ints, int]:
        """Number the regions of touching pixels whose modes are within half a bandwidth."""
        parents = _link_close_modes(modes, self._counted, self.bandwidth / 2)
        return parents.reshape(modes.shape[1:]), number_groups(parents)


@jit
def _load(planes: Floats, counted: Array, step: int, top: int, left: int, strips: Floats) -> None:
    """Copy part of the lattice into overlapping upright strips: (strips, axes, rows, columns).

    Any window is then one contiguous run of a strip, which a single flat loop can cover.
    """
    axes, rows, columns = planes.shape
    count, _, height, width = strips.shape
    line = np.empty(_STRIP * count + width, np.float32)
    for down in range(height):
        row = (top + down) * step
        for axis in range(axes):
            for across in range(line.size):
                column = (left + across) * step
                there = 0 <= row < rows and 0 <= column < columns
                there = there and (counted.size == 0 or counted[row, column])
                line[across] = planes[axis, row, column] if there else _ABSENT
            for strip in range(count):
                for across in range(width):
                    strips[strip, axis, down, across] = line[_STRIP * strip + across]


@jit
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
def _climb(
    planes: Floats,
    counted: Array,
    bandwidth: float,
    spatial_bandwidth: float,
    reach: float,
    step: int,
    is_gaussian: bool | None,
    top: int,
    bottom: int,
    left: int,
    right: int,
    modes: Floats,
    path: Doubles,
) -> int:
    """Climb from each pixel of an area. Lengths are in lattice steps. Return the path's length."""
    axes = planes.shape[0]
    padded_axes = max(axes, 3)
    behind, margin = int(reach), 1 if path.size else int(spatial_bandwidth) + 4
    margin = min(margin, _WIDEST_EXACT_WINDOW)
    width = _STRIP + behind + int(np.ceil(reach))
    longest = ((2 * behind + 2) * width + 15) // 16 * 16
    area_rows = (bottom - top) // step + 2 * margin + 2
    area_strips = ((right - left) // step + 2 * margin) // _STRIP + 2
    height = area_rows + longest // width + 2
    strips = np.zeros((area_strips, padded_axes, height, width), np.float32)
    flat = strips.reshape(area_strips, padded_axes, height * width)
    downs, acrosses = np.empty(longest, np.float32), np.empty(longest, np.float32)
    for slot in range(longest):
        downs[slot], acrosses[slot] = slot // width, slot % width
    further, weights = np.zeros(longest, np.float32), np.empty(longest, np.float32)
    here = np.zeros(padded_axes, np.float32)
    zero, one = np.float32(0), np.float32(1)
    range_limit, space_limit = np.float32(bandwidth**2), np.float32(reach**2)
    per_range, per_space = one / range_limit, np.float32(spatial_bandwidth**-2)

    tolerance = _TOLERANCE if is_gaussian is None else _GAUSSIAN_TOLERANCE
    is_sharing = not path.size  # A path that meets an earlier one takes its end.
    tracks = np.full((_TRACK_SIDE**2 if is_sharing else 0, axes + 3), -1, np.float32)

    home_row, home_strip = top // step - margin, (left // step - margin) // _STRIP
    loaded_row, loaded_strip, taken = -(1 << 40), 0, 0
    for pixel in range((bottom - top) * (right - left)):
        row, column = top + pixel // (right - left), left + pixel % (right - left)
        if counted.size and not counted[row, column]:
            continue
        for axis in range(axes):
            here[axis] = planes[axis, row, column]
        at_row, at_column, length = row / step, column / step, np.inf
        for taken in range(MAX_SHIFTS + 1):
            ended = length < tolerance**2 or taken == MAX_SHIFTS
            if ended and not path.size:
                break
            if is_sharing and taken > 0:
                cell = _MEETING_CELL * spatial_bandwidth
                met = _meet(
                    tracks, int(at_row / cell), int(at_column / cell), here, bandwidth, pixel
                )
                if met >= 0:
                    met_row, met_column = divmod(met, right - left)
                    for axis in range(axes):
                        here[axis] = modes[axis, top + met_row, left + met_column]
                    break
            whole_row, strip = int(at_row), int(at_column) // _STRIP
            if not (
                0 <= whole_row - loaded_row < area_rows and 0 <= strip - loaded_strip < area_strips
            ):
                loaded_row = home_row if taken == 0 else whole_row - area_rows // 2
                loaded_strip = home_strip if taken == 0 else strip - area_strips // 2
                first_column = _STRIP * loaded_strip - behind
                _load(planes, counted, step, loaded_row - behind, first_column, strips)
            first_row = int(np.ceil(at_row - reach))
            size = ((int(at_row + reach) - first_row + 1) * width + 15) // 16 * 16
            offset = np.uint64((first_row - loaded_row + behind) * width)
            held = strip - loaded_strip
            down = np.float32(at_row - first_row)
            across = np.float32(at_column - _STRIP * strip + behind)

            # The first three axes, which are usually all, go through one fused loop.
            for axis in range(3, axes):
                for slot in range(size):
                    difference = flat[held, axis, offset + np.uint64(slot)] - here[axis]
                    further[slot] = difference**2 + (further[slot] if axis > 3 else zero)
            here_a, here_b, here_c = here[0], here[1], here[2]
            total = sum_a = sum_b = sum_c = sum_down = sum_across = zero
            for slot in range(size):
                at = offset + np.uint64(slot)
                a = flat[held, 0, at] - here_a
                b = flat[held, 1, at] - here_b
                c = flat[held, 2, at] - here_c
                rows_away, columns_away = downs[slot] - down, acrosses[slot] - across
                in_range = further[slot] + a * a + b * b + c * c
                in_space = rows_away * rows_away + columns_away * columns_away
                if is_gaussian is not None:
                    weight = gaussian(in_range * per_range + in_space * per_space)
                    weight = weight if in_range <= np.float32(25) * range_limit else zero
                else:
                    weight = one if in_range <= range_limit else zero
                weights[slot] = weight = weight if in_space <= space_limit else zero
                total += weight
                sum_a += weight * a
                sum_b += weight * b
                sum_c += weight * c
                sum_down += weight * rows_away
                sum_across += weight * columns_away

            if path.size:
                density = 0.0
                for slot in range(size):
                    in_range = further[slot]
                    for axis in range(3):
                        in_range += (flat[held, axis, offset + np.uint64(slot)] - here[axis]) ** 2
                    in_space = (downs[slot] - down) ** 2 + (acrosses[slot] - across) ** 2
                    if weights[slot] > 0:
                        profile = (1 - in_range * per_range) * (1 - in_space * per_space)
                        density += profile if is_gaussian is None else weights[slot]
                for axis in range(axes):
                    path[taken, axis] = here[axis]
                path[taken, axes], path[taken, axes + 1] = at_row * step, at_column * step
                path[taken, axes + 2] = density * step * step
            if ended or total == 0:
                break

            share = one / total
            here[0] += sum_a * share
            here[1] += sum_b * share
            here[2] += sum_c * share
            at_row = max(0.0, at_row + float(sum_down * share))
            at_column = max(0.0, at_column + float(sum_across * share))
            in_features = (sum_a * share) ** 2 + (sum_b * share) ** 2 + (sum_c * share) ** 2
            for axis in range(3, axes):
                value, moved = here[axis], zero
                for slot in range(size):
                    moved += weights[slot] * (flat[held, axis, offset + np.uint64(slot)] - value)
                here[axis] += moved * share
                in_features += (moved * share) ** 2
            in_image = (sum_down**2 + sum_across**2) * share * share
            length = float(in_features * per_range + in_image * per_space)
        for axis in range(axes if modes.size else 0):
            modes[axis, row, column] = here[axis]
    return taken + 1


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
