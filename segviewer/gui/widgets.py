"""Small widgets. Text that may be a user's is never taken for markup."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QValidator,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from segviewer.core.errors import Error
from segviewer.gui.theme import icon

W = TypeVar("W", bound=QWidget)


def parse_number(text: str) -> float:
    """Read a typed number, with either decimal mark. Nothing typed is NaN."""
    try:
        return float(text.replace(",", ".").replace("−", "-").strip() or "nan")
    except ValueError:
        raise Error(f"{text!r} is not a number.") from None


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


class Choice(QComboBox):
    """A list of named options. `activated` fires only for the user's own choices."""

    def __init__(self, name: str, tip: str = "", letters: int = 0) -> None:
        super().__init__()
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        if letters:
            self.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            self.setMinimumContentsLength(letters)
        self._options: dict[str, str] = {}
        self._refused: Mapping[str, str] = {}

    def show_options(
        self, options: Mapping[str, str], current: str, refused: Mapping[str, str] | None = None
    ) -> None:
        """`refused` greys options out, each with its reason."""
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            for name, text in options.items():
                self.addItem(text, name)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
            self._refused = {}
        changed, self._refused = (refused or {}) != self._refused, refused or {}
        for index, name in enumerate(options if changed else ()):
            reason = self._refused.get(name, "")
            self.model().item(index).setEnabled(not reason)  # type: ignore[attr-defined]
            self.setItemData(index, plain_tip(reason), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(0, self.findData(current)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the panel, and changes no setting on its way.


class Slider(QSlider):
    """A slider that jumps to where it is clicked."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_value(self, value: int) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        limits, span = (self.minimum(), self.maximum()), self.width() - handle
        along = round(event.position().x() - handle / 2)
        if abs(QStyle.sliderPositionFromValue(*limits, self.value(), span) - along) > handle / 2:
            self.setValue(QStyle.sliderValueFromPosition(*limits, along, span))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberBox(QDoubleSpinBox):
    """Shows only the digits that matter, with the locale's decimal mark. It reads either mark."""

    def __init__(self, name: str, tip: str, limits: tuple[float, float], whole: bool) -> None:
        super().__init__()
        described(self, name, tip)
        self.setDecimals(0 if whole else 30)
        self.setRange(*limits)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if not whole:
            self.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)

    def show_value(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return f"{value:.10g}".replace(".", self.locale().decimalPoint())

    def valueFromText(self, text: str) -> float:
        return parse_number(text.removesuffix(self.suffix()))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            fits = self.minimum() <= self.valueFromText(text) <= self.maximum()
        except Error:
            fits = False
        state = QValidator.State.Acceptable if fits else QValidator.State.Intermediate
        return state, text, position

    def fixup(self, text: str) -> str:
        return text

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
