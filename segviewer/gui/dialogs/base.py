"""What the tuning dialogs share."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from segviewer.gui.widgets.basic import letters
from segviewer.gui.widgets.fields import NumberBox
from segviewer.workspace.workspace import Workspace


class ToolDialog(QDialog):
    """Stays open beside the window and follows its document. Closing it stops its work."""

    image_chosen = Signal(Path)  # To be opened in the window.

    def __init__(self, workspace: Workspace, window: QWidget, title: str) -> None:
        super().__init__(window)
        self.workspace, self.worker = workspace, workspace.workers.add("cancel")
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_WindowPropagation)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        workspace.draft.changed.connect(self.refresh_if_seen)
        workspace.draft.run_changed.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        self.worker.cancel()

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # A minimised dialog works on.
            self.stop()


def count_box(name: str, tip: str, limits: tuple[int, int], value: int) -> NumberBox:
    made = NumberBox(name, tip, limits, whole=True)
    made.setValue(value)
    made.setFixedWidth(letters(made, 7))
    return made
