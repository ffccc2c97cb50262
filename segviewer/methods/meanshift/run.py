"""Mean shift: move each point to the mean of its window until it rests at a mode of the density.

A cluster is the attraction basin of a mode: all the tokens whose paths end there. `reference.py`
states the algorithm in full. This file tells a run step by step, and leaves the sums to `fast/`.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from segviewer.core.arrays import Array, Doubles, distances_between, rounded, sample_indices
from segviewer.core.groups import group_means
from segviewer.core.text import quantity
from segviewer.features.space import FeatureSpace
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.fast.survey import Survey
from segviewer.methods.meanshift.fast.terrain import feature_terrain, pixel_terrain
from segviewer.methods.meanshift.parameters import MeanShift
from segviewer.methods.meanshift.step import SPECK_SHARE, Basins, MeanShiftStep, shown_shifts
from segviewer.methods.steps import Outcome, Run, Step
from segviewer.tokens.sets import Singles

_SAMPLED_PATHS = 160
_EPANECHNIKOV_PER_GAUSSIAN = 2.2  # Bandwidths in this ratio smooth about equally.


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
    typical = np.median(np.partition(distances_between(sample, sample), rank, axis=1)[:, rank])
    spread = space.spread or float(np.ptp(space.planes, axis=1).max())
    bandwidth = max(float(typical), spread / 4) or 1.0
    return rounded(bandwidth / (_EPANECHNIKOV_PER_GAUSSIAN if method.kernel == "gaussian" else 1))


def _in_feature_space(space: FeatureSpace, method: MeanShift) -> Run:
    bandwidth = float(method.bandwidth)
    bins, paths = feature_terrain(space, method)

    # Climb from a sample of the points, and tell their shifts one by one.
    sample = sample_indices(space.tokens.count, _SAMPLED_PATHS)
    survey = Survey(bins, paths, bandwidth, sample)
    trail = paths.places[paths.in_step(survey.first_places(sample))].astype(float)
    step = yield from _shifts(space, method, paths, sample, trail)

    # Climb from more, until every point's mode is known.
    basins = survey.basins()
    while not survey.is_done:
        survey.climb_more()
        basins = survey.basins()
    trail = np.concatenate([trail, basins.modes[None, basins.of_bin[bins.members[sample]]]])
    text = "Every path has ended. Ends within half a bandwidth are one mode."
    step = replace(step, text=text, trail=trail, basins=basins, progress=0.0)
    yield step

    notes = []
    if bins.cell > bandwidth / 2:
        notes.append(
            f"The tokens are too varied to bin finely: those within {bins.cell:.3g} on every axis "
            "may share a path. Fewer features or a wider bandwidth avoid this."
        )
    if len(basins.modes) > max(20, space.tokens.count / 2):
        notes.append("Most tokens are alone in their window. Try a wider bandwidth.")
    text = f"Done: {_count_modes(basins)}. Each point belongs to the mode that its path reached."
    return Outcome(
        step=replace(step, text=text, is_last=True),
        method=method,
        centers=basins.modes[:, : len(space.axes)],
        notes=tuple(notes),
    )


def _on_pixel_grid(space: FeatureSpace, pixels: Singles, method: MeanShift) -> Run:
    grid = pixel_terrain(space, pixels, method)

    # Climb from a sample of the pixels, and tell their shifts one by one.
    sample = sample_indices(pixels.count, _SAMPLED_PATHS)
    starts = pixels.positions(sample).astype(int)
    trail = grid.trails(starts, np.arange(grid.most_shifts(starts) + 1))
    step = yield from _shifts(space, method, grid, sample, trail.swapaxes(1, 2).astype(float))

    # Climb from every pixel.
    ends = grid.filtered()
    text = "Every path has ended. Each pixel in the colour of its mode makes the filtered image."
    arrived = np.concatenate([step.trail, step.trail[-1:]])
    step = replace(step, text=text, trail=arrived, ends=pixels.pool(ends), progress=0.0)
    yield step

    # Join the pixels that touch and have reached about the same features.
    regions, count = grid.connect(ends)
    basins = Basins(group_means(ends, regions, count)[0], pixels.pick(regions))
    text = f"Touching pixels with modes within half a bandwidth form {quantity(count, 'region')}."
    return Outcome(
        step=replace(step, text=text, basins=basins, is_last=True),
        method=method,
        centers=basins.modes,
        token_modes=step.ends,
    )


def _shifts(
    space: FeatureSpace,
    method: MeanShift,
    terrain: Paths | PixelGrid,
    climbers: Array,
    trail: Doubles,
) -> Generator[Step, None, MeanShiftStep]:
    """Yield the shifts of a sample of paths: every one at first, and fewer as they slow down."""
    step = MeanShiftStep(
        text="Every point starts a path, with a window around it.",
        space=space,
        method=method,
        terrain=terrain,
        trail=trail[:1],
        climbers=climbers,
        most_shifts=len(trail) - 1,
    )
    yield step
    for done in shown_shifts(step.most_shifts)[1:]:
        lengths = np.linalg.norm((trail[done] - trail[done - 1])[:, : len(space.axes)], axis=1)
        moving = (trail[done] != trail[-1]).any(axis=1).mean()
        text = f"Shift {done}: each window moves to the mean of its points; {moving:.0%} go on."
        step = replace(step, text=text, trail=trail[: done + 1], progress=lengths.mean())
        yield step
    return step


def _count_modes(basins: Basins) -> str:
    specks = int(basins.are_specks().sum())
    if specks == 0:
        return quantity(len(basins.modes), "mode")
    each = " each" if specks > 1 else ""
    modes = quantity(len(basins.modes) - specks, "mode")
    return f"{modes}, and {specks:,} with under {SPECK_SHARE:.1%}{each}"
