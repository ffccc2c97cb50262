"""From the ends of paths to modes, and from the paths that were climbed to every bin's basin."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from segviewer.core.arrays import Array, Doubles, Floats, Ints
from segviewer.core.groups import join, number_groups
from segviewer.core.jit import jit
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.bins import binned

_VOTERS = 6


@dataclass(frozen=True)
class Modes:
    """`places` is (modes, axes), densest first. `of_end` is the mode of each path's end."""

    places: Doubles
    of_end: Ints


def find_modes(ends: Floats, heights: Doubles, bandwidth: float) -> Modes:
    """Ends closer than half a bandwidth are one mode, which lies at the densest of them."""
    # Most ends coincide, and pairing them all would take quadratic time.
    distinct = binned(np.ascontiguousarray(ends.T, np.float32), bandwidth / 64)
    parents = np.arange(len(distinct.points), dtype=np.int32)
    pairs = cKDTree(distinct.points).query_pairs(0.49999 * bandwidth, output_type="ndarray")
    _join_pairs(parents, pairs.astype(np.int32))
    number_groups(parents)
    groups = parents[distinct.members]

    densest_first = np.argsort(-heights, kind="stable")
    firsts = np.unique(groups[densest_first], return_index=True)[1]
    ranks = np.argsort(np.argsort(firsts)).astype(np.int32)
    return Modes(ends[densest_first[np.sort(firsts)]].astype(np.float64), ranks[groups])


def poll(starts: Doubles, modes: Ints, points: Doubles, bandwidth: float) -> tuple[Array, Array]:
    """Return each point's nearest start, and whether the starts around it all reached one mode."""
    tree = cKDTree(starts)
    voters = list(range(1, min(_VOTERS, len(starts)) + 1))
    answers = map_chunks(lambda a, b: tree.query(points[a:b], voters), len(points), 1024)
    distances, nearest = (np.concatenate(part) for part in zip(*answers, strict=True))
    agreed = (modes[nearest] == modes[nearest[:, :1]]).all(axis=1)
    return nearest[:, 0], agreed & (distances[:, 0] < bandwidth)


@jit
def _join_pairs(parents: Ints, pairs: Ints) -> None:
    for pair in range(len(pairs)):
        join(parents, pairs[pair, 0], pairs[pair, 1])
