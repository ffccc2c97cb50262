"""What is shown and what is selected."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from segviewer.core.arrays import Bools
from segviewer.document.view import View
from segviewer.views.selection import Combine, Selection, combined
from segviewer.views.sight import Focus, Sight
from segviewer.views.snapshots import Snapshot
from segviewer.workspace.draft import Draft
from segviewer.workspace.events import Event
from segviewer.workspace.running.workers import Workers


class Viewer:
    """The state that the linked views share. They draw its `sight` on `workers`."""

    def __init__(self, draft: Draft, workers: Workers) -> None:
        self._draft, self.workers = draft, workers
        self._selector = workers.add("queue")
        self.snapshot: Snapshot | None = None
        self.selection: Selection | None = None
        self.focus = Focus()
        self.hover: int | None = None
        self._sight: Sight | None = None
        self._focus_owner: Hashable = None

        self.changed = Event()  # The snapshot, view, selection or focus.
        self.moved = draft.runner.moved  # Only the phase of a motion.
        self.hover_changed = Event()
        draft.opened.connect(self._forget)
        draft.restarted.connect(self._leave_split)
        draft.changed.connect(self.changed.emit)

    @property
    def view(self) -> View:
        return self._draft.document.view

    @property
    def sight(self) -> Sight | None:
        """The same object until something changes that a view would have to draw anew."""
        if self.snapshot is None:
            return None
        view = self.view.fitted()
        runner = self._draft.runner
        if self.snapshot.reduction > 1:
            sight = Sight(self.snapshot, view)
        else:
            sight = Sight(
                self.snapshot, view, self.selection, self.focus, runner.before, runner.phase
            )
        if sight != self._sight:
            self._sight = sight
        return self._sight

    def set_view(self, **changes: Any) -> None:
        self._draft.keep_view(self.view.replace(**changes))
        self.changed.emit()

    def set_focus(self, **changes: Any) -> None:
        self.focus = replace(self.focus, **changes)
        self.changed.emit()

    def set_hover(self, token: int | None) -> None:
        if token != self.hover:
            self.hover = token
            self.hover_changed.emit()

    def select(
        self, snapshot: Snapshot, find: Callable[[], Bools], how: Combine = "replace"
    ) -> None:
        """Select the tokens of a snapshot that `find`, run in the background, marks."""
        if snapshot.reduction > 1:
            return
        opening = self._draft.openings

        def receive(chosen: Bools) -> None:
            if opening == self._draft.openings:
                self.selection = combined(self.selection, snapshot.tokens, chosen, how)
                self.changed.emit()

        self._selector.call(find, receive)

    def clear_selection(self) -> None:
        self.selection, self.focus = None, Focus()
        self.changed.emit()

    def seek(self, index: int) -> None:
        if self._draft.run.steps:
            self._leave_split()
            self._draft.runner.seek(index)

    def show(self, snapshot: Snapshot) -> None:
        earlier, self.snapshot = self.snapshot, snapshot
        if earlier is None or earlier.tokens is not snapshot.tokens:
            self.hover = None
        if snapshot.reduction == 1:
            owner = snapshot.space.scene.key
            if owner != self._focus_owner:
                self.focus = Focus(place=self.focus.place)
            if len(self.focus.place or ()) != len(snapshot.space.axes):
                self.focus = replace(self.focus, place=None)
            self._focus_owner = owner
        self.changed.emit()

    def _forget(self) -> None:
        self.selection, self.focus, self.snapshot = None, Focus(), None

    def _leave_split(self) -> None:
        self.focus = replace(self.focus, threshold=None)
