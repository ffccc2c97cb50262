"""One moment of a mean shift run."""

from dataclasses import dataclass, field

import numpy as np

from segviewer.core.arrays import Array, Bools, Doubles, Floats, Ints
from segviewer.core.groups import look_up
from segviewer.methods.meanshift.fast.bins import Bins
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.parameters import MeanShift
from segviewer.methods.steps import Step

SPECK_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Basins:
    """Which mode each token's path reaches.

    modes: (modes, axes). On the pixel grid, each region's mean end.
    of_bin: the mode of each bin, or of each token if there are no `bins`.
    leaders: for each bin, the first place of the path that decided its mode.
    """

    modes: Doubles
    of_bin: Ints
    bins: Bins | None = None
    leaders: Array | None = None

    def of_tokens(self) -> Ints:
        return self.of_bin.copy() if self.bins is None else look_up(self.of_bin, self.bins.members)

    def sizes(self) -> Array:
        weights = None if self.bins is None else self.bins.weights
        return np.bincount(self.of_bin, weights, len(self.modes))

    def are_specks(self) -> Bools:
        """Mark the modes that hold next to none of the tokens, unless that is all of them."""
        sizes = self.sizes()
        small: Bools = sizes < SPECK_SHARE * sizes.sum()
        return ~small if small.all() else small


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanShiftStep(Step):
    """The run after some number of shifts.

    Places are weighted; in the joint domain, a row and a column follow the features.

    terrain: the density, and the paths that have climbed it.
    trail: (shifts + 1, paths, axes), the places of a sample of paths so far.
    climbers: the token that each of those paths stands for.
    most_shifts: how many shifts the longest of them takes in all.
    basins: None until the paths have ended.
    ends: on the pixel grid, planes of the features at which each token's path ends.
    is_last: the points are back where they started, each with its cluster.
    """

    method: MeanShift
    terrain: Paths | PixelGrid = field(repr=False)
    trail: Doubles = field(repr=False)
    climbers: Array = field(repr=False)
    most_shifts: int
    basins: Basins | None = field(default=None, repr=False)
    ends: Floats | None = field(default=None, repr=False)
    is_last: bool = False

    @property
    def shifts(self) -> int:
        """How many have been taken. Arriving at the modes counts as one more than the most."""
        return len(self.trail) - 1

    @property
    def bandwidth(self) -> float:
        assert self.method.bandwidth != "auto"
        return self.method.bandwidth

    @property
    def spatial_bandwidth(self) -> float | None:
        assert self.method.spatial_bandwidth != "auto"
        return self.method.spatial_bandwidth

    def clusters(self) -> Ints:
        return super().clusters() if self.basins is None else self.basins.of_tokens()


def shown_shifts(most: int) -> list[int]:
    """Return the shifts that are steps of the run, from 0: all at first, then ever fewer."""
    shifts = [0]
    while shifts[-1] < most:
        shifts.append(min(shifts[-1] + 1 + shifts[-1] // 6, most))
    return shifts
