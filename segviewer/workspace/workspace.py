"""The one owner of the window's state. Panes call it, and listen to its events."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from segviewer.core.arrays import Bools
from segviewer.core.cache import Cache
from segviewer.core.errors import Error
from segviewer.core.sources import Source
from segviewer.document.document import Document
from segviewer.document.inputs import Inputs, Picture
from segviewer.document.view import View
from segviewer.features.obstacles import without_obstacles
from segviewer.io.inputs import file_picture, load_source
from segviewer.io.opening import at_frame
from segviewer.settings.methods import Method
from segviewer.settings.whole import Settings
from segviewer.views.frames import Frame
from segviewer.views.selection import Combine, Selection, combined
from segviewer.views.sight import Focus, Sight
from segviewer.workspace.changes import (
    carried_over,
    changed,
    consistent,
    fresh_method,
    without_axes,
)
from segviewer.workspace.events import Event
from segviewer.workspace.history import History
from segviewer.workspace.running.runner import Runner
from segviewer.workspace.running.runs import RunState
from segviewer.workspace.running.workers import Workers

_FILE_CACHE_BYTES = 800e6


class Workspace:
    """Call `poll` while `workers` is busy. Events are only ever emitted on the caller's thread."""

    def __init__(self) -> None:
        self.workers = Workers(self.complain)
        self.runner = Runner(self.workers, self._show)
        self.opener, self.writer = self.workers.add("cancel"), self.workers.add("queue")
        self._selector = self.workers.add("queue")
        self.files = Cache(_FILE_CACHE_BYTES)

        self.document_changed = Event()  # The inputs, settings, pins or tool.
        self.run_changed = self.runner.changed
        self.sight_changed = Event()  # The frame, view, selection or focus.
        self.hover_changed = Event()
        self.message_changed = Event()
        self.runner.source_changed.connect(self.document_changed.emit)

        self.document = self._saved = Document()
        self.path: Path | None = None
        self.history = History()
        self.frame: Frame | None = None
        self.selection: Selection | None = None
        self.focus = Focus()
        self.hover: int | None = None
        self.tool = "select"
        self.brush_radius = 5.0
        self.message, self.message_is_error = "", False
        self.openings = 0  # Counts the documents opened, so that views know when to start afresh.
        self._sight: Sight | None = None
        self._methods: dict[str, Method] = {}
        self._focus_owner: Hashable = None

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

    @property
    def view(self) -> View:
        return self.document.view

    @property
    def sight(self) -> Sight | None:
        """The same object until something changes that a view would have to draw anew."""
        if self.frame is None:
            return None
        view = self.view.fitted()
        is_preview = self.frame.reduction > 1
        sight = Sight(self.frame, view, *(() if is_preview else (self.selection, self.focus)))
        if sight != self._sight:
            self._sight = sight
        return self._sight

    @property
    def stem(self) -> str:
        """A name for this work, without an ending."""
        return (self.path or (self.inputs.image.file if self.inputs.image else Path("dots"))).stem

    @property
    def has_unsaved_work(self) -> bool:
        """Whether strokes, dots, a region or pins would be lost."""
        now, then = (
            (d.inputs.strokes, d.inputs.dots, d.inputs.region, d.pins)
            for d in (self.document, self._saved)
        )
        return any(part and part != saved for part, saved in zip(now, then, strict=True))

    def poll(self) -> None:
        self.workers.poll()
        self.runner.follow()

    def say(self, message: str, is_error: bool = False) -> None:
        self.message, self.message_is_error = message, is_error
        self.message_changed.emit()

    def complain(self, message: str) -> None:
        self.say(message, is_error=True)

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """Show an `Error` in place, instead of raising it."""
        try:
            yield
        except Error as error:
            self.complain(str(error))

    def open(
        self,
        load: Callable[[], Document],
        path: Path | None = None,
        *,
        keep_settings: bool = False,
        is_saved: bool = True,
        otherwise: Callable[[], Document] | None = None,
    ) -> None:
        """Load a document in the background. On failure the open one stays, or `otherwise` opens.

        With `keep_settings`, the present settings carry over as far as they suit the new source.
        """
        files = self.files

        def read() -> tuple[Document, Source, str]:
            try:
                document = load()
                return document, load_source(document.inputs, files), ""
            except Error as error:
                if otherwise is None:
                    raise
                return (document := otherwise()), load_source(document.inputs, files), str(error)

        def receive(loaded: tuple[Document, Source, str]) -> None:
            document, source, problem = loaded
            if keep_settings:
                view = self.view.fitted()
                document = replace(
                    document, settings=carried_over(self.settings, self.source, source), view=view
                )
            self.history, self.path = History(), path
            self.runner.begin_afresh(source)
            self._saved = document if is_saved else Document()
            self.selection, self.focus, self.frame = None, Focus(), None
            self._methods = self._methods if keep_settings else {}
            self.openings += 1
            self._apply(document, rerun=True)
            self.say(problem, is_error=bool(problem))

        self.opener.call(read, receive)

    def mark_saved(self, path: Path) -> None:
        self._saved, self.path = self.document, path
        self.document_changed.emit()

    def write(self, work: Callable[[], None], path: Path) -> None:
        """Write a file in the background, and say when it is there."""
        self.writer.call(work, lambda _: self.say(f"Saved {path.name}."))

    def go_to_frame(self, frame: int) -> None:
        inputs, files = self.inputs, self.files

        def receive(moved: Inputs) -> None:
            self.edit_inputs("frame", image=moved.image, next_frame=moved.next_frame)

        self.opener.call(lambda: at_frame(inputs, frame, files), receive)

    def attach(self, role: str, path: Path, **values: Any) -> None:
        """Give the image another picture, if it fits, and then change some parameters."""
        inputs, files = self.inputs, self.files

        def read() -> Picture:
            picture = file_picture(path)
            load_source(inputs.replace(**{role: picture}), files)
            return picture

        def receive(picture: Picture) -> None:
            self.edit(
                inputs=self.inputs.replace(**{role: picture}),
                settings=changed(self.settings, values),
            )

        self.opener.call(read, receive)

    def replace_dots(self, dots: Sequence[Sequence[float | None]]) -> None:
        """Take dots that were typed or pasted, and so may lie anywhere."""
        settings = self.settings
        if {len(dot) for dot in dots} != {len(dot) for dot in self.inputs.dots}:
            settings = without_axes(settings)
        self.edit(inputs=self.inputs.replace(dots=dots), settings=settings)
        self.set_view(image_area=None, plot_area=None)

    def edit(self, gesture: Hashable = None, **parts: Any) -> None:
        """Replace parts of the document, as one step of undo."""
        document = replace(self.document, **parts)
        if document != self.document:
            self.history.record(self.document, gesture)
            self._apply(document)

    def edit_inputs(self, gesture: Hashable = None, **changes: Any) -> None:
        self.edit(gesture, inputs=self.inputs.replace(**changes))

    def set_values(self, **values: Any) -> None:
        """Change parameters by their bare names. A value that is refused gets a message."""
        with self.complaining():
            self.edit(tuple(values), settings=changed(self.settings, values))
            return
        self.document_changed.emit()  # Puts the control back.

    def set_settings(self, settings: Settings) -> None:
        self.edit(settings=consistent(self.settings, settings))

    def choose_method(self, name: str) -> None:
        """Each method comes back as it was left."""
        self._methods[self.settings.method.name] = without_axes(self.settings).method
        if name != self.settings.method.name:
            method = self._methods.get(name) or fresh_method(name, self.settings, self.source)
            settings = self.settings.replace(method=method)
            self.edit(
                settings=without_obstacles(self.source, settings) if self.source else settings
            )

    def choose_tool(self, name: str) -> None:
        self.tool = name
        self.document_changed.emit()

    def undo(self) -> None:
        if self.history.past:
            self._apply(replace(self.history.undo(self.document), view=self.view))

    def redo(self) -> None:
        if self.history.future:
            self._apply(replace(self.history.redo(self.document), view=self.view))

    def set_view(self, **changes: Any) -> None:
        self.document = replace(self.document, view=self.view.replace(**changes))
        self.sight_changed.emit()

    def set_focus(self, **changes: Any) -> None:
        self.focus = replace(self.focus, **changes)
        self.sight_changed.emit()

    def set_hover(self, token: int | None) -> None:
        if token != self.hover:
            self.hover = token
            self.hover_changed.emit()

    def select(self, frame: Frame, find: Callable[[], Bools], how: Combine = "replace") -> None:
        """Select the tokens of a frame that `find`, run in the background, marks."""
        if frame.reduction > 1:
            return
        opening = self.openings

        def receive(chosen: Bools) -> None:
            if opening == self.openings:
                self.selection = combined(self.selection, frame.tokens, chosen, how)
                self.sight_changed.emit()

        self._selector.call(find, receive)

    def clear_selection(self) -> None:
        self.selection, self.focus = None, Focus()
        self.sight_changed.emit()

    def seek(self, index: int) -> None:
        if self.run.steps:
            self.focus = replace(self.focus, split=None, threshold=None)
            self.runner.seek(index)

    def _apply(self, document: Document, rerun: bool = False) -> None:
        rerun |= (document.inputs, document.settings) != (self.inputs, self.settings)
        self.document = document
        if rerun:
            self.focus = replace(self.focus, split=None, threshold=None)
            self.runner.start(document, self.files)
            self.say("")
        self.document_changed.emit()
        self.sight_changed.emit()

    def _show(self, frame: Frame) -> None:
        earlier, self.frame = self.frame, frame
        if earlier is None or earlier.tokens is not frame.tokens:
            self.hover = None
        if frame.reduction == 1:
            owner = frame.space.scene.key
            if owner != self._focus_owner:
                self.focus = Focus(place=self.focus.place)
            if len(self.focus.place or ()) != len(frame.space.axes):
                self.focus = replace(self.focus, place=None)
            self._focus_owner = owner
        self.sight_changed.emit()
