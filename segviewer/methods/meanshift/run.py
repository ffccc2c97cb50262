"""Mean shift: move each point to the mean of its window until it rests at a mode of the density.

A cluster is the attraction basin of a mode: all the tokens whose paths end there.
"""

from collections.abc import Generator
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.distance import cdist

from segviewer.core.arrays import Array, Doubles, Floats, Ints, rounded, sample_indices
from segviewer.core.groups import group_means, look_up
from segviewer.core.text import counted
from segviewer.core.work import checkpoint, map_chunks
from segviewer.features.space import FeatureSpace
from segviewer.methods.meanshift.basins import find_modes, nearest_climbers
from segviewer.methods.meanshift.bins import Bins, binned, unbinned
from segviewer.methods.meanshift.density import Density, build_density
from segviewer.methods.meanshift.joint import PixelGrid
from segviewer.methods.meanshift.parameters import MeanShift
from segviewer.methods.meanshift.paths import Paths
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.tokens.sets import Singles

_EXACT_TOKENS = 3000  # Up to this many, every token climbs over every other, with no binning.
_CELLS_PER_BANDWIDTH = {"epanechnikov": (6, 32), "gaussian": (2, 5)}  # Coarse, then fine.
_RUNGS_PER_OCTAVE = 3  # Cells come in fixed sizes, so that near bandwidths share their bins.
_FIRST_CLIMBERS = 1000
_VOTERS = 6
# With more axes nearly every bin is by a border, so after this many paths the nearest decides.
_FEW_AXES, _ENOUGH_CLIMBERS = 5, 3000
_DRAWN_PATHS = 160
_PIXELS_PER_STEP = 400_000
_EPANECHNIKOV_PER_GAUSSIAN = 2.2  # Bandwidths in this ratio smooth about equally.


@dataclass(frozen=True, eq=False, kw_only=True)
class MeanShiftStep(Step):
    """Places are weighted; in the joint domain, a row and a column follow the features.

    trail: (shifts + 1, paths, axes), the places of a sample of paths so far.
    climbers: the token that each of those paths stands for.
    modes: (modes, axes), once they are known.
    leaders: for each bin, the first place of the path that decided its basin.
    """

    method: MeanShift
    terrain: Paths | PixelGrid = field(repr=False)
    trail: Doubles
    climbers: Array
    modes: Doubles | None = None
    bins: Bins | None = field(default=None, repr=False)
    basins: Ints | None = field(default=None, repr=False)  # Of each bin; of each token if no bins.
    leaders: Array | None = field(default=None, repr=False)

    @property
    def bandwidth(self) -> float:
        assert self.method.bandwidth != "auto"
        return self.method.bandwidth

    @property
    def spatial_bandwidth(self) -> float | None:
        assert self.method.spatial_bandwidth != "auto"
        return self.method.spatial_bandwidth

    def clusters(self) -> Ints:
        if self.basins is None:
            return super().clusters()
        return self.basins.copy() if self.bins is None else look_up(self.basins, self.bins.members)


def run(space: FeatureSpace, method: MeanShift) -> Run:
    if method.bandwidth == "auto":
        method = method.replace(bandwidth=_usual_bandwidth(space, method))
    if method.spatial_bandwidth == "auto":
        spacing = np.sqrt(np.prod(space.tokens.shape) / space.tokens.count)
        method = method.replace(spatial_bandwidth=rounded(max(8, 2 * spacing)))
    if method.spatial_bandwidth is not None and isinstance(space.tokens, Singles):
        return (yield from _on_pixel_grid(space, space.tokens, method))
    return (yield from _in_feature_space(space, method))


def _usual_bandwidth(space: FeatureSpace, method: MeanShift) -> float:
    """A window that typically holds a twentieth of the tokens, and is not lost in the spread."""
    sample = space.planes.take(sample_indices(space.tokens.count, 256), axis=1).T
    rank = min(len(sample) - 1, max(1, len(sample) // 20))
    typical = np.median(np.partition(cdist(sample, sample), rank, axis=1)[:, rank])
    spread = space.spread or float(np.ptp(space.planes, axis=1).max())
    bandwidth = max(float(typical), spread / 4) or 1.0
    return rounded(bandwidth / (_EPANECHNIKOV_PER_GAUSSIAN if method.kernel == "gaussian" else 1))


def _joint_planes(space: FeatureSpace, method: MeanShift) -> Floats:
    """The features, then any positions, scaled so that one bandwidth serves both."""
    if method.spatial_bandwidth is None:
        return space.planes
    stretch = np.float32(float(method.bandwidth) / float(method.spatial_bandwidth))
    return np.concatenate([space.planes, space.tokens.positions() * stretch])


def _in_feature_space(space: FeatureSpace, method: MeanShift) -> Run:
    bandwidth, axes = float(method.bandwidth), len(space.axes)
    bins, paths = _terrain(space, method)

    # Half of the first climbers go by the tokens' numbers, and half cover the space evenly.
    drawn = sample_indices(space.tokens.count, _DRAWN_PATHS)
    tokens = np.append(drawn, sample_indices(space.tokens.count, _FIRST_CLIMBERS // 2))
    evenly = sample_indices(len(bins.points), _FIRST_CLIMBERS // 2 if bins.cell else _EXACT_TOKENS)
    climbed = np.union1d(bins.members[tokens], evenly)
    firsts = paths.climb(bins.points[climbed])
    shown = firsts[climbed.searchsorted(bins.members[drawn])]
    step = yield from _replay(space, method, paths, drawn, _in_step(paths, shown))

    # A bin among climbers that all reached one mode is inside that basin. The rest climb too.
    leaders = np.zeros(len(bins.points), np.intp)
    unsure = np.arange(len(bins.points))
    while True:
        ends, end_of_path = np.unique(paths.ends[firsts], return_inverse=True)
        modes = find_modes(paths.places[ends], paths.heights[ends], bandwidth)
        reached = modes.of_end[end_of_path]
        unsure = np.setdiff1d(unsure, climbed, assume_unique=True)
        if unsure.size:
            is_enough = bins.points.shape[1] > _FEW_AXES and len(climbed) >= _ENOUGH_CLIMBERS
            voters = 1 if is_enough else _VOTERS
            leaders[unsure], sure = nearest_climbers(
                bins.points[climbed], reached, bins.points[unsure], bandwidth, voters
            )
            unsure = unsure[~sure]
        leaders[climbed] = np.arange(len(climbed))
        step = replace(
            step, modes=modes.places, bins=bins, basins=reached[leaders], leaders=firsts[leaders]
        )
        found = counted(len(modes.places), "mode")
        if not unsure.size:
            break
        yield replace(step, text=f"{found} so far. More paths start near the basins' borders.")
        more = unsure[sample_indices(unsure.size, 2 * len(climbed))]
        climbed, firsts = (
            np.append(climbed, more),
            np.append(firsts, paths.climb(bins.points[more])),
        )

    notes = []
    if bins.cell > bandwidth / 2:
        notes.append(
            f"The tokens are too varied to bin finely: those within {bins.cell:.3g} on every axis "
            "may share a path. Fewer features or a wider bandwidth avoid this."
        )
    if len(modes.places) > max(20, space.tokens.count / 2):
        notes.append("Most tokens are alone in their window. Try a wider bandwidth.")
    text = f"Done: {found}. Each point belongs to the mode that its path reached."
    # Ends that were merged into one mode take a last step to it.
    arrivals = modes.places[reached[leaders[bins.members[drawn]]]]
    return Outcome(
        step=replace(step, text=text, trail=np.concatenate([step.trail, arrivals[None]])),
        method=method,
        centers=modes.places[:, :axes],
        notes=tuple(notes),
    )


def _terrain(space: FeatureSpace, method: MeanShift) -> tuple[Bins, Paths]:
    """Return the places where paths may start, and the density that they climb."""
    planes, bandwidth = _joint_planes(space, method), float(method.bandwidth)
    is_exact, spatial_axes = planes.shape[1] <= _EXACT_TOKENS, len(planes) - len(space.axes)
    # Fine bins pay in few dimensions only. In many, coarse ones are single tokens already.
    divisions = _CELLS_PER_BANDWIDTH[method.kernel][: 1 if is_exact or len(planes) > 3 else 2]
    planes_key = space.key, spatial_axes and (bandwidth, method.spatial_bandwidth)

    def bins_for(rung: int, is_coarse: bool) -> Bins:
        bins = binned(planes, 2 ** (rung / _RUNGS_PER_OCTAVE))
        return bins if is_coarse else replace(bins, members=np.empty(0, np.int32))  # Never read.

    def prepare(index: int, _: int) -> tuple[Bins, Density]:
        which = round(_RUNGS_PER_OCTAVE * np.log2(bandwidth / divisions[index])), index == 0
        if is_exact:
            bins = unbinned(planes)
        else:
            bins = space.scene.cache.get((planes_key, "bins", which), lambda: bins_for(*which))
        return bins, build_density(bins, bandwidth, method.kernel == "gaussian", spatial_axes)

    prepared = map_chunks(prepare, len(divisions), 1)
    return prepared[0][0], Paths(prepared[0][1], prepared[-1][1], sharing=not is_exact)


def _in_step(paths: Paths, places: Array) -> Doubles:
    """Return (shifts + 1, paths, axes): where some paths are after each shift."""
    rows = [places]
    while not np.array_equal(following := paths.following[rows[-1]], rows[-1]):
        rows.append(following)
    return paths.places[rows].astype(np.float64)


def _replay(
    space: FeatureSpace,
    method: MeanShift,
    terrain: Paths | PixelGrid,
    climbers: Array,
    trail: Doubles,
) -> Generator[Step, None, MeanShiftStep]:
    """Yield the shifts of a sample of paths: each one at first, when they move fastest."""
    text = "Every point starts a path, with a window around it."
    step = MeanShiftStep(
        text=text, space=space, method=method, terrain=terrain, trail=trail[:1], climbers=climbers
    )
    yield step
    done = 0
    while done < len(trail) - 1:
        done = min(done + 1 + done // 6, len(trail) - 1)
        shifts = np.linalg.norm((trail[done] - trail[done - 1])[:, : len(space.axes)], axis=1)
        moving = (trail[done] != trail[-1]).any(axis=1).mean()
        text = f"Shift {done}: each window moves to the mean of its points; {moving:.0%} go on."
        yield (step := replace(step, text=text, trail=trail[: done + 1], progress=shifts.mean()))
    return step


def _on_pixel_grid(space: FeatureSpace, pixels: Singles, method: MeanShift) -> Run:
    assert method.spatial_bandwidth is not None
    axes, (rows, columns) = len(space.axes), pixels.shape
    if pixels.mask is None:
        planes = space.planes.reshape(axes, rows, columns)
    else:
        planes = np.stack([pixels.paint(plane) for plane in space.planes])
    bandwidths = float(method.bandwidth), float(method.spatial_bandwidth)
    grid = PixelGrid(planes, pixels.mask, *bandwidths, method.kernel == "gaussian")

    drawn = sample_indices(pixels.count, _DRAWN_PATHS)
    paths = [grid.path(int(row), int(column))[:, :-1] for row, column in pixels.positions(drawn).T]
    shifts = np.arange(max(map(len, paths)))
    trail = np.stack([path.take(shifts, axis=0, mode="clip") for path in paths], axis=1)
    step = yield from _replay(space, method, grid, drawn, trail)

    modes = np.zeros_like(planes)
    band = max(48, _PIXELS_PER_STEP // columns // 48 * 48)
    for top in range(0, rows, band):
        checkpoint(f"Climbing from every pixel: {top / rows:.0%}")
        grid.filter_rows(modes, top, min(top + band, rows))
    regions, count = grid.connect(modes)
    centers = group_means(modes, regions, count)[0]
    text = f"Touching pixels with modes within half a bandwidth form {counted(count, 'region')}."
    return Outcome(
        step=replace(step, text=text, basins=pixels.pick(regions)),
        method=method,
        centers=centers,
        token_modes=pixels.pool(modes),
    )
