"""Run my method: a Python file of the user's, which runs again whenever it is saved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from segviewer.core.resources import resource
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action
from segviewer.io.files import reading, write_bytes
from segviewer.io.own_files import read_own_method
from segviewer.settings import registry
from segviewer.settings.own import OwnMethod
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.running.workers import Workers

_SETTLING_MILLISECONDS = 120  # An editor may save in several writes.


class OwnMethodActions(QObject):
    def __init__(self, draft: Draft, workers: Workers, messages: Messages, window: QWidget) -> None:
        super().__init__(window)
        self._draft, self._messages, self._window = draft, messages, window
        self._loader = workers.add("cancel")
        self._path: Path | None = None
        self._text: bytes | None = None
        self._watcher = QFileSystemWatcher(self)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._run_if_changed)
        self._watcher.fileChanged.connect(lambda _: self._settling.start())
        # Many editors save by putting a new file in the old one's place.
        self._watcher.directoryChanged.connect(lambda _: self._settling.start())
        new = partial(action, window)
        self.run = new("Run m&y method…", self._ask_for_file, tip="Run a Python file of your own.")
        self.start = new(
            "Start my method from a &template…",
            partial(self.start_from, "my_method"),
            tip="Write a file to edit.",
        )

        if registry.skipped_plugins:
            draft.opened.connect(self._name_skipped_plugins)

    def _name_skipped_plugins(self) -> None:
        """Once, and after the first document has opened, since opening clears the message."""
        self._draft.opened.disconnect(self._name_skipped_plugins)
        QTimer.singleShot(
            0, self, lambda: self._messages.complain("\n".join(registry.skipped_plugins))
        )

    def use(self, path: Path) -> None:
        self.stop()
        self._path = path
        self._watcher.addPath(str(path.parent))
        self._run_if_changed()

    def stop(self) -> None:
        self._path = self._text = None
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)

    def _ask_for_file(self) -> None:
        if path := questions.ask_open(self._window, "Run my method", {"Python": [".py"]}):
            self.use(path)

    def start_from(self, template: str) -> None:
        """Copy one of the program's templates to a file that the user names, and run that."""
        if path := questions.ask_save(self._window, "Start my method", template, [".py"]):
            with self._messages.complaining():
                write_bytes(resource(f"{template}.py").read_bytes(), path)
                self.use(path)

    def _run_if_changed(self) -> None:
        if (path := self._path) is None:
            return
        with self._messages.complaining():
            with reading(path) as file:
                text = file.read_bytes()
            self._watcher.addPath(str(path))
            if text != self._text:
                self._text, earlier, arguments = text, self._draft.settings.method, {}
                if isinstance(earlier, OwnMethod) and earlier.label == path.name:
                    arguments = earlier.changed_arguments
                self._loader.call(
                    partial(read_own_method, path, arguments), partial(self._adopt, path)
                )

    def _adopt(self, path: Path, method: OwnMethod) -> None:
        self._draft.use_method(method)
        self._messages.say(f"Edit {path} in any editor. It runs again each time you save.")
