"""The controls that a step offers."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton, QWidget

from segviewer.gui.panel.classes import ClassList
from segviewer.gui.panel.sections import Section, is_main
from segviewer.gui.widgets.basic import action_button, column
from segviewer.gui.widgets.fields import Choice
from segviewer.settings.declaration import declared
from segviewer.settings.parts import PARTS
from segviewer.settings.registry import methods
from segviewer.workspace.draft import Draft
from segviewer.workspace.viewer import Viewer
from segviewer.workspace.workspace import Workspace


def main_controls(draft: Draft) -> tuple[str, ...]:
    """Return the present method's parameters, but for the advanced ones."""
    parameters = declared(type(draft.settings.method))
    return tuple(name for name, one in parameters.items() if is_main(one, draft))


class _OfferedRows(Section):
    """A section of the panel with no headings, and only the rows that are named."""

    resets = False  # A lesson's own Reset goes back to the step, and not to the defaults.

    def __init__(self, draft: Draft, viewer: Viewer, part: str) -> None:
        super().__init__(draft, viewer, part, part, is_open=True)
        self.names: Collection[str] = ()
        self.advanced.heading.setChecked(True)
        for heading in self.findChildren(QToolButton):
            heading.hide()

    def shows(self, name: str, value: object, is_idle: bool) -> bool:
        """What a step offers is greyed while it is idle, as its words may point to it."""
        return name in self.names and super().shows(name, value, is_idle=False)


class OfferedControls(QWidget):
    """Parameters by name, and a button for each command whose name is offered too."""

    def __init__(self, workspace: Workspace, commands: Mapping[str, Sequence[QAction]]) -> None:
        super().__init__()
        draft, viewer = workspace.draft, workspace.viewer
        self._draft, self._viewer = draft, viewer
        self._names: Collection[str] = ()
        self.method = Choice("Method", "The method that groups the tokens.")
        self.method.activated.connect(self._choose_method)
        self._commands = commands
        self.buttons = {
            one: action_button(one, with_text=True) for some in commands.values() for one in some
        }
        for one in self.buttons.values():
            one.setProperty("role", "framed")
        self.sections = [_OfferedRows(draft, viewer, part) for part in PARTS]
        self.classes, self._class_room = ClassList(draft, workspace.teacher, None), QWidget()
        self._class_room.setLayout(column(self.classes))  # The list shows and hides itself.
        self.setLayout(
            column(self.method, self._class_room, *self.sections, *self.buttons.values())
        )
        draft.run_changed.connect(self._show_result)

    def offer(self, names: Collection[str]) -> None:
        self._names = names
        self.method.setVisible("method" in names)
        self._class_room.setVisible("classes" in names)
        for name, some in self._commands.items():
            for one in some:
                self.buttons[one].setVisible(name in names)
        titles = {name: model.title for name, model in methods().items()}
        self.method.show_options(titles, self._draft.settings.method.name)
        is_image = self._draft.inputs.image is not None
        for section in self.sections:
            section.names = names if is_image or section.part == "method" else ()
            if section.names:
                section.refresh()
            section.setVisible(any(name in section.rows for name in section.names))

    def _show_result(self) -> None:
        if self._names and not self._draft.run.is_working:
            self.offer(self._names)  # What "auto" became is known now.

    def _choose_method(self) -> None:
        self._draft.choose_method(self.method.currentData())
