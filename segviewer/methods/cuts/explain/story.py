"""Which stages each step of a cut passes through, and the moment between two of them."""

from dataclasses import dataclass

import numpy as np

from segviewer.core.arrays import Array, Bytes, Doubles
from segviewer.core.sources import BACKGROUND, OBJECT
from segviewer.methods.cuts.explain import charts
from segviewer.methods.cuts.explain.colors import SIDE_A, SIDE_B
from segviewer.methods.cuts.explain.rows import AsDirections, AsRows, Clustered
from segviewer.methods.cuts.explain.spectra import cut_step, profile_of, split_in_view
from segviewer.methods.cuts.explain.stages import Apart, InMatrix, Joined, Page, Stage, eased
from segviewer.methods.cuts.explain.sweep import AtThreshold, OnAxis, Parted, Sweeping
from segviewer.methods.cuts.splitting import CutStep
from segviewer.render.drawing import STROKE_COLORS, Mark, Raster
from segviewer.views.axes import chosen_axes, dot_axes
from segviewer.views.explanation import rgb_of
from segviewer.views.sight import Sight

MATRIX_PLOT = "matrix"
_STROKES = rgb_of(STROKE_COLORS[OBJECT]), rgb_of(STROKE_COLORS[BACKGROUND])
_MOST_EIGENVECTORS_IN_TURN = 3
_PACES = (1, 0.8, 0.5, 0.5, 0.35, 0.35, 0.35, 0.35, 0.35)  # Play passes over any later splits.


def seconds_of(step: CutStep) -> float:
    """Return how long a step's stages last. Later splits go faster."""
    match step.kind:
        case "graph":
            return 2
        case "split":
            number = len(step.splits)
            seconds = 3.2 if step.splits[-1].threshold is None else 5.4
            return seconds * _PACES[number - 1] if number <= len(_PACES) else 0
        case "spectrum" if step.clustered:
            return 1.8 * min(step.clustered, 1 + _MOST_EIGENVECTORS_IN_TURN)
        case "done" if step.clustered:
            return 4.5
        case "done":
            return 1.2 if step.partition is None else 3
    return 2


def stages_of(sight: Sight) -> list[Stage]:
    """Return the stages that lead to a still, which is the last of them."""
    step, every = sight.snapshot.step, np.arange(sight.snapshot.tokens.count)
    if sight.focus.threshold is not None and (profile := profile_of(sight)):
        axis = sight, profile.nodes, profile.vector, "eigenvector 2"
        return [AtThreshold(*axis, profile=profile, threshold=sight.focus.threshold)]
    if not isinstance(sight.snapshot.method_step, CutStep):
        return [Stage(sight, every)]
    at_rest = (InMatrix if _plots_matrix(sight) else Stage)(sight, every)
    if not isinstance(step, CutStep) or len(every) < 2:
        return [at_rest]
    match step.kind:
        case "graph":
            return [Joined(sight, every)] if at_rest.is_home else [at_rest]
        case "spectrum":
            return _spectrum_stages(sight, every) or [at_rest]
        case "sides":
            assert step.leanings is not None
            chart = (charts.title("What each token has in common with the two strokes"),)
            name = "← like the background          like the object →"
            return [OnAxis(sight, every, step.leanings, name, chart, _STROKES[::-1], 0.88)]
        case "split":
            return _split_stages(sight)
        case "done" if step.clustered > 1:
            rows = sight, every, step.clustered
            return [AsDirections(*rows), Clustered(*rows), at_rest]
        case "done" if step.partition is not None and not step.clustered:
            return [Apart(sight, every, step.progress or 0, _STROKES), at_rest]
    return [at_rest]


def _plots_matrix(sight: Sight) -> bool:
    """Dots have a view of their own, so W takes the place of a plot that would repeat it."""
    snapshot, view = sight.snapshot, sight.view
    repeats = snapshot.backdrop is None and chosen_axes(snapshot, view)[1] == dot_axes(snapshot)
    return view.plot == MATRIX_PLOT or (repeats and view.plot == "plane" and not view.axes)


def _spectrum_stages(sight: Sight, every: Array) -> list[Stage]:
    step = cut_step(sight)
    values, vectors = step.eigenvalues, step.eigenvectors
    assert values is not None and vectors is not None
    last = min(max(step.clustered, 2), 1 + _MOST_EIGENVECTORS_IN_TURN, len(values))
    stages: list[Stage] = [
        OnAxis(
            sight,
            every,
            vectors[:, column],
            f"eigenvector {column + 1}",
            tuple(charts.spectrum_chart(values, range(column, column + 1))),
        )
        for column in range(1, last)
    ]
    return [*stages, AsRows(sight, every, step.clustered)] if step.clustered > 1 else stages


def _split_stages(sight: Sight) -> list[Stage]:
    split, profile = split_in_view(sight), profile_of(sight)
    assert split is not None
    if profile is None:
        return [Apart(sight, split.nodes, split.value, one) for one in ((SIDE_A, SIDE_B), None)]
    is_whole = len(split.nodes) == sight.snapshot.tokens.count
    name = "eigenvector 2" if is_whole else f"eigenvector 2 of region {split.region + 1} alone"
    axis = sight, split.nodes, profile.vector, name
    tried = [
        kind(*axis, profile=profile, threshold=profile.threshold) for kind in (Sweeping, Parted)
    ]
    return [*tried] if is_whole else [OnAxis(*axis), *tried]


@dataclass(frozen=True)
class Moment:
    """The tokens are `arrived` of the way from `earlier` to `stage`, which is at `progress`."""

    earlier: Stage
    stage: Stage
    arrived: float = 1
    progress: float = 1

    @property
    def is_home(self) -> bool:
        return self.stage.is_home and (self.arrived == 1 or self.earlier.is_home)

    def places(self, page: Page) -> Doubles:
        end = self.stage.places(page)
        if self.arrived == 1:
            return end
        return np.asarray(end + (1 - self.arrived) * (self.earlier.places(page) - end))

    def tints(self) -> Bytes | None:
        end = self.stage.tints(self.progress)
        start = end if self.arrived == 1 else self.earlier.tints(1)
        if start is end:
            return end
        if start is None or end is None:
            only, share = (start, 1 - self.arrived) if end is None else (end, self.arrived)
            return np.asarray(np.asarray(only) * [1, 1, 1, share], np.uint8)
        return np.asarray(start + self.arrived * (end.astype(np.float32) - start), np.uint8)

    def marks(self, page: Page) -> list[Mark]:
        """The earlier stage's marks leave as the tokens set out, and the new come as they land."""
        marks = self.stage.marks(page, self.progress)
        if self.arrived == 1:
            return marks
        earlier = self.earlier.marks(page, 1)
        leaving, coming = self._shares
        if np.array_equal(self.earlier.places(page), self.stage.places(page)):
            kept = {mark.name for mark in earlier}
            return [one if one.name in kept else charts.faded(one, self.arrived) for one in marks]
        shown, share = (earlier, leaving) if leaving else (marks, coming)
        return [charts.faded(mark, share) for mark in shown] if share else []

    def rasters(self, page: Page) -> list[Raster]:
        if self.arrived == 1 or type(self.earlier) is type(self.stage):
            return self.stage.rasters(page, 1)
        leaving, coming = self._shares
        return self.earlier.rasters(page, leaving) + self.stage.rasters(page, coming)

    @property
    def _shares(self) -> tuple[float, float]:
        return max(1 - self.arrived / 0.3, 0), max((self.arrived - 0.3) / 0.7, 0)


def moment_of(sight: Sight) -> Moment:
    stages, start = stages_of(sight.still), sight.start
    if start is None or start.snapshot.tokens.count != sight.snapshot.tokens.count:
        return Moment(stages[-1], stages[-1])
    ends = np.cumsum([stage.seconds for stage in stages])
    time = sight.phase * ends[-1]
    index = int(ends.searchsorted(time))
    stage, earlier = stages[index], stages[index - 1] if index else stages_of(start)[-1]
    progress = 1 - (ends[index] - time) / stage.seconds
    return Moment(earlier, stage, eased(progress / stage.arrival), progress)
