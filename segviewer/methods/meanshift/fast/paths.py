"""Follows paths up a density. A path that meets an earlier one shares the rest of its way."""

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.jit import inlined, jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.bearings import turn, turn_back
from segviewer.methods.meanshift.fast.bins import extend_hash
from segviewer.methods.meanshift.fast.density import Density
from segviewer.methods.meanshift.fast.leaps import leap, length
from segviewer.methods.meanshift.fast.modes import find_modes
from segviewer.methods.meanshift.fast.windows import mean_shift, new_scratch

_MOST_MOVES = 3000
# These lengths are in bandwidths. A path has ended when its next move is under the tolerance.
_TOLERANCE, _LEAP_TOLERANCE = 2e-4, 1e-3
# On slopes this gentle, a coarse density may smooth a shallow mode away, so the fine one decides.
# It also decides after a shift so long that only a few points can have pulled.
_GENTLE, _FAR = 0.03, 3
_CREEPING = 0.002  # A path that goes alone may be read in a table, and leaps only below this.
_LONGEST_LEAP, _MOST_LEAPT = 0.1, 256
_NUDGE, _FEW_PATHS = 1 / 32, 8
_FINEST_MEETING, _WIDEST_MEETING = 1 / 128, 1 / 8  # Cell sizes.


class Paths:
    """A growing forest of places. Each has a `following` place, which is itself at a path's end.

    heights: the density at each place.
    strides: how many shifts lead to the following place: 1, more for a leap, 0 for a nudge.
    With `sharing`, paths meet when they enter one grid cell, whose size follows their pace.
    """

    def __init__(self, coarse: Density, fine: Density, sharing: bool) -> None:
        self.coarse, self.fine, self._sharing = coarse, fine, sharing
        self.places = np.empty((0, coarse.bearings.origin.size), np.float32)
        self.heights, self.strides = np.empty(0), np.empty(0, np.int32)
        self.following, self.ends = np.empty(0, np.int64), np.empty(0, np.int64)
        self._visits = np.full((1, 2), -1)  # A hash table of cells, and the first place in each.

    def climb(self, starts: Doubles) -> Array:
        """Add a path from each of (starts, axes), and return the first place of each."""
        known = len(self.places)
        firsts = self._climb_in_batches(starts)
        ends = self.ends[firsts]
        self._leave_valleys(ends[ends >= known])
        return firsts

    def alone(self) -> "Paths":
        """Return an empty forest on the fine density, whose paths each go their own way."""
        return Paths(self.fine, self.fine, sharing=False)

    def walk(self, place: int) -> Array:
        """Return the places from one to its path's end."""
        places = [place]
        while places[-1] != self.ends[place]:
            places.append(self.following[places[-1]])
        return np.array(places)

    def in_step(self, places: Array) -> Array:
        """Return (moves + 1, paths): where some paths are after each move, until all have ended."""
        rows = [places]
        while not np.array_equal(following := self.following[rows[-1]], rows[-1]):
            rows.append(following)
        return np.array(rows)

    def _leave_valleys(self, ends: Array) -> None:
        """Continue the paths that came to rest in balance between two modes.

        Each resting place is nudged to either side. If both paths leave it, and part, it is not a
        maximum. Among many paths, only a place that few have reached can be such a valley.
        """
        if not ends.size:
            return
        bandwidth, axes = self.fine.bandwidth, self.places.shape[1]
        slant = np.random.default_rng(0).normal(size=axes)  # No symmetry of the data hides from it.
        nudge = slant * _NUDGE * bandwidth / np.linalg.norm(slant)
        modes = find_modes(self.places[ends], self.heights[ends], bandwidth)
        rests, trial = modes.places, Paths(self.coarse, self.fine, sharing=False)

        def apart(these: Array, those: Array) -> Array:
            return np.asarray(np.linalg.norm(these - those, axis=1) > bandwidth / 2)

        is_doubted = np.bincount(modes.of_end) <= (_FEW_PATHS if self._sharing else len(ends))
        doubted = np.flatnonzero(is_doubted)
        ahead = trial.rests(rests[doubted] + nudge)
        has_left = apart(ahead, rests[doubted])
        doubted, ahead = doubted[has_left], ahead[has_left]
        behind = trial.rests(rests[doubted] - nudge)
        for valley in doubted[apart(behind, rests[doubted]) & apart(behind, ahead)]:
            stuck = ends[modes.of_end == valley]
            onward = self._climb_in_batches(rests[[valley]] + nudge)[0]
            if self.ends[onward] not in stuck:
                self.following[stuck], self.strides[stuck] = onward, 0
                self.ends[np.isin(self.ends, stuck)] = self.ends[onward]

    def rests(self, starts: Doubles) -> Floats:
        """Return where paths first come to rest, even in a valley. It is quicker than `climb`."""
        firsts = self._climb_in_batches(starts)
        return self.places[self.ends[firsts]]

    def _climb_in_batches(self, starts: Doubles) -> Array:
        narrow = np.array(starts, np.float32, order="C")
        firsts = np.empty(len(narrow), np.int64)
        # Paths in one batch cannot meet, so early batches are small, and taken from all over.
        order = np.random.default_rng(0).permutation(len(narrow))
        while order.size:
            size = max(4, len(self.places) // 12) if self._sharing else order.size
            batch, order = np.split(order, [size])
            firsts[batch] = self._climb_together(narrow[batch])
        return firsts

    def _climb_together(self, starts: Floats) -> Array:
        creeping = _GENTLE if self._sharing else _CREEPING
        terrain = self.coarse, self.fine, self._visits, creeping
        chunk = min(len(starts) // 4 + 1, 64)
        parts = map_chunks(lambda a, b: _follow(*terrain, starts[a:b]), len(starts), chunk)
        places, heights, strides, cells, lengths, met = map(
            np.concatenate, zip(*parts, strict=True)
        )

        new = len(self.places) + np.arange(len(places))
        lasts = lengths.cumsum() - 1
        following, ends = new + 1, new[lasts]
        following[lasts] = ends
        joined, met = met >= 0, met[met >= 0]
        following[lasts[joined]], ends[joined] = self.following[met], self.ends[met]
        heights[lasts[joined]], strides[lasts[joined]] = self.heights[met], self.strides[met]
        self.places = np.concatenate([self.places, places])
        self.heights = np.append(self.heights, heights)
        self.strides = np.append(self.strides, strides)
        self.following = np.append(self.following, following)
        self.ends = np.append(self.ends, ends.repeat(lengths))
        if self._sharing:
            self._note_visits(cells, new)
        return np.asarray(new[lasts] - lengths + 1)

    def _note_visits(self, cells: Array, places: Array) -> None:
        if 2 * len(self.places) > len(self._visits):  # A hash table needs room to spare.
            known = self._visits[self._visits[:, 1] >= 0]
            self._visits = np.full((1 << (6 * len(self.places)).bit_length(), 2), -1)
            _note_firsts(self._visits, *known.T.copy())
        _note_firsts(self._visits, cells, places)


@jit
def _follow(
    coarse: Density,
    fine: Density,
    visits: Array,
    creeping: float,
    starts: Floats,
) -> tuple[Floats, Doubles, Ints, Array, Array, Array]:
    """Return new places, their heights, strides and cells, and each path's length and meeting."""
    count, axes = starts.shape
    room = count * _MOST_MOVES + 1
    places, heights = np.empty((room, axes), np.float32), np.empty(room)
    strides, cells = np.empty(room, np.int32), np.empty(room, np.int64)
    lengths, met = np.zeros(count, np.int64), np.full(count, -1)
    shift, moments, no_moments = np.empty(axes), np.empty((axes, axes)), np.empty((0, 0))
    has_coarse = len(coarse.blocks.table) < len(fine.blocks.table)
    bandwidth, at, scratch = fine.bandwidth, 0, new_scratch(fine)
    for path in range(count):
        for axis in range(axes):
            places[at, axis] = starts[path, axis]
        pace, goes_on = _GENTLE, True
        while goes_on and lengths[path] < _MOST_MOVES:
            here, cell = places[at], _cell(places[at], pace, bandwidth)
            cells[at], strides[at] = cell, 1
            lengths[path] += 1
            at += 1
            met[path] = visits[_slot(visits, cell), 1] if lengths[path] > 1 else -1
            if met[path] >= 0:
                break

            leaps = fine.is_gaussian and pace < creeping
            wanted = moments if leaps else no_moments
            turn(fine.bearings, here, scratch.place)
            for is_coarse in range(has_coarse and pace >= _GENTLE, -1, -1):
                density = coarse if is_coarse else fine
                heights[at - 1] = mean_shift(density, scratch.place, shift, wanted, scratch)
                pace = length(shift) / bandwidth
                if _GENTLE <= pace < _FAR:
                    break
            goes_on = fine.is_gaussian or pace > _TOLERANCE
            if leaps:
                shift /= bandwidth
                strides[at - 1] = leap(shift, moments, _LONGEST_LEAP, _MOST_LEAPT)
                goes_on = length(shift) > _LEAP_TOLERANCE
                shift *= bandwidth
            turn_back(fine.bearings, shift, scratch.place)
            for axis in range(axes):
                places[at, axis] = here[axis] + shift[axis]
    kept = slice(0, at)
    return (
        places[kept].copy(),
        heights[kept].copy(),
        strides[kept].copy(),
        cells[kept].copy(),
        lengths,
        met,
    )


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


@inlined
def _slot(visits: Array, cell: int) -> int:
    """Return the row of the hash table that holds a cell, or else the free one that would."""
    slot = cell & len(visits) - 1
    while visits[slot, 1] >= 0 and visits[slot, 0] != cell:
        slot = slot + 1 & len(visits) - 1
    return slot


@jit
def _note_firsts(visits: Array, cells: Array, places: Array) -> None:
    for index in range(cells.size):
        slot = _slot(visits, cells[index])
        if visits[slot, 1] < 0:
            visits[slot, 0], visits[slot, 1] = cells[index], places[index]
