"""Asks before the learned feature's network is fetched, and then shows how that goes."""

import os
from collections import deque
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import column, described, label, letters, push_button, row
from segviewer.maps.learned import download
from segviewer.workspace.draft import Draft
from segviewer.workspace.running.workers import Workers

_FOLDER_PREFERENCE = "model folder"
_QUESTION = (
    f"Learned features need a network, {download.WHAT}. Download it from the Hugging Face hub?\n\n"
    "This is needed only once. The network runs on this computer, and no image leaves it."
)


class DownloadQuestion:
    """Opens the dialog when a run first lacks the weights, and not again until one has worked."""

    def __init__(self, draft: Draft, workers: Workers, window: QWidget) -> None:
        self._draft, self._workers, self._window = draft, workers, window
        self._has_asked = False
        self.dialog: DownloadDialog | None = None
        download.window_asks.set()
        folder = str(questions.preferences().value(_FOLDER_PREFERENCE, ""))
        if folder and (Path(folder) / download.FILE_NAME).is_file():
            os.environ.setdefault(download.FOLDER_VARIABLE, folder)
        draft.run_changed.connect(self._ask_if_needed)

    def _ask_if_needed(self) -> None:
        run = self._draft.run
        is_seen = not self._window.testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        if run.result is not None:
            self._has_asked = False
        elif run.error == download.NOT_DOWNLOADED and is_seen and not self._has_asked:
            self._has_asked = True
            if self.dialog is None:
                self.dialog = DownloadDialog(self._workers, self._window)
                self.dialog.accepted.connect(self._draft.run_again)
            self.dialog.open()


class DownloadDialog(QDialog):
    """Is accepted once the weights are there. Closing it stops the download."""

    def __init__(self, workers: Workers, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Learned features")
        self.setAccessibleName("Learned features")
        self._worker = workers.add("cancel")
        self._received: deque[int] = deque([0], maxlen=1)
        self.problem = label(role="error", wrap=True)
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.progress = described(QProgressBar(), "Download")
        self.progress.setRange(0, download.FILE_BYTES)
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(lambda: self.progress.setValue(self._received[0]))
        self.folder = push_button(
            "Use a folder…", f"Name a folder that holds its {download.FILE_NAME}.", self._use_folder
        )
        self.cancel = push_button("Cancel", "Go on without learned features.", self.reject)
        self.start = push_button("Download", f"Fetch {download.WHAT}.", self._download)
        self.start.setDefault(True)
        buttons = row(self.folder, None, self.cancel, self.start)
        question = label(_QUESTION, wrap=True)
        self.setLayout(column(question, self.problem, self.progress, None, buttons, margin=16))
        self.setFixedWidth(letters(self, 70))
        self._show_state(is_working=False)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # With the window minimised, it goes on.
            self._worker.cancel()
            self._show_state(is_working=False)

    def _download(self) -> None:
        self._received = received = deque([0], maxlen=1)
        self._show_state(is_working=True)
        self._worker.call(
            lambda: download.download(received.append), lambda _: self.accept(), self._fail
        )

    def _use_folder(self) -> None:
        if folder := questions.ask_folder(self, f"The folder with {download.FILE_NAME}"):
            self._worker.call(lambda: download.file_in_folder(folder), self._remember, self._fail)

    def _remember(self, file: Path) -> None:
        questions.preferences().setValue(_FOLDER_PREFERENCE, str(file.parent))
        os.environ[download.FOLDER_VARIABLE] = str(file.parent)
        self.accept()

    def _fail(self, message: str) -> None:
        self._show_state(is_working=False, problem=message)

    def _show_state(self, is_working: bool, problem: str = "") -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.progress.setValue(0)
        self.progress.setVisible(is_working)
        for button in self.folder, self.start:
            button.setEnabled(not is_working)
        if is_working:
            self._ticker.start()
        else:
            self._ticker.stop()
        self.adjustSize()
