"""When each step of a run is on show, for the window's Play and for animations alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from segviewer.core.arrays import Array, Doubles
from segviewer.methods.steps import Step
from segviewer.pipeline import MergeStep
from segviewer.views.explainer import explainer_of
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import Snapshot, snapshot_on_the_way

_MERGING_SECONDS = 0.9
_LEAST_LAST_SECONDS = 0.3


@dataclass(frozen=True)
class Moment:
    """The picture is `phase` of the way from step `before` to step `index`.

    Before the first step, at -1, the source is not yet segmented.
    """

    index: int
    before: int
    phase: float


@dataclass(frozen=True)
class Schedule:
    """The steps that are played, and the time in seconds at which the motion into each ends."""

    indices: Array
    ends: Doubles

    @property
    def seconds(self) -> float:
        return float(self.ends[-1])

    def moment(self, time: float) -> Moment:
        place = min(int(self.ends.searchsorted(time, side="right")), len(self.ends) - 1)
        start, before = (self.ends[place - 1], self.indices[place - 1]) if place else (0, -1)
        phase = np.clip((time - start) / (self.ends[place] - start), 0, 1)
        return Moment(int(self.indices[place]), int(before), float(phase))

    def time_after(self, index: int) -> float:
        """Return when the motion that leaves a step begins."""
        passed = int(self.indices.searchsorted(index, side="right"))
        return float(self.ends[passed - 1]) if passed else 0


def schedule_of(steps: Sequence[Step]) -> Schedule:
    """Each method says how long its steps last. The last is never passed over."""
    seconds = np.array(
        [
            _MERGING_SECONDS if isinstance(step, MergeStep) else explainer_of(step).seconds(step)
            for step in steps
        ],
        float,
    )
    seconds[-1] = max(seconds[-1], _LEAST_LAST_SECONDS)
    indices = np.flatnonzero(seconds)
    return Schedule(indices, seconds[indices].cumsum())


def step_at(steps: Sequence[Step], index: int) -> Step:
    """At -1, return a step in which nothing is segmented yet."""
    return steps[index] if index >= 0 else Step(text="", space=steps[0].space)


def step_caption(steps: Sequence[Step], index: int) -> str:
    return f"Step {index + 1} of {len(steps)}. {steps[index].text}"


def film_sights(
    steps: Sequence[Step], final: Snapshot, like: Sight, count: int
) -> Iterator[tuple[int, Sight]]:
    """Yield `count` even moments of a finished run, from the bare source to the result.

    Each is its step's index, and a sight with the view and the focus of `like`.
    """

    @lru_cache(maxsize=2)
    def frame_at(index: int) -> Snapshot:
        return snapshot_on_the_way(step_at(steps, index), final)

    schedule, focus = schedule_of(steps), replace(like.focus, threshold=None)
    for time in np.linspace(0, schedule.seconds, count):
        moment = schedule.moment(time)
        before = frame_at(moment.before) if moment.phase < 1 else None
        snapshot = frame_at(moment.index)
        asked = focus if snapshot.tokens is like.snapshot.tokens else Focus(place=focus.place)
        yield (
            moment.index,
            replace(like, snapshot=snapshot, focus=asked, before=before, phase=moment.phase),
        )
