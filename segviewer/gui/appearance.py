"""The window's theme, size and dividers, which may last between launches."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSize, Qt
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from segviewer.gui.widgets import questions
from segviewer.gui.widgets.basic import action, one_of
from segviewer.gui.widgets.theme import THEMES, theme_named

_USUAL_SIZE = QSize(1366, 768)
_TITLE_BAR_PIXELS = 60
_THEME_TEXTS = {"system": "&System theme", "light": "Li&ght theme", "dark": "&Dark theme"}


class Appearance(QObject):
    """The commands for the theme and the layout. `splitters` gives each one's usual sizes."""

    def __init__(
        self, window: QWidget, splitters: Mapping[QSplitter, list[int]], remembers: bool
    ) -> None:
        super().__init__(window)
        self._window, self._splitters, self._remembers = window, splitters, remembers
        self.themes = {
            name: action(window, text, partial(self.set_theme, name))
            for name, text in _THEME_TEXTS.items()
        }
        one_of(window, self.themes.values())
        self.reset = action(window, "&Reset the layout", self._reset_layout)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._reset_layout()
        window.resize(_USUAL_SIZE)
        self.set_theme(self._restore() if remembers else "system")

    def set_theme(self, name: str) -> None:
        theme = theme_named(name)
        self._theme_name = name
        if name in THEMES or QApplication.applicationName() == "segviewer":
            QApplication.setPalette(theme.palette())  # Another program keeps its own colours.
        self._window.setStyleSheet(theme.style_sheet())
        self.themes[name].setChecked(True)

    def remember(self) -> None:
        if self._remembers:
            stored = questions.preferences()
            stored.setValue("geometry", self._window.saveGeometry())
            stored.setValue("theme", self._theme_name)
            for splitter in self._splitters:
                stored.setValue(splitter.objectName(), splitter.saveState())
            stored.sync()

    def _restore(self) -> str:
        """Return the name of the theme that was last used."""
        window, stored = self._window, questions.preferences()
        room = window.screen().availableSize().height() - _TITLE_BAR_PIXELS
        if room < _USUAL_SIZE.height() and QApplication.platformName() != "offscreen":
            window.setWindowState(Qt.WindowState.WindowMaximized)
        for splitter in self._splitters:
            if isinstance(state := stored.value(splitter.objectName()), QByteArray):
                splitter.restoreState(state)
                splitter.setChildrenCollapsible(False)  # That is a part of the state too.
        if isinstance(geometry := stored.value("geometry"), QByteArray):
            window.restoreGeometry(geometry)
        return str(theme) if (theme := stored.value("theme")) in self.themes else "system"

    def _reset_layout(self) -> None:
        for splitter, sizes in self._splitters.items():
            splitter.setSizes(sizes)

    def _follow_system(self) -> None:
        self.set_theme(self._theme_name)
