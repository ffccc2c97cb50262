"""Commands that change the document: undoing, clearing, choosing a method and resetting."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from segviewer.gui.widgets.basic import action, one_of
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings
from segviewer.workspace.workspace import Workspace

_CLEARED = {"strokes": "stro&kes", "region": "re&gion", "dots": "&dots"}


class EditActions(QObject):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace = workspace
        new, keys = partial(action, window), QKeySequence.StandardKey
        self.undo = new("&Undo", workspace.undo, keys.Undo, "undo")
        self.redo = new("&Redo", workspace.redo, keys.Redo, "redo")
        self.deselect = new("Clear the &selection", workspace.clear_selection, "Ctrl+Shift+A")
        self.clears = {
            name: new(f"Clear the {text}", partial(workspace.edit_inputs, **{name: ()}))
            for name, text in _CLEARED.items()
        }
        self.methods = {
            name: new(
                model.title,
                partial(workspace.choose_method, name),
                f"Ctrl+{number}",
                tip=model.__doc__ or "",
            )
            for number, (name, model) in enumerate(methods().items(), start=1)
        }
        one_of(window, self.methods.values())
        self.reset = new("&Reset all settings", self._reset, "Ctrl+Shift+R")
        workspace.document_changed.connect(self._refresh)

    def _defaults(self) -> Settings:
        return Settings(method=type(self._workspace.settings.method)())

    def _reset(self) -> None:
        self._workspace.edit(settings=self._defaults())

    def _refresh(self) -> None:
        workspace = self._workspace
        self.methods[workspace.settings.method.name].setChecked(True)
        self.undo.setEnabled(bool(workspace.history.past))
        self.redo.setEnabled(bool(workspace.history.future))
        self.reset.setEnabled(workspace.settings != self._defaults())
        for name, one in self.clears.items():
            one.setEnabled(bool(getattr(workspace.inputs, name)))
