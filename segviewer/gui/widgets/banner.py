"""The strip in which an error shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QFrame

from segviewer.gui.widgets.basic import Caption, button, row

_MOST_LINES = 4


class Banner(QFrame):
    """An error of any length, in a few lines at most. A button copies the whole of it."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._whole = ""
        self.words = Caption("error")
        self.copy = button("Copy", "Copy the whole message.", self._copy, "content-copy")
        layout = row(self.words, self.copy)
        layout.setContentsMargins(10, 3, 3, 3)
        self.setLayout(layout)
        self.hide()

    def show_text(self, text: str) -> None:
        if text != self._whole:
            self._whole = text
            self.words.show_text(text and f"⚠ {text}")
            self.setVisible(bool(text))
            self._fit_lines()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit_lines()

    def _fit_lines(self) -> None:
        metrics = self.words.fontMetrics()
        needed = metrics.boundingRect(
            self.words.rect(), Qt.TextFlag.TextWordWrap, self.words.text()
        )
        self.words.set_lines(min(_MOST_LINES, round(needed.height() / metrics.lineSpacing())))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._whole)
