"""Commands that change the document: undoing, clearing, choosing a method and resetting."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from segviewer.gui.widgets.basic import action, menu, one_of
from segviewer.settings.own import OwnMethod
from segviewer.settings.registry import methods
from segviewer.settings.whole import Settings
from segviewer.workspace.changes import with_method
from segviewer.workspace.draft import Draft
from segviewer.workspace.teacher import Teacher
from segviewer.workspace.viewer import Viewer

_MAIN_METHODS = 4  # The built-in ones come first, and have buttons of their own.
_OWN = OwnMethod().name
_CLEARED = {
    "strokes": "stro&kes",
    "region": "re&gion",
    "corrections": "&corrections",
    "dots": "&dots",
}


class EditActions(QObject):
    def __init__(
        self,
        draft: Draft,
        viewer: Viewer,
        teacher: Teacher,
        window: QWidget,
        own: Sequence[QAction],
    ) -> None:
        super().__init__(window)
        self._draft, self._viewer = draft, viewer
        new, keys = partial(action, window), QKeySequence.StandardKey
        self.undo = new("&Undo", draft.undo, keys.Undo, "undo")
        self.redo = new("&Redo", draft.redo, keys.Redo, "redo")
        self.deselect = new("Clear the &selection", viewer.clear_selection, "Ctrl+Shift+A")
        self.clears = {
            name: new(f"Clear the {text}", partial(draft.edit_inputs, **{name: ()}))
            for name, text in _CLEARED.items()
        }
        self.make_class = new(
            "&Make a class",
            teacher.make_class,
            "Ctrl+N",
            tip="Teach a class from the selection, or from strokes of a brush",
        )
        self.clear_classes = new("Clear the c&lasses", teacher.clear)
        self.methods = {
            name: new(
                model.title,
                partial(draft.choose_method, name),
                f"Ctrl+{number}" if number <= 9 else (),
                tip=model.summary(),
            )
            for number, (name, model) in enumerate(methods().items(), start=1)
        }
        self.methods[_OWN] = new("My method", partial(draft.choose_method, _OWN))
        self.methods[_OWN].setVisible(False)
        one_of(window, self.methods.values())
        every = list(self.methods.values())
        self.main_methods = every[:_MAIN_METHODS]
        self.other_methods = menu("More methods", window, *every[_MAIN_METHODS:], None, *own)
        self.reset = new("&Reset all settings", self._reset, "Ctrl+Shift+R")
        draft.changed.connect(self._refresh)

    def _defaults(self) -> Settings:
        return with_method(Settings(), type(self._draft.settings.method)())

    def _reset(self) -> None:
        self._draft.edit(settings=self._defaults())

    def _refresh(self) -> None:
        self.methods[_OWN].setVisible(self._draft.has_method(_OWN))
        self.methods[self._draft.settings.method.name].setChecked(True)
        self.make_class.setEnabled(self._draft.inputs.image is not None)
        self.clear_classes.setVisible(bool(self._draft.document.teaching))
        self.undo.setEnabled(bool(self._draft.history.past))
        self.redo.setEnabled(bool(self._draft.history.future))
        self.reset.setEnabled(self._draft.settings != self._defaults())
        for name, one in self.clears.items():
            one.setEnabled(bool(getattr(self._draft.inputs, name)))
