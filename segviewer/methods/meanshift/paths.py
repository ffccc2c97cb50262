"""Follows paths up a density. A path that meets an earlier one shares the rest of its way."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.bins import extend_hash
from segviewer.methods.meanshift.density import Density, mean_shift

MAX_SHIFTS = 500
_TOLERANCE = 2e-4  # A path has ended when it shifts by less than this many bandwidths.
# On slopes this gentle, a coarse density may smooth a shallow mode away, so the fine one decides.
_GENTLE = 0.03
_FINEST_MEETING, _WIDEST_MEETING = 1 / 128, 1 / 8  # Cell sizes, in bandwidths.


class Paths:
    """A growing forest of places. Each has a `following` place, which is itself at a path's end.

    With `sharing`, paths meet when they enter one grid cell, whose size follows their pace.
    """

    def __init__(self, coarse: Density, fine: Density, sharing: bool) -> None:
        self.coarse, self.fine, self._sharing = coarse, fine, sharing
        self.places = np.empty((0, coarse.boxes.shape[1]), np.float32)
        self.heights = np.empty(0)
        self.following, self.ends = np.empty(0, np.int64), np.empty(0, np.int64)
        self._cells, self._cell_places = np.empty(0, np.int64), np.empty(0, np.int64)

    def climb(self, starts: Doubles) -> Array:
        """Add a path from each of (starts, axes), and return the first place of each."""
        narrow = np.array(starts, np.float32, order="C")
        firsts = np.empty(len(narrow), np.int64)
        # Paths in one batch cannot meet, so early batches are small, and taken from all over.
        order = np.random.default_rng(0).permutation(len(narrow))
        while order.size:
            batch, order = np.split(order, [max(4, len(self.places) // 12)])
            firsts[batch] = self._climb_together(narrow[batch])
        return firsts

    def alone(self) -> "Paths":
        """Return an empty forest on the same density, whose paths each go their own way."""
        return Paths(self.coarse, self.fine, sharing=False)

    def walk(self, place: int) -> Array:
        """Return the places from one to its path's end."""
        places = [place]
        while places[-1] != self.ends[place]:
            places.append(self.following[places[-1]])
        return np.array(places)

    def _climb_together(self, starts: Floats) -> Array:
        terrain = self.coarse, self.fine, self._cells, self._cell_places
        chunk = int(np.clip(len(starts) // 8, 1, 64))
        parts = map_chunks(lambda a, b: _follow(*terrain, starts[a:b]), len(starts), chunk)
        places, heights, cells, lengths, met = map(np.concatenate, zip(*parts, strict=True))

        new = len(self.places) + np.arange(len(places))
        lasts = lengths.cumsum() - 1
        following, ends = new + 1, new[lasts]
        following[lasts] = ends
        joined = met >= 0
        following[lasts[joined]], ends[joined] = self.following[met[joined]], self.ends[met[joined]]
        self.places, self.heights = (
            np.concatenate([self.places, places]),
            np.append(self.heights, heights),
        )
        self.following = np.append(self.following, following)
        self.ends = np.append(self.ends, ends.repeat(lengths))
        if self._sharing:
            cells = np.append(self._cells, cells)
            order = cells.argsort(kind="stable")
            self._cells, self._cell_places = cells[order], np.append(self._cell_places, new)[order]
        return np.asarray(new[lasts] - lengths + 1)


@jit
def _follow(
    coarse: Density, fine: Density, known_cells: Array, known_places: Array, starts: Floats
) -> tuple[Floats, Doubles, Array, Array, Array]:
    """Return new places, their densities and cells, and each path's length and meeting place."""
    count, axes = starts.shape
    room = count * MAX_SHIFTS + 1
    places, heights = np.empty((room, axes), np.float32), np.zeros(room)
    cells, lengths, met = np.empty(room, np.int64), np.zeros(count, np.int64), np.full(count, -1)
    shift, at = np.empty(axes), 0
    for path in range(count):
        for axis in range(axes):
            places[at, axis] = starts[path, axis]
        pace = _GENTLE
        while lengths[path] < MAX_SHIFTS and pace > _TOLERANCE:
            here = places[at]
            cells[at] = _cell(here, pace, coarse.bandwidth)
            lengths[path] += 1
            at += 1
            found = np.searchsorted(known_cells, cells[at - 1])
            if (
                lengths[path] > 1
                and found < known_cells.size
                and known_cells[found] == cells[at - 1]
            ):
                met[path] = known_places[found]
                break
            if pace >= _GENTLE and coarse.table.size < fine.table.size:
                heights[at - 1] = mean_shift(coarse, here, shift)
                pace = _length(shift) / coarse.bandwidth
            if pace < _GENTLE or coarse.table.size >= fine.table.size:
                heights[at - 1] = mean_shift(fine, here, shift)
                pace = _length(shift) / coarse.bandwidth
            for axis in range(axes):
                places[at, axis] = here[axis] + shift[axis]
    return places[:at].copy(), heights[:at].copy(), cells[:at].copy(), lengths, met


@jit
def _length(vector: Doubles) -> float:
    squared = 0.0
    for part in vector:
        squared += part * part
    return float(np.sqrt(squared))


@jit
def _cell(place: Floats, pace: float, bandwidth: float) -> int:
    """Hash the cell that holds a place, on a grid of about twice the last shift."""
    side, key = _FINEST_MEETING, 1
    while side < min(2 * pace, _WIDEST_MEETING):
        side, key = 2 * side, key + 1
    key = extend_hash(0, key)
    for value in place:
        key = extend_hash(key, int(np.floor(value / (side * bandwidth))))
    return key
