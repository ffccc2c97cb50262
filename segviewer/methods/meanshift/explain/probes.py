"""One mean shift path, from a token or from any place, on the density of the real run."""

from dataclasses import dataclass

import numpy as np
import scipy

from segviewer.core.arrays import Array, Bools, Doubles
from segviewer.core.errors import Error
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.explain.moments import (
    arrival,
    homecoming,
    last_step_of,
    once_a_run,
    shifts_now,
    step_of,
)
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.views.sight import Sight


@dataclass(frozen=True)
class Probe:
    """One path, as exact numbers.

    places: (places, axes), weighted. In the joint domain `pixels` is (places, 2) as well.
    shifts: how many had been taken at each place. A leap takes several at once.
    """

    places: Doubles
    pixels: Doubles | None
    densities: Doubles
    shifts: Array
    remark: str = ""

    def table(self, step: MeanShiftStep) -> tuple[list[str], list[list[object]]]:
        """Return headings, and each step's position, shift and density in the features' units."""
        names, values = list(step.space.names), step.space.unweighted(self.places)
        if self.pixels is not None:
            names, values = [*names, "at row", "at column"], np.hstack([values, self.pixels])
        moves = np.diff(values, axis=0, append=values[-1:])
        rows = np.column_stack([values, moves, self.densities]).tolist()
        shift_names = (f"shift {name.removeprefix('at ')}" for name in names)
        numbered = zip(self.shifts.tolist(), rows, strict=True)
        return ["step", *names, *shift_names, "density"], [[taken, *row] for taken, row in numbered]


def probe_of(sight: Sight) -> Probe | None:
    """Return the path from the token or place that was clicked, if any."""
    focus = sight.focus
    if not isinstance(sight.snapshot.method_step, MeanShiftStep):
        return None
    step = last_step_of(sight)
    if focus.token is None and (focus.place is None or step.spatial_bandwidth is not None):
        return None
    key = "probe", focus.token, focus.place, step.basins is None
    return once_a_run(sight, key, lambda: _climb(step, focus.token, focus.place))


def probe_position(sight: Sight, probe: Probe) -> float:
    """Return how many places along its path the window is.

    It travels with the timeline, and after the run it is at the row chosen in the Path table.
    """
    last = len(probe.places) - 1
    travelled = min(shifts_now(sight), step_of(sight).most_shifts, last)
    travelled += arrival(sight) * (last - travelled)
    return travelled + homecoming(sight) * (min(sight.focus.shift, last) - travelled)


def start_names(step: MeanShiftStep) -> tuple[str, ...]:
    return step.space.names if step.spatial_bandwidth is None else ("row", "column")


def typed_start(
    step: MeanShiftStep, values: list[float]
) -> tuple[int | None, tuple[float, ...] | None]:
    """Return the token or the place that typed numbers stand for."""
    names, tokens = start_names(step), step.space.tokens
    if len(values) != len(names) or not all(abs(value) < 1e15 for value in values):
        raise Error(f"A start needs one number for each of: {', '.join(names)}.")
    if step.spatial_bandwidth is None:
        return None, tuple(values)
    row, column = (round(value) for value in values)
    if (
        not (0 <= row < tokens.shape[0] and 0 <= column < tokens.shape[1])
        or (token := int(tokens.at(np.array(row), np.array(column)))) < 0
    ):
        raise Error(f"There is no {tokens.noun} at row {row}, column {column}.")
    return token, None


def in_pixels(step: MeanShiftStep, places: Array) -> Doubles:
    """Return the (row, column) part of places in the joint domain."""
    assert step.spatial_bandwidth is not None
    stretch = 1 if isinstance(step.terrain, PixelGrid) else step.bandwidth / step.spatial_bandwidth
    return np.asarray(places[..., -2:] / stretch)


def basins_of(step: MeanShiftStep, ends: Array) -> Array:
    """Return the cluster that each path's end belongs to, or -1 if no token's path ends near."""
    basins = step.basins
    assert isinstance(step.terrain, Paths) and basins is not None
    known, bins = np.unique(step.terrain.ends[basins.leaders], return_index=True)
    distances, nearest = scipy.spatial.cKDTree(step.terrain.places[known]).query(ends)
    return np.where(distances < step.bandwidth / 2, basins.of_bin[bins[nearest]], -1)


def in_window(step: MeanShiftStep, probe: Probe, index: int) -> Bools:
    """Mark the tokens within one bandwidth of a place on the path."""
    space, place = step.space, probe.places[index].astype(np.float32)[:, None]
    limit = step.bandwidth**2 * (1 + 1e-6)
    parts = map_chunks(
        lambda a, b: ((space.planes[:, a:b] - place) ** 2).sum(axis=0) <= limit, space.tokens.count
    )
    inside: Bools = np.concatenate(parts)
    if probe.pixels is not None and step.spatial_bandwidth is not None:
        alike = np.flatnonzero(inside)
        away = np.hypot(*(space.tokens.positions(alike) - probe.pixels[index][:, None]))
        inside[alike[away > step.spatial_bandwidth]] = False
    return inside


def _climb(step: MeanShiftStep, token: int | None, place: tuple[float, ...] | None) -> Probe:
    space, axes, terrain = step.space, len(step.space.axes), step.terrain
    start: Array = space.weighted(np.array(place)) if token is None else space.planes[:, token]
    if step.spatial_bandwidth is not None:
        position = space.tokens.positions(np.array([token]))[:, 0]
        if isinstance(terrain, PixelGrid):
            path = terrain.path(int(position[0]), int(position[1]))
            densities, shifts = path[:, -1], np.arange(len(path))
            return Probe(path[:, :axes], path[:, axes:-1], densities, shifts, _dip(step, densities))
        start = np.append(start, position / in_pixels(step, np.ones(2)))

    assert isinstance(terrain, Paths)
    paths, remark = terrain.alone(), ""
    walk = paths.walk(int(paths.climb(start[None])[0]))
    if token is not None and (basins := step.basins) is not None:
        assert basins.bins is not None and basins.leaders is not None
        own_bin = basins.bins.members[token]
        if basins_of(step, paths.places[walk[-1:]])[0] != basins.of_bin[own_bin]:
            paths, walk = terrain, terrain.walk(basins.leaders[own_bin])
            remark = "This token lies on a basin's border, and took the path of one beside it."
    densities, strides = paths.heights[walk], paths.strides[walk[:-1]]
    if densities[0] == 0 and len(walk) == 1:
        remark = "The window is empty, so the path goes nowhere."
    elif (strides == 0).any():
        remark = "The path came to rest in a valley, and was nudged to one side."
    places = paths.places[walk].astype(float)
    pixels = None if step.spatial_bandwidth is None else in_pixels(step, places)
    shifts = np.append(0, strides.cumsum())
    return Probe(places[:, :axes], pixels, densities, shifts, remark or _dip(step, densities))


def _dip(step: MeanShiftStep, densities: Doubles) -> str:
    """Say why the density falls along a path in the joint domain, if it does."""
    if step.spatial_bandwidth is None or (np.diff(densities) >= -1e-4 * densities[1:]).all():
        return ""
    if step.method.kernel == "gaussian":
        return "The density dips a little, as pixels pass out of the window at 3 hₛ."
    return "The density dips: the product of two flat windows follows its gradient only roughly."
