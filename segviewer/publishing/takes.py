"""A finished run as a page shows it, and the moments of it that are most worth recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segviewer.methods.steps import Step
from segviewer.views.playback import Moment, schedule_of, step_at
from segviewer.views.sight import Sight
from segviewer.views.snapshots import Snapshot, snapshot_on_the_way

_SHORTEST_GAP = 1 / 8  # In seconds. The page glides between moments.
_STILL_WORTH = 2  # A step's end matters more than a moment within a motion.


class Wish(NamedTuple):
    """A moment to record. Without it, `gap` seconds would pass between two others."""

    gap: float
    time: float
    moment: Moment


@dataclass(frozen=True, eq=False)
class Take:
    """One run. `ending` is its result, with the view, the selection and the focus to show it in.

    label: the slider's value that gave it.
    """

    steps: Sequence[Step]
    ending: Sight
    label: str = ""

    def sight(self, moment: Moment, is_staged: bool) -> Sight:
        """Only the moment that `is_staged` keeps a threshold that the lesson tries."""
        focus = self.ending.focus
        return replace(
            self.ending,
            snapshot=self._frame(moment.index),
            focus=focus if is_staged else replace(focus, threshold=None),
            before=self._frame(moment.before) if moment.phase < 1 else None,
            phase=moment.phase,
        )

    def still(self, index: int | None) -> Wish:
        """Return the wish for a step at rest, which comes before any other. None is the last."""
        schedule, last = schedule_of(self.steps), len(self.steps) - 1
        index = last if index is None else min(index, last)
        time = schedule.time_after(index)
        if index >= 0 and index not in schedule.indices:  # Play passes over it.
            time += _SHORTEST_GAP / 4
        return Wish(np.inf, time, Moment(index, index, 1))

    def wishes(self) -> Iterator[Wish]:
        """Halve the run again and again: at the ends of steps, and then within each motion."""
        schedule = schedule_of(self.steps)

        def halve(start: float, stop: float) -> Iterator[Wish]:
            ends = np.flatnonzero((schedule.ends > start) & (schedule.ends < stop))
            time = (start + stop) / 2
            if ends.size:
                nearest = ends[np.abs(schedule.ends[ends] - time).argmin()]
                time, index = float(schedule.ends[nearest]), int(schedule.indices[nearest])
                yield Wish(_STILL_WORTH * (stop - start), time, Moment(index, index, 1))
            elif stop - start > 1.5 * _SHORTEST_GAP:
                yield Wish(stop - start, time, schedule.moment(time))
            else:
                return
            yield from halve(start, time)
            yield from halve(time, stop)

        return halve(0, schedule.seconds)

    def _frame(self, index: int) -> Snapshot:
        return snapshot_on_the_way(step_at(self.steps, index), self.ending.snapshot)
