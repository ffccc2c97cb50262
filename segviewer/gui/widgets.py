"""Labels, buttons, actions and layouts. Text that may be a user's is never taken for markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from segviewer.gui.theme import icon

W = TypeVar("W", bound=QWidget)


def plain_tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def described(widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip or name))
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


def action(
    parent: QWidget,
    text: str,
    slot: Callable[[], object],
    keys: QKeySequence.StandardKey | str = "",
    icon_name: str = "",
    tip: str = "",
) -> QAction:
    made = QAction(text, parent)
    if isinstance(keys, str):
        made.setShortcut(QKeySequence(keys))
    else:
        made.setShortcuts(keys)
    if icon_name:
        made.setIcon(icon(icon_name))
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(plain_tip((tip or made.iconText()) + (f" ({shortcut})" if shortcut else "")))
    made.triggered.connect(lambda: slot())
    return made


def button(
    text: str, tip: str, slot: Callable[[], object] | None = None, icon_name: str = ""
) -> QToolButton:
    made = described(QToolButton(), text, tip)
    made.setText(text)
    if icon_name:
        made.setIcon(icon(icon_name))
    if slot:
        made.clicked.connect(lambda: slot())
    return made


def push_button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    made = described(QPushButton(text, autoDefault=False), text.replace("&", ""), tip)
    made.clicked.connect(lambda: slot())
    return made


def action_button(source: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(source)
    made.setAccessibleName(source.iconText())
    made.setIconSize(QSize(20, 20))
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def row(*parts: QWidget | QBoxLayout | None, margin: int = 0) -> QBoxLayout:
    """Lay parts side by side. None is a stretch."""
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | QBoxLayout | None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


def _filled(
    layout: QBoxLayout, parts: tuple[QWidget | QBoxLayout | None, ...], margin: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


class Line(QLabel):
    """One line of text that shortens to fit. The tooltip has all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
