"""The Help menu: the manual, the keys, and what this program is."""

from collections.abc import Iterator
from importlib.metadata import metadata

from PySide6.QtCore import QObject, Qt, qVersion
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QMainWindow, QMenu

from segviewer.gui.dialogs.manual import Manual
from segviewer.gui.panes.pointer import POINTER_KEYS
from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, column, letters, menu
from segviewer.gui.widgets.tables import Table
from segviewer.workspace.tools import every_tool


class HelpActions(QObject):
    """The Help menu, led by `guides`. `tool_keys` are the tool strip's other actions."""

    def __init__(self, window: QMainWindow, tool_keys: list[QAction], *guides: QAction) -> None:
        super().__init__(window)
        self._window, self._tool_keys = window, tool_keys
        self.sheet: KeySheet | None = None
        self.keys = action(window, "&Keys", self._show_keys, QKeySequence.StandardKey.HelpContents)
        self.manual = action(window, "&Manual", self._show_manual)
        self.about = action(window, "&About segviewer", self._show_about)
        self.about.setMenuRole(QAction.MenuRole.AboutRole)
        self.menu = menu("&Help", window, *guides, self.manual, self.keys, None, self.about)

    def _show_manual(self) -> None:
        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show()
        manual.activateWindow()

    def _show_keys(self) -> None:
        if self.sheet is None:
            # The Tools menu lists only the present method's tools.
            menus = [one for one in self._window.menuBar().actions() if one.iconText() != "Tools"]
            rows = [
                *(("Tools", tool.label, tool.key) for tool in every_tool()),
                *_with_keys("Tools", self._tool_keys),
                *(("In a picture", *entry) for entry in POINTER_KEYS.items()),
                *_with_keys("", menus),
            ]
            self.sheet = KeySheet(self._window, rows)
        self.sheet.show()
        self.sheet.activateWindow()

    def _show_about(self) -> None:
        about = metadata("segviewer")
        questions.tell(
            self._window,
            f"segviewer {about['Version']}\n\n{about['Summary']}\n\n"
            f"Under the {about['License-Expression']} licence. It uses Qt {qVersion()}, under "
            "the LGPL. The samples' credits are in resources/samples/CREDITS.md.",
        )


def _with_keys(where: str, actions: list[QAction]) -> Iterator[tuple[str, str, str]]:
    for one in actions:
        if isinstance(inner := one.menu(), QMenu):
            yield from _with_keys(one.iconText(), inner.actions())
        elif keys := one.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield where, one.iconText().removesuffix("…"), keys


class KeySheet(QDialog):
    def __init__(self, window: QMainWindow, rows: list[tuple[str, str, str]]) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_WindowPropagation)
        self.table = Table("Keys", "Tab reaches every control and both pictures.")
        self.table.show_rows(["Where", "To do this", "Press"], rows)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setStretchLastSection(True)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        self.setLayout(column(self.table, close, margin=8))
        self.resize(letters(self, 84), 620)
