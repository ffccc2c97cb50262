"""Merges the ends of paths into modes."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Doubles, Floats, Ints, distances_between
from segviewer.core.jit import jit
from segviewer.methods.meanshift.fast.bins import binned

_CHAIN_REACH = 0.9  # In bandwidths.
_FEW_PLACES = 400


@dataclass(frozen=True)
class Modes:
    """The modes that some paths ended at.

    `places` is (modes, axes), densest first. `of_end` is the mode of each path's end.
    """

    places: Doubles
    of_end: Ints


def find_modes(ends: Floats, heights: Doubles, bandwidth: float) -> Modes:
    """Ends closer than half a bandwidth are one mode, which lies at the densest of them.

    Paths stall all along a level ridge. So that no token's mode is far from its own end, a chain
    of close ends is broken where it would leave the mode's window.
    """
    densest_first = np.argsort(-heights, kind="stable")
    # Most ends coincide, and pairing them all would take quadratic time.
    members = binned(np.ascontiguousarray(ends[densest_first].T), bandwidth / 64).members
    places = ends[densest_first[np.unique(members, return_index=True)[1]]].astype(np.float64)
    pairs = _close_pairs(places, 0.49999 * bandwidth)
    links = np.concatenate([pairs, pairs[:, ::-1]])
    links = links[links[:, 0].argsort(kind="stable")].astype(np.int32)
    starts = links[:, 0].searchsorted(np.arange(len(places) + 1))
    owners = _claim(places, starts, links[:, 1].copy(), _CHAIN_REACH * bandwidth)

    modes, numbers = np.unique(owners, return_inverse=True)
    of_end = np.empty(len(ends), np.int32)
    of_end[densest_first] = numbers[members]
    return Modes(places[modes], of_end)


def _close_pairs(places: Doubles, radius: float) -> Array:
    if len(places) <= _FEW_PLACES:
        return np.argwhere(np.triu(distances_between(places, places) <= radius, 1))
    from scipy.spatial import cKDTree  # Slow to load, and the window opens on mean shift.

    return np.asarray(cKDTree(places).query_pairs(radius, output_type="ndarray"))


@jit
def _claim(places: Doubles, starts: Array, linked: Ints, reach: float) -> Ints:
    """In turn, each free place claims all that links lead to without going beyond `reach`."""
    owners, waiting = np.full(len(places), -1, np.int32), np.empty(len(places), np.int32)
    for mode in range(len(places)):
        if owners[mode] >= 0:
            continue
        owners[mode], waiting[0], count = mode, mode, 1
        while count:
            count -= 1
            here = waiting[count]
            for other in linked[starts[here] : starts[here + 1]]:
                if owners[other] >= 0:
                    continue
                squared = 0.0
                for axis in range(places.shape[1]):
                    squared += (places[other, axis] - places[mode, axis]) ** 2
                if squared < reach**2:
                    owners[other], waiting[count] = mode, other
                    count += 1
    return owners
