"""Runs a document in the background, and chooses which of its steps is on show."""

import time
from collections.abc import Callable

from segviewer.core.cache import Cache
from segviewer.core.sources import Source
from segviewer.document.document import Document
from segviewer.methods.steps import Step
from segviewer.views.frames import Backdrop, Frame, bare_frame, make_frame
from segviewer.workspace.events import Event
from segviewer.workspace.running.runs import Loaded, RunState, perform
from segviewer.workspace.running.workers import Workers

_QUICK_RUN_SECONDS = 0.08  # A run this short shows only its result, so a slider does not flicker.


class Runner:
    """`show` is given each frame that should replace the one on the screen."""

    def __init__(self, workers: Workers, show: Callable[[Frame], None]) -> None:
        self.changed = Event()  # The steps, the position among them, or the result.
        self.source_changed = Event()
        self.run = RunState()
        self.source: Source | None = None
        self.frame_count = 1
        self.stages = Cache()
        self.worker, self._framer = workers.add("cancel"), workers.add("replace")
        self._show = show
        self._backdrop: Backdrop | None = None
        self._colors_from: Frame | None = None
        self._framed: Step | None = None
        self._has_new_steps = False

    def begin_afresh(self, source: Source) -> None:
        """Forget the stages and the segments' colours of an earlier document."""
        self.source, self.stages, self._colors_from = source, Cache(), None

    def start(self, document: Document, files: Cache) -> None:
        self._framer.cancel()
        self.run, self._framed, self._has_new_steps = RunState(), None, False
        arguments = document, files, self.stages, self._backdrop, self._colors_from
        self.worker.stream(lambda: perform(*arguments), self._receive, self._fail)

    def seek(self, index: int) -> None:
        run = self.run
        run.position = None if index >= len(run.steps) - 1 else max(0, index)
        self._request_frame()
        self.changed.emit()

    def follow(self) -> None:
        """Show the newest step of a run that is taking a while, unless its preview is better."""
        run = self.run
        is_slow = run.is_working and time.perf_counter() - run.started > _QUICK_RUN_SECONDS
        if self._has_new_steps and is_slow:
            self._has_new_steps = False
            if run.position is None and not run.is_previewed:
                self._request_frame()
            self.changed.emit()

    def _receive(self, answer: Loaded | Step | Frame) -> None:
        run = self.run
        if isinstance(answer, Loaded):
            is_new = (answer.source, answer.frame_count) != (self.source, self.frame_count)
            self.source, self.frame_count = answer.source, answer.frame_count
            self._backdrop = answer.backdrop
            if is_new:
                self.source_changed.emit()
        elif isinstance(answer, Step):
            run.steps.append(answer)
            self._has_new_steps = True
        else:
            self._colors_from, run.is_previewed = answer, answer.reduction > 1
            if not run.is_previewed:
                run.final, run.seconds = answer, time.perf_counter() - run.started
            if run.position is None:
                self._framer.cancel()
                self._show(answer)
            self.changed.emit()

    def _fail(self, message: str) -> None:
        self.run.error = message
        source, stages = self.source, self.stages
        if self._colors_from is None and source is not None:  # A new source shows, unsegmented.
            self._framer.call(lambda: bare_frame(source, stages), self._show)
        self.changed.emit()

    def _request_frame(self) -> None:
        step, final = self.run.steps[self.run.index], self.run.final
        if final is not None and step is final.step:
            self._framer.cancel()
            self._show(final)
        elif step is not self._framed:
            backdrop, earlier = self._backdrop, self._colors_from
            self._framer.call(lambda: make_frame(step, backdrop, earlier), self._show)
        self._framed = step
