"""The paths that are drawn: a sample that is spread over the plot, each as far as it has come."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    arrival,
    homecoming,
    last_step_of,
    mode_labels,
    once_a_run,
    shifts_now,
)
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.render.drawing import Lines, Mark, Markers
from segviewer.render.palette import brightness
from segviewer.views.projection import Projection
from segviewer.views.segments import centre_marks
from segviewer.views.sight import Sight

_SQUARES_ACROSS = 13  # One trail starts in each square of a grid over the plot.
_MOST_TRAILS, _MOST_SAMPLED_TRAILS = 90, 24
_CORNERS = 13
_DARK_CASING, _PALE_CASING = (25, 20, 20, 70.0), (235, 235, 240, 110.0)
_PALING = 0.4
_MOST_SPECKS = 150


@dataclass(frozen=True, eq=False)
class Trails:
    """Whole paths, as (paths, shifts + 1, axes), and the colours of their destinations."""

    places: Array
    colors: Bytes

    def so_far(self, sight: Sight, corners: int = _CORNERS) -> Doubles:
        """Return (paths, corners, axes): the paths up to this moment, cut into equal pieces."""
        last = self.places.shape[1] - 1
        now = min(shifts_now(sight), last_step_of(sight).most_shifts, last)
        return evenly_along(self.places, now + arrival(sight) * (last - now), corners)


def evenly_along(paths: Array, until: float, corners: int) -> Doubles:
    """Return points at equal distances along (paths, places, axes), up to a fractional place."""
    count, size = paths.shape[:2]
    if size == 1 or count == 0:
        return np.asarray(paths[:, :1].repeat(corners, axis=1))
    lengths = np.linalg.norm(np.diff(paths, axis=1), axis=2)
    travelled = np.pad(lengths.cumsum(axis=1), ((0, 0), (1, 0)))
    wanted = place_along(travelled.T, until)[:, None] * np.linspace(0, 1, corners)
    pieces = np.minimum((travelled[:, None, 1:] < wanted[..., None]).sum(axis=2), size - 2)
    rows = np.arange(count)[:, None]
    shares = (wanted - travelled[rows, pieces]) / np.maximum(lengths[rows, pieces], 1e-30)
    starts = paths[rows, pieces]
    return np.asarray(starts + shares.clip(0, 1)[..., None] * (paths[rows, pieces + 1] - starts))


def place_along(path: Array, position: float) -> Array:
    """Return what lies a fractional number of places along a path."""
    here, there = path[int(position)], path[min(int(position) + 1, len(path) - 1)]
    return np.asarray(here + position % 1 * (there - here))


def sampled_trails(sight: Sight) -> Trails:
    """Return the longest paths of the tokens that the run itself follows."""
    step, final = last_step_of(sight), sight.snapshot.final
    lengths = np.linalg.norm(step.trail[-1] - step.trail[0], axis=1)
    chosen = np.argsort(-lengths, kind="stable")[:_MOST_SAMPLED_TRAILS]
    colors = np.full((len(chosen), 3), GREY, np.uint8)
    if final is not None:
        colors = final.segment_colors(step.climbers[chosen])
    return Trails(step.trail[:, chosen].swapaxes(0, 1), colors)


def spread_trails(sight: Sight, projection: Projection) -> Trails:
    """Return paths from all over a plot. A fair sample would crowd into the densest part."""
    step, final = last_step_of(sight), sight.snapshot.final
    terrain, basins = step.terrain, step.basins
    if final is None or not isinstance(terrain, Paths) or step.spatial_bandwidth is not None:
        return sampled_trails(sight)

    def choose() -> Trails:
        assert basins is not None and basins.leaders is not None and basins.bins is not None
        weights = np.bincount(basins.leaders, basins.bins.weights)
        reached, leaders = np.empty(len(weights), np.intp), np.flatnonzero(weights)
        reached[basins.leaders] = basins.of_bin
        modes, weights = reached[leaders], weights[leaders]
        chosen = np.flatnonzero(~basins.are_specks()[modes])
        if len(chosen) > _MOST_TRAILS:
            chosen = chosen[np.argsort(-weights[chosen], kind="stable")]
            low, high = np.reshape(projection.bounds, (2, 2)).T
            points = projection.of_places(terrain.places[leaders[chosen]])
            squares = np.floor((points - low) / (high - low) * _SQUARES_ACROSS)
            heaviest = np.unique(squares @ [1, 1e4], return_index=True)[1]
            chosen = chosen[np.sort(heaviest)[:_MOST_TRAILS]]
        places = terrain.places[terrain.in_step(leaders[chosen])]
        places = np.concatenate([places, basins.modes[None, modes[chosen]]]).swapaxes(0, 1)
        return Trails(places, final.colors[mode_labels(sight)[modes[chosen]]])

    key = projection.kind, projection.names  # The same trails at every turn of a 3-D plot.
    return once_a_run(sight, ("trails", key), choose)


def trail_marks(sight: Sight, points: Array, colors: Bytes, backing: float) -> list[Mark]:
    """Trails thicken towards their heads, and once at rest have an arrow on the way.

    `backing` is how far they lie on their own colour, from 0 to 1. There they are paler, and cased.
    """
    casings = np.where(
        (brightness(colors) > 60)[:, None] | (backing > 0), _DARK_CASING, _PALE_CASING
    )
    casings[:, 3] *= 1 + backing
    colors = (colors + _PALING * backing * (255 - colors)).astype(np.uint8)
    marks: list[Mark] = [
        Lines("casings", points, casings.astype(np.uint8), 3, fade=True),
        Lines("paths", points, colors, 1.6, fade=True),
    ]
    if arrival(sight) < 1:
        is_seen = np.isfinite(points[:, -1]).all(axis=1)
        return [*marks, Markers("climbers", points[is_seen, -1], colors[is_seen], 4.5)]
    third = points.shape[1] // 3
    arrows = np.column_stack([colors, np.full(len(colors), int(255 * homecoming(sight)))])
    return [*marks, Lines("directions", points[:, third - 1 : third + 1], arrows, 1.3, arrows=True)]


def mode_marks(sight: Sight, points: Array) -> list[Mark]:
    """Number the modes, which are at `points`. They appear as paths arrive; specks recede."""
    final, labels, basins = (
        sight.snapshot.final or sight.snapshot,
        mode_labels(sight),
        last_step_of(sight).basins,
    )
    assert basins is not None
    shown, is_speck = (labels > 0) & np.isfinite(points).all(axis=1), basins.are_specks()
    major, specks = (
        np.flatnonzero(shown & ~is_speck),
        np.flatnonzero(shown & is_speck)[:_MOST_SPECKS],
    )
    alpha = np.where(is_speck, 80, 255) * arrival(sight)
    colors = np.column_stack([final.colors[labels], alpha]).astype(np.uint8)
    return [
        Markers("specks", points[specks], colors[specks], 4),
        *centre_marks("modes", points[major], labels[major], final, colors[major]),
    ]
