"""Runs a document in the background, and chooses which of its steps is on show."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from segviewer.core.cache import Cache
from segviewer.core.sources import Source
from segviewer.document.document import Document
from segviewer.methods.steps import Step
from segviewer.settings.whole import Settings
from segviewer.views.playback import Moment, step_at
from segviewer.views.snapshots import (
    Backdrop,
    Snapshot,
    bare_snapshot,
    make_snapshot,
    snapshot_on_the_way,
)
from segviewer.workspace.events import Event
from segviewer.workspace.running.runs import Loaded, RunState, perform
from segviewer.workspace.running.workers import Workers

_QUICK_RUN_SECONDS = 0.25  # A run this short shows only its result, so a slider does not flicker.
_LONGEST_WAIT_SECONDS = 0.15


class Runner:
    """The present run. `show` is given each snapshot that should replace the one on the screen.

    That snapshot is `phase` of the way through its motion from the snapshot `before`.
    """

    def __init__(self, workers: Workers, show: Callable[[Snapshot], None]) -> None:
        self.changed = Event()  # The steps, the position among them, or the result.
        self.source_changed = Event()
        self.retrained = Event()  # The run has taught its classes, and `settings` has the model.
        self.loaded = Event()  # The run has read its source, and `backdrop` is its picture.
        self.moved = Event()  # Only the phase.
        self.interrupted = Event()  # By a new run, or a jump to another step.
        self.before: Snapshot | None = None
        self.phase = 1.0
        self.run = RunState()
        self.source: Source | None = None
        self.frame_count = 1
        self.stages, self.workers = Cache(), workers
        self.worker, self._snapper = workers.add("cancel"), workers.add("replace")
        self._preparer = workers.add("queue")
        self._prepared: dict[int, Snapshot | None] = {}  # None while a snapshot is being made.
        self._on_show: Snapshot | None = None
        self._display = show
        self.backdrop: Backdrop | None = None
        self._colors_from: Snapshot | None = None
        self._snapped: Step | None = None  # The step that is on show, or on its way there.
        self._has_new_steps = False
        self._document = Document()
        self._uncorrected_steps: Sequence[Step] = ()  # Of a finished run of that document.
        self._held: Callable[[], None] | None = None  # Launches a run that waits for the last.
        self._launched: float | None = None  # When the worker began, if it has shown nothing yet.
        self._are_quick = True  # Whether runs have lately come to a picture soon.

    @property
    def settings(self) -> Settings:
        return self._document.settings

    def begin_afresh(self, source: Source) -> None:
        """Forget the stages and the segments' colours of an earlier document."""
        self.source, self.stages, self._colors_from = source, Cache(), None
        self.backdrop = None
        self._uncorrected_steps = ()

    def start(self, document: Document, files: Cache, is_gesture: bool = False) -> None:
        """In a gesture, a quick run that is under way first comes to its picture.

        A drag moves more often than runs end, and would otherwise show nothing until it stopped.
        """
        self._snapper.cancel()
        self._preparer.cancel()
        self._prepared, self.before, self.phase = {}, None, 1
        self.interrupted.emit()
        self.run, self._snapped, self._has_new_steps = RunState(), None, False
        if not document.differs_only_in_corrections(self._document):
            self._uncorrected_steps = ()
        self._document, self._held = document, partial(self._launch, document, files)
        if not (is_gesture and self._are_quick and self._launched is not None):
            self._held()

    def _launch(self, document: Document, files: Cache) -> None:
        self._held, self._launched = None, time.perf_counter()
        self.run.started = self._launched
        known = self._uncorrected_steps
        arguments = document, files, self.stages, self.backdrop, self._colors_from, known
        self.worker.stream(lambda: perform(*arguments), self._receive, self._fail)

    def seek(self, index: int) -> None:
        self.interrupted.emit()
        self.go_to(index)
        self._request_snapshot()

    def go_to(self, index: int) -> None:
        """Move along the timeline, but leave it to the caller to show the step."""
        self.run.position = None if index >= len(self.run.steps) - 1 else max(0, index)
        self.changed.emit()

    def is_showing(self, index: int) -> bool:
        return self._on_show is not None and self._on_show.step is self.run.steps[index]

    def show_moment(self, moment: Moment, coming: Sequence[int] = ()) -> bool:
        """Show a moment if its frames are ready, and prepare those and the `coming` ones."""
        wanted = moment.before, moment.index, *coming
        self._prepared = {
            index: self._prepared[index] for index in wanted if index in self._prepared
        }
        for index in wanted:
            if index not in self._prepared:
                self._prepared[index] = None
                self._preparer.call(self._maker(index), partial(self._keep, index))
        before, snapshot = self._prepared[moment.before], self._prepared[moment.index]
        if before is None or snapshot is None:
            return False
        self.before, self.phase = before if moment.phase < 1 else None, moment.phase
        if snapshot is self._on_show:
            self.moved.emit()
        else:
            self._snapper.cancel()
            self._on_show, self._snapped = snapshot, None
            self._display(snapshot)
            self.go_to(moment.index)
        return True

    def follow(self) -> None:
        """Show the newest step of a run that is taking a while, unless its preview is better."""
        if self._launched and time.perf_counter() - self._launched > _LONGEST_WAIT_SECONDS:
            self._are_quick, self._launched = False, None
            if self._held:
                self._held()
        run = self.run
        is_slow = run.is_working and time.perf_counter() - run.started > _QUICK_RUN_SECONDS
        if self._has_new_steps and is_slow:
            self._has_new_steps = False
            if run.position is None and not (run.is_previewed or run.steps[-1].result):
                self._request_snapshot()
            self.changed.emit()

    def _receive(self, answer: Loaded | Settings | Step | Snapshot) -> None:
        run = self.run
        if isinstance(answer, Snapshot) and self._launched is not None:
            self._are_quick, self._launched = True, None
        if self._held:  # The answer is from the run before.
            if isinstance(answer, Snapshot):
                self._colors_from = answer
                self._held()
                self._show(answer)
        elif isinstance(answer, Loaded):
            is_new = (answer.source, answer.frame_count) != (self.source, self.frame_count)
            self.source, self.frame_count = answer.source, answer.frame_count
            self.backdrop = answer.backdrop
            self.loaded.emit()
            if is_new:
                self.source_changed.emit()
        elif isinstance(answer, Settings):
            self._document = replace(self._document, settings=answer)
            self.retrained.emit()
        elif isinstance(answer, Step):
            run.steps.append(answer)
            if answer.result and not self._uncorrected_steps:
                self._uncorrected_steps = tuple(run.steps)
            self._has_new_steps = True
        else:
            self._colors_from, run.is_previewed = answer, answer.reduction > 1
            if not run.is_previewed:
                run.final, run.seconds = answer, time.perf_counter() - run.started
                self._preparer.cancel()
                self._prepared = {}  # They were made without knowing the end.
            if run.position is None:
                self._snapper.cancel()
                self._snapped = None
                self._show(answer)
            self.changed.emit()

    def _fail(self, message: str) -> None:
        self._launched = None
        if self._held:
            self._held()
            return
        self.run.error = message
        source, stages = self.source, self.stages
        if self._colors_from is None and source is not None:  # A new source shows, unsegmented.
            self._snapper.call(lambda: bare_snapshot(source, stages), self._show)
        self.changed.emit()

    def _show(self, snapshot: Snapshot) -> None:
        self._on_show, self.before, self.phase = snapshot, None, 1
        self._display(snapshot)

    def _keep(self, index: int, snapshot: Snapshot) -> None:
        if index in self._prepared:
            self._prepared[index] = snapshot

    def _maker(self, index: int) -> Callable[[], Snapshot]:
        """Return the work that makes a step's snapshot. At -1 nothing is segmented yet."""
        steps, final, shown = self.run.steps, self.run.final, self._on_show
        step = step_at(steps, index)
        if shown is not None and shown.step is step and shown.final is final:
            return lambda: shown
        if final is not None:
            return partial(snapshot_on_the_way, step, final)
        return partial(make_snapshot, step, self.backdrop, self._colors_from)

    def _request_snapshot(self) -> None:
        index, final = self.run.index, self.run.final
        step = self.run.steps[index]
        ready = final if final and step is final.step else self._prepared.get(index)
        if ready is not None:
            self._snapper.cancel()
            self._show(ready)
        elif step is not self._snapped:
            self._snapper.call(self._maker(index), self._show)
        self._snapped = step
