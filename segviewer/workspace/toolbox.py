"""The tool in hand, and what it may change."""

from collections.abc import Callable, Hashable
from typing import Any

from segviewer.core.arrays import Bools
from segviewer.document.inputs import Inputs, Place
from segviewer.settings.whole import Settings
from segviewer.views.selection import Combine
from segviewer.views.sight import Focus
from segviewer.views.snapshots import Snapshot
from segviewer.views.tools import Gesture, Tool
from segviewer.workspace.correcting import CORRECTION_TOOLS
from segviewer.workspace.draft import Draft
from segviewer.workspace.events import Event
from segviewer.workspace.messages import Messages
from segviewer.workspace.teacher import Teacher
from segviewer.workspace.tools import DOT_TOOLS, IMAGE_TOOLS, SELECTION_TOOLS
from segviewer.workspace.viewer import Viewer


class Toolbox:
    """The tools on offer and the one in hand. It is also the `Editor` that a tool acts on."""

    def __init__(self, draft: Draft, viewer: Viewer, teacher: Teacher, messages: Messages) -> None:
        self._teacher = teacher
        self._draft, self._viewer, self._messages = draft, viewer, messages
        self.chosen = "select"
        self.brush_radius = 5.0
        self.changed = Event()  # The tools on offer, the one in hand, or the brush.
        draft.changed.connect(self.changed.emit)
        teacher.brush_wanted.connect(lambda: self.choose("example"))

    @property
    def offered(self) -> tuple[Tool, ...]:
        explainer = self.settings.method.explainer()
        own = (
            IMAGE_TOOLS + CORRECTION_TOOLS + explainer.image_tools
            if self.inputs.image
            else DOT_TOOLS
        )
        return SELECTION_TOOLS + own + explainer.tools

    @property
    def active(self) -> Tool:
        """The chosen tool, or Select where the present method or source lacks it."""
        tools = self.offered
        return next((tool for tool in tools if tool.name == self.chosen), tools[0])

    def choose(self, name: str) -> None:
        self.chosen = name
        self.changed.emit()

    def put_down(self) -> None:
        """Go back to Select or, from there, clear the selection."""
        if self.active is SELECTION_TOOLS[0]:
            self.clear_selection()
        else:
            self.choose(SELECTION_TOOLS[0].name)

    def scale_brush(self, factor: float) -> None:
        self.brush_radius = min(60, max(1, self.brush_radius * factor))
        self._messages.say(f"The brush is {2 * self.brush_radius:.0f} screen pixels wide.")
        self.changed.emit()

    def act(self, gesture: Gesture) -> None:
        with self._messages.complaining():
            self.active.act(self, gesture)

    @property
    def inputs(self) -> Inputs:
        return self._draft.inputs

    @property
    def settings(self) -> Settings:
        return self._draft.settings

    @property
    def focus(self) -> Focus:
        return self._viewer.focus

    def edit(self, gesture: Hashable = None, **parts: Any) -> None:
        self._draft.edit(gesture, **parts)

    def edit_inputs(self, gesture: Hashable = None, **changes: Any) -> None:
        self._draft.edit_inputs(gesture, **changes)

    def paint_example(self, places: tuple[Place, ...], radius: float, erases: bool) -> None:
        self._teacher.paint(places, radius, erases)

    def set_focus(self, **changes: Any) -> None:
        self._viewer.set_focus(**changes)

    def select(
        self, snapshot: Snapshot, find: Callable[[], Bools], how: Combine = "replace"
    ) -> None:
        self._viewer.select(snapshot, find, how)

    def clear_selection(self) -> None:
        self._viewer.clear_selection()
