"""Controls that hold a value: lists, sliders and number boxes."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import (
    QMouseEvent,
    QValidator,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDoubleSpinBox,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
)

from segviewer.core.errors import Error
from segviewer.gui.widgets.basic import described, plain_tip

# Decimal marks and the minus sign, and the direction marks of Arabic and Persian keyboards.
# `float` itself reads the digits of any script.
_PLAIN_SIGNS = str.maketrans(",\u066b\u060c\u2212", "...-", "\u200e\u200f\u061c")


def parse_number(text: str) -> float:
    """Read a typed number, in any script and with any decimal mark. Nothing typed is NaN."""
    try:
        return float(text.translate(_PLAIN_SIGNS).strip() or "nan")
    except ValueError:
        raise Error(f"{text!r} is not a number.") from None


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
        """Offer some options, and choose one.

        `refused` greys options out, each with its reason.
        """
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

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """A name that is too long keeps its end, which is where names of axes differ."""
        super().initStyleOption(option)
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width() - 2
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideLeft, room
        )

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
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self)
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
