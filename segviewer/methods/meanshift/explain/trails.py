"""The paths that are drawn: a sample that is spread over the plot, each as far as it has come."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    arrival,
    last_step_of,
    mode_labels,
    once_a_run,
    shifts_now,
)
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.render.drawing import Lines, Mark, Markers
from segviewer.render.palette import brightness
from segviewer.views.projection import Projection
from segviewer.views.segments import centre_marks, numbered_labels
from segviewer.views.sight import Sight

_SQUARES_ACROSS = 15  # One trail starts in each square of a grid over the plot.
_MOST_TRAILS, _MOST_JOINT_TRAILS = 130, 60
_CORNERS = 13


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


def sampled_trails(sight: Sight, most: int = _MOST_JOINT_TRAILS) -> Trails:
    """Return the paths of the tokens that the run itself follows."""
    step, final = last_step_of(sight), sight.frame.final
    chosen = np.linspace(0, len(step.climbers) - 1, min(most, len(step.climbers))).astype(int)
    colors = np.full((len(chosen), 3), GREY, np.uint8)
    if final is not None:
        colors = final.segment_colors(step.climbers[chosen])
    return Trails(step.trail[:, chosen].swapaxes(0, 1), colors)


def spread_trails(sight: Sight, projection: Projection) -> Trails:
    """Return paths from all over a plot. A fair sample would crowd into the densest part."""
    step, final = last_step_of(sight), sight.frame.final
    terrain, basins = step.terrain, step.basins
    if final is None or not isinstance(terrain, Paths) or step.spatial_bandwidth is not None:
        return sampled_trails(sight)

    def choose() -> Trails:
        assert basins is not None and basins.leaders is not None and basins.bins is not None
        leaders, bins, led = np.unique(basins.leaders, return_index=True, return_inverse=True)
        modes, weights = basins.of_bin[bins], np.bincount(led, basins.bins.weights)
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


def trail_marks(points: Array, colors: Bytes, has_heads: bool) -> list[Mark]:
    """Trails thicken towards their heads. A darker or paler casing shows them on their own colour."""
    shade = np.where(brightness(colors)[:, None] > 60, 0.4 * colors, 150 + 0.4 * colors)
    casings = np.column_stack([shade, np.full(len(colors), 170)]).astype(np.uint8)
    marks: list[Mark] = [
        Lines("casings", points, casings, 3.4, fade=True),
        Lines("paths", points, colors, 1.9, fade=True),
    ]
    if has_heads:
        is_seen = np.isfinite(points[:, -1]).all(axis=1)
        marks.append(Markers("climbers", points[is_seen, -1], colors[is_seen], 5))
    return marks


def mode_marks(sight: Sight, points: Array) -> list[Mark]:
    """Number the modes, which are at `points`. They appear as the paths arrive."""
    final, labels = sight.frame.final or sight.frame, mode_labels(sight)
    shown = (labels > 0) & np.isfinite(points).all(axis=1)
    is_numbered = np.isin(labels[shown], numbered_labels(final))
    alpha = (np.where(is_numbered, 255, 90) * arrival(sight)).astype(np.uint8)
    colors = np.column_stack([final.colors[labels[shown]], alpha])
    return centre_marks("modes", points[shown], labels[shown], final, colors)
