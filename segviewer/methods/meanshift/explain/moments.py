"""What every picture of mean shift asks of a Sight: which run it shows, and how far along."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from segviewer.core.arrays import Array, sample_indices
from segviewer.core.cache import Cache
from segviewer.methods.meanshift.fast.joint import PixelGrid
from segviewer.methods.meanshift.fast.paths import Paths
from segviewer.methods.meanshift.step import MeanShiftStep
from segviewer.views.sight import Sight

T = TypeVar("T")

SLOPE_COLOR, SHIFT_COLOR = (0, 150, 200), (225, 105, 0)
GREY = (135, 140, 150)
_MEMORY_BYTES, _RECENT_BYTES, _REMEMBERED_RUNS = 130e6, 80e6, 3
_memories: WeakKeyDictionary[Paths | PixelGrid, Cache] = WeakKeyDictionary()


def step_of(sight: Sight) -> MeanShiftStep:
    return cast(MeanShiftStep, sight.snapshot.method_step)


def last_step_of(sight: Sight) -> MeanShiftStep:
    """Return the run's last step, or the present one while the method still works."""
    return cast(MeanShiftStep, (sight.snapshot.final or sight.snapshot).method_step)


def step_before(sight: Sight) -> MeanShiftStep:
    """Return the step that the motion set out from, which in a still is the present one."""
    step = sight.start.snapshot.method_step if sight.start else None
    return step if isinstance(step, MeanShiftStep) else step_of(sight)


def once_a_run(sight: Sight, key: Hashable, compute: Callable[[], T]) -> T:
    """Compute something once for all the frames of a run. Only the last few runs are kept."""
    terrain = step_of(sight).terrain
    if terrain not in _memories and len(_memories) >= _REMEMBERED_RUNS:
        _memories.clear()
    memory = _memories.setdefault(terrain, Cache(_MEMORY_BYTES))
    final = sight.snapshot.final
    ending = final and (
        final.count,
        final.colors[:64].tobytes(),
        final.space.scene.settings.merging,
    )
    return memory.get((key, ending), compute)


def while_in_use(sight: Sight, key: Hashable, compute: Callable[[], T]) -> T:
    """Like `once_a_run`, for what every zoom, turn or step makes anew. It has less room."""
    return once_a_run(sight, "recent", lambda: Cache(_RECENT_BYTES)).get(key, compute)


def pace(sight: Sight) -> float:
    """Return the share of the present motion that is done. One shift runs on into the next."""
    if step_of(sight).is_last or step_of(sight).shifts > step_of(sight).most_shifts:
        return sight.eased
    return sight.phase**2 * (2 - sight.phase) if step_of(sight).shifts == 1 else sight.phase


def shifts_now(sight: Sight) -> float:
    """Return how many shifts the paths have taken at this moment."""
    before, after = step_before(sight).shifts, step_of(sight).shifts
    return before + pace(sight) * (after - before)


def arrival(sight: Sight) -> float:
    """Return 0 while the paths climb, rising to 1 as they arrive at their modes."""
    return float(np.clip(shifts_now(sight) - step_of(sight).most_shifts, 0, 1))


def homecoming(sight: Sight) -> float:
    """Return 0 while the points are away, rising to 1 as they go back to where they started."""
    if not step_of(sight).is_last:
        return 0
    return 1 if step_before(sight).is_last else sight.eased


def mode_labels(sight: Sight) -> Array:
    """Return the segment that each mode ends up in, which merging may have renumbered."""
    final, basins = sight.snapshot.final or sight.snapshot, last_step_of(sight).basins
    assert basins is not None

    def renumbered() -> Array:
        labels = np.zeros(len(basins.modes), np.int32)
        sample = sample_indices(final.tokens.count, 200_000)
        members = sample if basins.bins is None else basins.bins.members[sample]
        labels[basins.of_bin[members]] = final.token_labels[sample]
        return labels

    if final.step is final.method_step:
        return np.arange(1, len(basins.modes) + 1)
    return final.memory.get("mode labels", renumbered)
