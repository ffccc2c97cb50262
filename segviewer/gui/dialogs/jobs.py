"""What the dialogs that work on a folder share: fields for folders, progress, and cancelling."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QWidget,
)

from segviewer.batches.sharing import sharing_obstacle
from segviewer.core.errors import Error
from segviewer.gui.dialogs.base import ToolDialog
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import check_box, described, push_button, row
from segviewer.settings.whole import Settings
from segviewer.workspace.workspace import Workspace

_PROGRESS_MILLISECONDS = 100
_SHARING = "Fit one set of centres to all the images, so that a label means the same in each."


class FolderField(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.edit = described(QLineEdit(), name, tip)
        self.edit.setPlaceholderText(tip.removesuffix("."))
        self.browse = push_button("Choose…", tip, self._browse)
        self.browse.setAccessibleName(f"Choose: {name}")
        self.setLayout(row(self.edit, self.browse))

    def folder(self) -> Path:
        if not self.edit.text().strip():
            raise Error(f"Choose a folder for: {self.edit.accessibleName()}.")
        return Path(self.edit.text()).expanduser()

    def propose(self, folder: Path) -> None:
        if not self.edit.text():
            self.edit.setText(str(folder))

    def _browse(self) -> None:
        if folder := questions.ask_folder(self, self.edit.accessibleName()):
            self.edit.setText(str(folder))


class JobDialog(ToolDialog):
    """A dialog that runs one long job on a folder.

    `job` returns the work for the worker's thread, which hands its progress to `tell`.
    """

    def __init__(self, workspace: Workspace, window: QWidget, title: str, verb: str) -> None:
        super().__init__(workspace, window, title)
        self.images = FolderField("Images", "The folder of images.")
        self.shared = check_box("Share centres", _SHARING)
        self.shared.setChecked(True)
        self.start = push_button(verb, f"{title}, on all cores.", self._start)
        self.cancel = push_button("Cancel", "Stop the work.", self.stop)
        self.progress = described(QProgressBar(), "Progress")
        self.report = described(QPlainTextEdit(readOnly=True), "Report", "What came of it.")
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.form = QWidget()
        self._latest: deque[Any] = deque(maxlen=1)
        self._ticker = QTimer(self, interval=_PROGRESS_MILLISECONDS)
        self._ticker.timeout.connect(self._tick)
        self._set_running(False)

    @property
    def is_running(self) -> bool:
        return self._ticker.isActive()

    @property
    def shares(self) -> bool | None:
        return None if self.shared.isHidden() else self.shared.isChecked()

    def job(self, tell: Callable[[Any], None]) -> Callable[[], Any]:
        raise NotImplementedError

    def show_progress(self, state: Any) -> None:
        raise NotImplementedError

    def show_outcome(self, outcome: Any) -> None:
        raise NotImplementedError

    def run_row(self) -> QBoxLayout:
        return row(self.start, self.progress, self.cancel)

    def refresh(self) -> None:
        picture = self.workspace.draft.inputs.image
        if picture is not None and picture.origin == "file":
            self.images.propose(picture.file.parent)

    def offer_sharing(self, settings: Settings) -> None:
        self.shared.setHidden(bool(sharing_obstacle(settings)) or settings.method.is_fitted)

    def stop(self) -> None:
        super().stop()
        if self.is_running:
            self._fail("Stopped.")

    def _start(self) -> None:
        self._latest = deque(maxlen=1)  # A new one, which a cancelled job cannot reach.
        try:
            work = self.job(self._latest.append)
        except Error as error:
            self._fail(str(error))
            return
        self.report.clear()
        self.report.setPlaceholderText("Working…")
        self.progress.setRange(0, 0)
        self._set_running(True)
        self.worker.call(work, self._finish, self._fail)

    def _tick(self) -> None:
        if self._latest:
            self.show_progress(self._latest.pop())

    def _finish(self, outcome: object) -> None:
        self._tick()
        self._set_running(False)
        self.show_outcome(outcome)
        self.refresh()

    def _fail(self, message: str) -> None:
        self._set_running(False)
        self.progress.setRange(0, 1)
        self.progress.reset()
        self.report.setPlainText(message)

    def _set_running(self, is_running: bool) -> None:
        if is_running:
            self._ticker.start()
        else:
            self._ticker.stop()
        self.cancel.setEnabled(is_running)
        for part in (self.form, self.start):
            part.setEnabled(not is_running)
