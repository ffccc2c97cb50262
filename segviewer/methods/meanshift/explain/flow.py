"""Where every token is after each shift, and the colour that it has reached.

A run climbs from only as many points as it needs. To show them all in motion, the rest climb when
it is first played: one *walker* for each bin, or for each pixel.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Floats, Ints, sample_indices
from segviewer.core.jit import jit
from segviewer.methods.meanshift.explain.moments import (
    GREY,
    last_step_of,
    once_a_run,
    pace,
    step_before,
    step_of,
    while_in_use,
)
from segviewer.methods.meanshift.explain.probes import basins_of
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.step import MeanShiftStep, shown_shifts
from segviewer.render.overlays import blended, feature_colors
from segviewer.views.projection import Projection
from segviewer.views.sight import Sight

_MOST_WALKERS, _MOST_WALKERS_IN_MANY_AXES = 40_000, 4000
_MOST_BYTES, _MOST_PIXEL_VISITS = 100e6, 1.5e9
_CLOSING = 0.75  # Each shift leaves this share of the gap between a token and its walker.
_WORTH_KEEPING = 50_000  # Tokens.
_climbing = threading.Lock()  # Both views ask at once, and one climb is enough.


@dataclass(frozen=True, eq=False)
class Flow:
    """The walkers' paths.

    places: (shown shifts, axes, walkers), weighted.
    walkers: each token's walker.
    ends: planes of the tokens' own ends, where those differ from their walkers'.
    """

    shifts: list[int]
    places: Floats
    walkers: Ints
    ends: Floats | None = None

    @property
    def nbytes(self) -> int:
        return self.places.nbytes + self.walkers.nbytes

    def after(self, shifts: int, starts: Floats, tokens: Array) -> Floats:
        """Return (axes, tokens): where some tokens are. `starts` is planes of all of them."""
        has_arrived = shifts == self.shifts[-1]
        if has_arrived and self.ends is not None:
            return self.ends.take(tokens, axis=1)
        gap = 0.0 if has_arrived else _CLOSING**shifts
        now, walkers = self.places[self.shifts.index(shifts)], self.walkers[tokens]
        places: Floats = now.take(walkers, axis=1)
        if len(self.walkers) > self.places.shape[2]:
            _add_gaps(places, starts, tokens.astype(np.int64), self.places[0], walkers, gap)
            if self.ends is not None:
                _add_gaps(
                    places, self.ends, tokens.astype(np.int64), self.places[-1], walkers, 1 - gap
                )
        return places


def token_points(sight: Sight, projection: Projection, tokens: Array) -> Array:
    """Return where on a plot some tokens are at this moment."""

    def after(shifts: int) -> Array:
        assert projection.linear is not None
        places = _places(sight, shifts, tokens)
        mixed = np.einsum("pa,at->pt", projection.linear.astype(np.float32), places)
        return np.asarray(mixed + projection.offset[:, None].astype(np.float32))

    first, last = (
        _kept(sight, ("points", projection.key), step.shifts, tokens, after)
        for step in (step_before(sight), step_of(sight))
    )
    return np.asarray(first + np.float32(pace(sight)) * (last - first)).T


def token_colors(sight: Sight, tokens: Array) -> Bytes:
    """Return the colours of the places that some tokens have reached at this moment.

    Where a place is no colour, a token turns from its own colour to its segment's as it travels.
    """
    snapshot, final = sight.snapshot, sight.snapshot.final
    assert final is not None
    if not tokens.size:
        return np.empty((0, 3), np.uint8)

    def after(shifts: int) -> Bytes:
        is_image = snapshot.backdrop is not None
        if shifts == 0 and is_image:
            return snapshot.own_colors(tokens)
        places, space = _places(sight, shifts, tokens), snapshot.space
        colors = feature_colors(space.unweighted(places.T), space.names) if is_image else None
        if colors is not None:
            return colors
        end = _places(sight, step_of(sight).most_shifts + 1, tokens)
        whole, left = (
            np.linalg.norm(end - one, axis=0) for one in (space.planes[:, tokens], places)
        )
        # A token that starts at its mode has no way to go, and turns with the others.
        rest = 0.1 * step_of(sight).bandwidth
        lag = 0 if shifts > step_of(sight).most_shifts else rest * _CLOSING**shifts
        share = 1 - np.minimum((left + lag) / (whole + rest), 1)[:, None]
        own = snapshot.own_colors(tokens) if is_image else np.array(GREY)
        return np.asarray(own * (1 - share) + final.segment_colors(tokens) * share + 0.5, np.uint8)

    first, last = (
        _kept(sight, "colours", step.shifts, tokens, after)
        for step in (step_before(sight), step_of(sight))
    )
    return blended(first, last, pace(sight))


def _kept(
    sight: Sight, name: object, shifts: int, tokens: Array, compute: Callable[[int], Array]
) -> Array:
    """The views ask about the same many tokens on every frame of a motion."""
    if len(tokens) < _WORTH_KEEPING:
        return compute(shifts)
    key = name, shifts, len(tokens), tokens[::101].tobytes()
    return while_in_use(sight, key, lambda: compute(shifts))


def _places(sight: Sight, shifts: int, tokens: Array) -> Floats:
    step = last_step_of(sight)
    with _climbing:
        flow = once_a_run(sight, "flow", lambda: _flow_of(step))
    return flow.after(shifts, step.space.planes, tokens)


def _flow_of(step: MeanShiftStep) -> Flow:
    shifts = [*shown_shifts(step.most_shifts), step.most_shifts + 1]
    if isinstance(step.terrain, PixelGrid):
        return _flow_of_pixels(step, step.terrain, shifts)
    return _flow_of_bins(step, step.terrain, shifts)


def _flow_of_bins(step: MeanShiftStep, terrain: Paths, shifts: list[int]) -> Flow:
    """A bin that is not climbed, or that lies on a border, follows the path that gave its basin."""
    basins, axes = step.basins, len(step.space.axes)
    assert basins is not None and basins.bins is not None and basins.leaders is not None
    leaders, bins_of_leaders, walkers = np.unique(
        basins.leaders, return_index=True, return_inverse=True
    )
    places, modes = _places_after(terrain, leaders, shifts), basins.of_bin[bins_of_leaders]

    followers = np.flatnonzero(
        (terrain.places[basins.leaders] != basins.bins.points.astype(np.float32)).any(axis=1)
    )
    most = _MOST_WALKERS if terrain.places.shape[1] <= 3 else _MOST_WALKERS_IN_MANY_AXES
    followers = followers[sample_indices(len(followers), most)]
    if followers.size:
        paths = Paths(terrain.coarse, terrain.fine, sharing=True)
        firsts = paths.climb(basins.bins.points[followers])
        agree = basins_of(step, paths.places[paths.ends[firsts]]) == basins.of_bin[followers]
        walkers[followers[agree]] = len(leaders) + np.arange(agree.sum())
        places = np.concatenate([places, _places_after(paths, firsts[agree], shifts)], axis=1)
        modes = np.append(modes, basins.of_bin[followers[agree]])
    places[-1] = basins.modes[modes]
    planes = np.ascontiguousarray(places[..., :axes].swapaxes(1, 2))
    return Flow(shifts, planes, walkers.astype(np.int32)[basins.bins.members])


def _places_after(paths: Paths, firsts: Array, shifts: list[int]) -> Floats:
    rows, here = [], firsts
    for shift in range(shifts[-1] + 1):
        if shift in shifts:
            rows.append(here)
        here = paths.following[here]
    return paths.places.take(np.array(rows), axis=0)


def _flow_of_pixels(step: MeanShiftStep, grid: PixelGrid, shifts: list[int]) -> Flow:
    """Where there is no time for every pixel, one walks for each small square of them."""
    pixels, axes = step.space.tokens, len(step.space.axes)
    usual_shifts = 1 + np.diff(step.trail, axis=0).any(axis=2).sum(axis=0).mean()
    most = min(
        _MOST_BYTES / (4 * len(shifts) * (axes + 2)),
        _MOST_PIXEL_VISITS / (usual_shifts * grid.window_pixels),
    )
    side = int(np.ceil(np.sqrt(pixels.count / most)))
    walkers = tokens = np.arange(pixels.count, dtype=np.int32)
    if side > 1:
        rows, columns = (np.arange(size, dtype=np.int32) // side for size in pixels.shape)
        walkers = pixels.pick(rows[:, None] * (columns[-1] + 1) + columns)
        tokens = np.full(walkers.max() + 1, -1, np.int32)
        tokens[walkers] = np.arange(pixels.count, dtype=np.int32)
        walkers, tokens = (np.cumsum(tokens >= 0, dtype=np.int32) - 1)[walkers], tokens[tokens >= 0]
    trails = grid.trails(pixels.positions(tokens).astype(int), np.array([*shifts[:-1], 1 << 30]))
    return Flow(shifts, np.ascontiguousarray(trails[:, :axes]), walkers, step.ends)


@jit
def _add_gaps(
    places: Floats, own: Floats, tokens: Array, of_walkers: Floats, walkers: Ints, share: float
) -> None:
    """Add a share of the gap from each token's walker to the token."""
    for axis in range(len(places)):
        for at in range(tokens.size):
            places[axis, at] += share * (own[axis, tokens[at]] - of_walkers[axis, walkers[at]])
