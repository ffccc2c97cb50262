"""Labels, buttons, actions and layouts. Text that may be a user's is never taken for markup."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from segviewer.gui.widgets.theme import icon

W = TypeVar("W", bound=QWidget)
Keys = QKeySequence.StandardKey | str
BUTTON_ICON = 20
_MOST_CAPTION_LETTERS = 1000
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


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
    keys: Keys | tuple[Keys, ...] = (),
    icon_name: str = "",
    tip: str = "",
) -> QAction:
    made = QAction(text, parent)
    choices = keys if isinstance(keys, tuple) else (keys,)
    bound = [
        sequence
        for one in choices
        for sequence in (
            [QKeySequence(one)] if isinstance(one, str) else QKeySequence.keyBindings(one)
        )
    ]
    made.setShortcuts(list(dict.fromkeys(one for one in bound if not one.isEmpty())))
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


def small_button(text: str, tip: str, slot: Callable[[], object], icon_name: str) -> QToolButton:
    made = button(text, tip, slot, icon_name)
    made.setProperty("role", "small")
    made.setIconSize(QSize(14, 14))
    return made


def push_button(text: str, tip: str, slot: Callable[[], object]) -> QPushButton:
    made = described(QPushButton(text, autoDefault=False), text.replace("&", ""), tip)
    made.clicked.connect(lambda: slot())
    return made


def action_button(source: QAction, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(source)
    made.setAccessibleName(source.iconText())
    made.setIconSize(QSize(BUTTON_ICON, BUTTON_ICON))
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def menu_button(entries: QMenu, icon_name: str, tip: str) -> QToolButton:
    """A button that bears a menu's title, and drops it down."""
    made = button(entries.title().replace("&", ""), tip, icon_name=icon_name)
    made.setMenu(entries)
    made.setIconSize(QSize(BUTTON_ICON, BUTTON_ICON))
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def rule() -> QFrame:
    """A thin line between groups of controls."""
    made = QFrame()
    made.setProperty("role", "rule")
    made.setFixedHeight(1)
    return made


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    """Lay parts side by side. None is a stretch."""
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


def _filled(
    layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int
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


def menu(title: str, parent: QWidget, *entries: QAction | QMenu | None) -> QMenu:
    """None is a separator."""
    made = QMenu(title, parent)
    for entry in entries:
        if entry is None:
            made.addSeparator()
        else:
            made.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
    return made


def one_of(parent: QWidget, actions: Iterable[QAction]) -> None:
    group = QActionGroup(parent)
    for one in actions:
        one.setCheckable(True)
        group.addAction(one)


def check_box(text: str, tip: str) -> QCheckBox:
    made = described(QCheckBox(text), text, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that Space still plays after a click.
    return made


def letters(widget: QWidget, count: int) -> int:
    """A width that follows the font."""
    return count * widget.fontMetrics().horizontalAdvance("0")


class Note(QLabel):
    """A label that lies over a pane, and says why it is empty."""

    def __init__(self, pane: QWidget) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", "faint")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        pane.setLayout(column(self, margin=4))
        self.hide()

    def show_text(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Caption(QLabel):
    """Text that keeps the room of `lines` lines, so that nothing moves when it changes.

    What does not fit is cut short, and the tooltip has all of it.
    """

    def __init__(self, role: str = "", lines: int = 1) -> None:
        super().__init__()
        self._lines = lines
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def set_lines(self, lines: int) -> None:
        self._lines = lines
        self.updateGeometry()

    def show_text(self, text: str) -> None:
        if len(text) > _MOST_CAPTION_LETTERS:  # More could not be read, even in the tooltip.
            text = text[:_MOST_CAPTION_LETTERS] + "…"
        if text != self.text():
            self.setText(text)
            self.setToolTip(plain_tip(text))

    def shown_text(self) -> str:
        metrics, text, room = self.fontMetrics(), self.text(), self._lines * self.width()
        while room > 0 and not self.rect().contains(
            metrics.boundingRect(self.rect(), _WRAPPED, text).adjusted(1, 1, -1, -1)
        ):
            text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, room)
            room -= letters(self, 2)
        return text

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self._lines * self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), _WRAPPED | self.alignment(), self.shown_text())
