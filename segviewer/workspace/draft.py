"""The open document, its edits and their history."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from segviewer.core.cache import Cache
from segviewer.core.sources import Source
from segviewer.document.document import Document
from segviewer.document.dots import Dots
from segviewer.document.inputs import Inputs
from segviewer.document.view import View
from segviewer.features.obstacles import without_obstacles
from segviewer.settings.methods import Method
from segviewer.settings.whole import Settings
from segviewer.workspace.changes import (
    carried_over,
    changed,
    consistent,
    fresh_method,
    with_method,
    without_axes,
)
from segviewer.workspace.events import Event
from segviewer.workspace.history import History
from segviewer.workspace.messages import Messages
from segviewer.workspace.running.runner import Runner
from segviewer.workspace.running.runs import RunState

_FILE_CACHE_BYTES = 800e6


class Draft:
    """The open document. An edit can be undone, and starts a new run if it bears on the result."""

    def __init__(self, runner: Runner, messages: Messages) -> None:
        self.runner, self._messages = runner, messages
        self.files = Cache(_FILE_CACHE_BYTES)
        self.document = Document()
        self.history = History()
        self.openings = 0  # Counts the documents opened, so that views know when to start afresh.
        self._methods: dict[str, Method] = {}

        self.opened = Event()  # Another document is taking this one's place.
        self.restarted = Event()  # A new run has begun.
        self.changed = Event()  # The inputs, settings or pins.
        self.run_changed = runner.changed
        runner.source_changed.connect(self.changed.emit)
        runner.retrained.connect(self._keep_model)

    @property
    def run(self) -> RunState:
        return self.runner.run

    @property
    def source(self) -> Source | None:
        return self.runner.source

    @property
    def settings(self) -> Settings:
        return self.document.settings

    @property
    def inputs(self) -> Inputs:
        return self.document.inputs

    def begin(self, document: Document, source: Source, keep_settings: bool) -> None:
        """Start on another document, whose source is already loaded."""
        if keep_settings:
            settings = carried_over(self.settings, self.source, source)
            document = replace(document, settings=settings, view=self.document.view.fitted())
            document = replace(document, teaching=self.document.teaching)
        if not keep_settings or type(source) is not type(self.source):
            self._methods = {}  # Lengths that were set for dots mean nothing to an image.
        self.history = History()
        self.runner.begin_afresh(source)
        self.openings += 1
        self.document = document
        self.opened.emit()
        self._apply(document, rerun=True)

    def edit(self, gesture: Hashable = None, **parts: Any) -> None:
        """Replace parts of the document, as one step of undo."""
        document = replace(self.document, **parts)
        if document != self.document:
            self.history.record(self.document, gesture)
            self._apply(document, is_gesture=gesture is not None)

    def edit_inputs(self, gesture: Hashable = None, **changes: Any) -> None:
        self.edit(gesture, inputs=self.inputs.replace(**changes))

    def set_values(self, **values: Any) -> None:
        """Change parameters by their bare names. A value that is refused gets a message."""
        with self._messages.complaining():
            settings = changed(self.settings, values)
            self.runner.workers.put_pictures_first()
            self.edit(tuple(values), settings=settings)
            return
        self.changed.emit()  # Puts the control back.

    def set_settings(self, settings: Settings) -> None:
        self.edit(settings=consistent(self.settings, settings))

    def choose_method(self, name: str) -> None:
        """Each method comes back as it was left."""
        if name != self.settings.method.name:
            self.use_method(
                self._methods.get(name) or fresh_method(name, self.settings, self.source)
            )

    def has_method(self, name: str) -> bool:
        """Whether a method has been in use since the document was opened."""
        return name == self.settings.method.name or name in self._methods

    def use_method(self, method: Method, **parts: Any) -> None:
        self._methods[self.settings.method.name] = self.settings.method.without_places()
        settings = with_method(self.settings, method)
        settings = without_obstacles(self.source, settings) if self.source else settings
        self.edit(settings=settings, **parts)

    def replace_dots(self, dots: Dots | Sequence[Sequence[float | None]]) -> None:
        """Take dots that were typed or pasted, and so may lie anywhere."""
        settings = self.settings
        dots = dots if isinstance(dots, Dots) else self.inputs.dots.edited(dots)
        if not dots or dots.points.names != self.inputs.dots.points.names:
            settings = without_axes(settings)
        self.edit(inputs=self.inputs.replace(dots=dots), settings=settings)
        self.keep_view(self.document.view.fitted())
        self.changed.emit()

    def run_again(self) -> None:
        """Repeat a run that failed for want of something outside the document."""
        self._apply(self.document, rerun=True)

    def undo(self) -> None:
        if self.history.past:
            self._apply(replace(self.history.undo(self.document), view=self.document.view))

    def redo(self) -> None:
        if self.history.future:
            self._apply(replace(self.history.redo(self.document), view=self.document.view))

    def keep_view(self, view: View) -> None:
        """Store the view options, which are saved with the document but are never undone."""
        self.document = replace(self.document, view=view)

    def _keep_model(self) -> None:
        """Store the model for exports and batches. It follows from the examples: no undo."""
        self.document = replace(self.document, settings=self.runner.settings)
        self.changed.emit()

    def _apply(self, document: Document, rerun: bool = False, is_gesture: bool = False) -> None:
        rerun |= (document.inputs, document.settings) != (self.inputs, self.settings)
        rerun |= document.teaching != self.document.teaching
        self.document = document
        if rerun:
            self.runner.start(document, self.files, is_gesture)
            self.restarted.emit()
            self._messages.say("")
        self.changed.emit()
