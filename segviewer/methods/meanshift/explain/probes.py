"""One mean shift path, from a token or from any place, on the density of the real run."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from segviewer.core.arrays import Array, Bools, Doubles
from segviewer.core.errors import Error
from segviewer.core.work import map_chunks
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.views.sight import Sight


@dataclass(frozen=True)
class Probe:
    """`places` is (steps, axes), weighted. In the joint domain `pixels` is (steps, 2) as well."""

    places: Doubles
    pixels: Doubles | None
    densities: Doubles
    remark: str = ""

    def table(self, step: MeanShiftStep) -> tuple[list[str], list[list[object]]]:
        """Return headings, and each step's position, shift and density in the features' units."""
        names, values = list(step.space.names), step.space.unweighted(self.places)
        if self.pixels is not None:
            names, values = [*names, "at row", "at column"], np.hstack([values, self.pixels])
        shifts = np.diff(values, axis=0, append=values[-1:])
        rows = np.column_stack([values, shifts, self.densities]).tolist()
        headings = [
            "step",
            *names,
            *(f"shift {name.removeprefix('at ')}" for name in names),
            "density",
        ]
        return headings, [[index, *row] for index, row in enumerate(rows)]


def probe_of(sight: Sight) -> Probe | None:
    step, focus = sight.frame.method_step, sight.focus
    if not isinstance(step, MeanShiftStep):
        return None
    if focus.token is None and (focus.place is None or step.spatial_bandwidth is not None):
        return None
    return sight.remembered(
        ("probe", focus.token, focus.place), lambda: _climb(step, focus.token, focus.place)
    )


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
    distances, nearest = cKDTree(step.terrain.places[known]).query(ends)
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
            return Probe(path[:, :axes], path[:, axes:-1], path[:, -1])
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
    if paths.heights[walk[0]] == 0 and len(walk) == 1:
        remark = "The window is empty, so the path goes nowhere."
    places = paths.places[walk].astype(float)
    pixels = None if step.spatial_bandwidth is None else in_pixels(step, places)
    return Probe(places[:, :axes], pixels, paths.heights[walk], remark)
