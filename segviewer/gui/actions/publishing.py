"""The commands that publish the open lesson as a web page."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, menu
from segviewer.io.files import check_writable, write_bytes
from segviewer.io.lessons import Lesson
from segviewer.workspace.lessons import Player


def file_stem(lesson: Lesson) -> str:
    """Return a lesson's title, as far as a file's name can hold it."""
    return "".join(one for one in lesson.title if one.isalnum() or one in " -") or "lesson"


class PublishActions(QObject):
    """A submenu of Lessons. The page is made on a worker, behind a dialog that can cancel it."""

    def __init__(self, player: Player, window: QWidget) -> None:
        super().__init__(window)
        self._player, self._window = player, window
        self._worker = player.workspace.workers.add("cancel")
        self.dialog: QProgressDialog | None = None
        self.with_answers = action(window, "&With the answers…", partial(self._publish, True))
        self.without_answers = action(
            window, "With&out the answers…", partial(self._publish, False)
        )
        self.menu = menu("P&ublish as a web page", window, self.with_answers, self.without_answers)
        player.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        for one in self.menu.menuAction(), self.with_answers, self.without_answers:
            one.setEnabled(bool(self._player.steps))

    def _publish(self, with_answers: bool) -> None:
        lesson, workspace = self._player.lesson, self._player.workspace
        assert lesson is not None
        if not (path := questions.ask_save(self._window, "Publish", file_stem(lesson), [".html"])):
            return
        self.dialog = dialog = QProgressDialog(
            "Running and recording each step…", "Cancel", 0, len(lesson.steps) + 1, self._window
        )
        dialog.setWindowTitle("Publish")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.canceled.connect(self._stop)

        def receive(news: int | bytes) -> None:
            if isinstance(news, int):
                dialog.setValue(news)
                return
            self._stop()
            workspace.storage.write(partial(write_bytes, news, path), path)

        def fail(message: str) -> None:
            self._stop()
            workspace.messages.complain(message)

        self._worker.stream(partial(_publishing, lesson, with_answers, path), receive, fail)
        dialog.show()

    def _stop(self) -> None:
        self._worker.cancel()
        if self.dialog is not None:
            self.dialog.hide()
            self.dialog.deleteLater()
            self.dialog = None


def _publishing(lesson: Lesson, with_answers: bool, path: Path) -> Iterator[int | bytes]:
    """Yield the number of steps that are done, again and again, and then the page."""
    from segviewer.publishing.pages import Page

    check_writable(path)
    page = Page(lesson, with_answers)
    yield from page.record()
    yield page.html().encode()
