"""Principal axes to search along, as upright boxes fit features that vary together badly."""

from typing import NamedTuple

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, sample_indices
from segviewer.core.jit import inlined, jit
from segviewer.core.lanes import LANES, load, repeated, store

_TURNED_AXES = range(6, 4 * LANES + 1)


class Bearings(NamedTuple):
    """An origin, and the principal axes as the columns of `matrix`. Distances stay as they are.

    The rows of `matrix` are padded to whole lanes. It is empty if the features' own axes serve.
    """

    origin: Doubles
    matrix: Floats


def bearings_of(points: Doubles, may_turn: bool) -> Bearings:
    axes = points.shape[1]
    if not may_turn or axes not in _TURNED_AXES:
        return Bearings(np.zeros(axes), np.empty((0, 0), np.float32))
    sample = points[sample_indices(len(points), 2048)]
    offsets = sample - sample.mean(axis=0)
    principal = np.linalg.eigh(np.einsum("pa,pb->ab", offsets, offsets))[1][:, ::-1]
    padded = np.pad(principal, [(0, 0), (0, -axes % LANES)])
    return Bearings(sample.mean(axis=0), np.array(padded, np.float32, order="C"))


def all_turned(bearings: Bearings, places: Array) -> Floats:
    """Return (places, axes) along the principal axes."""
    narrow = np.array(places, np.float32, order="C")
    if bearings.matrix.size:
        _turn_each(bearings, narrow)
    return narrow


@jit
def _turn_each(bearings: Bearings, places: Floats) -> None:
    room = np.empty(places.shape[1] + LANES, np.float32)
    for place in places:
        turn(bearings, place, room)
        for axis in range(place.size):
            place[axis] = room[axis]


@inlined
def turn(bearings: Bearings, place: Floats, local: Floats) -> None:
    """Write a place along the principal axes into `local`, which has lanes to spare behind it."""
    if not bearings.matrix.size:
        for axis in range(place.size):
            local[axis] = place[axis]
        return
    for first in range(0, place.size, LANES):
        summed = repeated(0)
        for axis in range(place.size):
            summed += load(bearings.matrix, (axis, first)) * (place[axis] - bearings.origin[axis])
        store(local, (first,), summed)


@inlined
def turn_back(bearings: Bearings, move: Doubles, room: Floats) -> None:
    """Rewrite a move along the principal axes as one along the features' own."""
    if not bearings.matrix.size:
        return
    for axis in range(move.size):
        room[axis] = move[axis]
    for axis in range(move.size):
        summed = np.float32(0)
        for principal in range(move.size):
            summed += bearings.matrix[axis, principal] * room[principal]
        move[axis] = summed
