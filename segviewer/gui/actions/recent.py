"""The menu of files that were opened lately."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action

_MOST_RECENT = 10


class RecentMenu(QMenu):
    def __init__(self, window: QWidget, open_path: Callable[[Path], None]) -> None:
        super().__init__("Open &recent", window)
        self._open_path = open_path
        self.aboutToShow.connect(self.refresh)
        self.refresh()

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([str(path.absolute()), *_recent_paths()])
        questions.preferences().setValue("recent", list(paths)[:_MOST_RECENT])

    def refresh(self) -> None:
        self.clear()
        for path in _recent_paths():
            text = path.replace("&", "&&")  # A single one would mark a menu's letter.
            self.addAction(action(self, text, partial(self._open_path, Path(path))))
        if self.isEmpty():
            self.addAction("No files yet").setEnabled(False)


def _recent_paths() -> list[str]:
    stored = questions.preferences().value("recent", [], list)
    return [str(path) for path in stored] if isinstance(stored, list) else []
