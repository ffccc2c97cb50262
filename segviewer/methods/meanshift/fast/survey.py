"""Finds every bin's basin, with paths from as few bins as will do."""

import numpy as np

from segviewer.core.arrays import Array, sample_indices
from segviewer.methods.meanshift.fast.bearings import all_turned
from segviewer.methods.meanshift.fast.bins import Bins
from segviewer.methods.meanshift.fast.modes import find_modes
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.fast.votes import nearest_climbers
from segviewer.methods.meanshift.step import Basins

_FIRST_CLIMBERS = 1000
_VOTERS = 6
# With more axes nearly every bin is by a border, so after this many paths the nearest decides.
_FEW_AXES, _ENOUGH_CLIMBERS = 5, 3000


class Survey:
    """The bins that have climbed so far, and those whose basin is still in doubt.

    A bin among climbers that all reached one mode is inside that basin. The rest must climb too.
    """

    def __init__(self, bins: Bins, paths: Paths, bandwidth: float, tokens: Array) -> None:
        """The bins of `tokens` climb first, with others by their weight and others evenly."""
        self._bins, self._paths, self._bandwidth = bins, paths, bandwidth
        count = len(bins.points)
        tokens = np.append(tokens, sample_indices(len(bins.members), _FIRST_CLIMBERS // 2))
        evenly = sample_indices(count, _FIRST_CLIMBERS // 2 if bins.cell else count)
        self._climbed = np.union1d(bins.members[tokens], evenly)
        self._firsts = paths.climb(bins.points[self._climbed])
        self._leaders = np.zeros(count, np.intp)  # For each bin, the climber that it follows.
        self._unsure = np.arange(count)
        self._points = all_turned(paths.fine.bearings, bins.points)

    @property
    def is_done(self) -> bool:
        return not self._unsure.size

    def first_places(self, tokens: Array) -> Array:
        """Return where the paths begin of tokens that climbed first."""
        return np.asarray(self._firsts[self._climbed.searchsorted(self._bins.members[tokens])])

    def climb_more(self) -> None:
        more = self._unsure[sample_indices(self._unsure.size, 2 * len(self._climbed))]
        self._climbed = np.append(self._climbed, more)
        self._firsts = np.append(self._firsts, self._paths.climb(self._bins.points[more]))

    def basins(self) -> Basins:
        """Return the basins as now known, and note which bins that leaves in doubt."""
        points, paths, climbed = self._points, self._paths, self._climbed
        ends, end_of_path = np.unique(paths.ends[self._firsts], return_inverse=True)
        modes = find_modes(paths.places[ends], paths.heights[ends], self._bandwidth)
        reached = modes.of_end[end_of_path]

        unsure = self._unsure[np.isin(self._unsure, climbed, invert=True, kind="table")]
        if unsure.size:
            is_enough = points.shape[1] > _FEW_AXES and len(climbed) >= _ENOUGH_CLIMBERS
            self._leaders[unsure], is_sure = nearest_climbers(
                points[climbed],
                reached,
                points[unsure],
                self._bandwidth,
                1 if is_enough else _VOTERS,
            )
            unsure = unsure[~is_sure]
        self._leaders[climbed], self._unsure = np.arange(len(climbed)), unsure
        return Basins(modes.places, reached[self._leaders], self._bins, self._firsts[self._leaders])
