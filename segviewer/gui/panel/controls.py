"""One row of controls for one declared parameter."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFrame, QLabel, QToolButton, QWidget

from segviewer.core.arrays import rounded
from segviewer.core.text import quantity
from segviewer.gui.widgets.basic import (
    action,
    button,
    check_box,
    column,
    label,
    letters,
    plain_tip,
    row,
    small_button,
)
from segviewer.gui.widgets.fields import Choice, NumberBox, Slider
from segviewer.settings.declaration import Parameter, is_wide

_SLIDER_STEPS = 200
CHOICE_LETTERS, _BOX_LETTERS = 17, 9
_FEATURE_LETTERS, _WEIGHT_LETTERS = 9, 6


class ParameterRow(QFrame):
    """A parameter's name and value, over its slider. While it is off, only its name shows.

    `change` gets each new value. A weight is off at 0, and other parameters at None. A row that
    `is_removable` is turned off by a cross, as it is not shown while it is off.
    """

    def __init__(
        self, parameter: Parameter, change: Callable[[object], None], is_removable: bool = False
    ) -> None:
        super().__init__()
        self.parameter, self._report = parameter, change
        self._shown: object = None
        about = parameter.about
        self._off: object = None if parameter.allows_off else False if parameter.kind is bool else 0
        self._last_on: object = True if parameter.kind is bool else about.when_on
        self._value = self._default = parameter.default
        self._span = about.slider or about.limits or (0, 1)
        self.switch: QCheckBox | None = None
        self.choice: Choice | None = None
        self.slider: Slider | None = None
        self.box: NumberBox | None = None
        self.auto = button("auto", "Take this value from the data.", self._toggle_auto)
        self.auto.setCheckable(True)
        self.auto.setProperty("role", "auto")
        self._summary: QLabel | None = None

        self.resetter = small_button(
            f"Reset {about.label}", "Reset to the default.", self.reset, "restore"
        )
        self.resetter.setParent(self)
        self.remover: QToolButton | None = None

        name: QWidget = label(about.label)
        if is_removable:
            tip = "Take this out of the feature space. One feature always stays."
            self.remover = small_button(
                f"Remove {about.label}", tip, partial(self._toggle, False), "close"
            )
            self.setProperty("role", "chip")
        elif parameter.kind is not tuple and (parameter.allows_off or self._last_on is not None):
            name = self.switch = check_box(about.label, about.help)
            self.switch.clicked.connect(self._toggle)
        self.setLayout(self._lay_out(name, self._value_controls()))
        if self.auto.parent() is None:  # It would outlive the row, and keep all of that alive.
            self.auto.setParent(self)
            self.auto.hide()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Reset to default", self.reset))

    def _lay_out(self, name: QWidget, values: list[QWidget]) -> QBoxLayout:
        if self.remover and self.slider:  # A feature's name is short, so one line holds it all.
            name.setMinimumWidth(letters(self, _FEATURE_LETTERS))
            line = row(name, self.slider, None, *values, self.remover)
            line.setStretchFactor(self.slider, 1)
            line.setContentsMargins(8, 3, 4, 3)
            return line
        lines = column(row(name, self.resetter, None, *values), *filter(None, [self.slider]))
        lines.setSpacing(1)
        return lines

    def _value_controls(self) -> list[QWidget]:
        parameter, about = self.parameter, self.parameter.about
        if parameter.choices:
            self.choice = Choice(about.label, about.help)
            self.choice.activated.connect(self._choose)
            return [self.choice]
        if parameter.kind is tuple:
            self._summary = label(role="faint")
            return [self._summary]
        if not about.limits:
            return []
        self.box = NumberBox(about.label, about.help, about.limits, parameter.kind is int)
        self.box.setProperty("role", "inline")
        self.box.valueChanged.connect(self._type)
        if self._span[1] < 1e9:
            self.slider = Slider(about.label, about.help)
            self.slider.setRange(
                *(map(int, self._span) if self._is_stepped() else (0, _SLIDER_STEPS))
            )
            self.slider.valueChanged.connect(self._slide)
        return [self.auto, self.box] if parameter.allows_auto else [self.box]

    def show_amount(self, is_shown: bool) -> None:
        """Show or hide the number, and the ways to change it."""
        for control in (self.box, self.slider, self.auto if self.parameter.allows_auto else None):
            if control is not None and self.isAncestorOf(control):
                control.setVisible(is_shown)

    def reset(self) -> None:
        self._change(self._default)

    def offer_reset(self, default: object, is_changed: bool) -> None:
        self._default = default
        self.resetter.setVisible(is_changed and self.remover is None)

    def show_value(
        self,
        value: object,
        resolved: object = None,
        reason: str = "",
        refused_choices: dict[str, str] | None = None,
        unit: str | None = None,
        span: tuple[float, float] | None = None,
    ) -> None:
        """Show the present value.

        `resolved` is what "auto" became, a `reason` greys the row, `span` is the slider's.
        """
        shown = (
            value,
            resolved if value == "auto" else None,
            reason,
            refused_choices,
            unit,
            span,
            self.font(),
        )
        if shown == self._shown:
            return
        about, self._value, self._shown = self.parameter.about, value, shown
        self._span = span or about.slider or about.limits or (0, 1)
        is_on = self.switch is None or not (value is None or (self._off is not None and not value))
        if is_on:
            self._last_on = value
        self.setEnabled(not reason or (bool(self.switch or self.remover) and is_on))
        self.setToolTip(plain_tip(reason or about.help))
        if self.switch:
            self.switch.setChecked(is_on)
            self.switch.setToolTip(self.toolTip())
        if self.choice:
            self.choice.setMinimumWidth(letters(self, CHOICE_LETTERS))
            self.choice.show_options(self.parameter.labels, str(value), refused_choices)
        if self._summary and isinstance(value, tuple):
            is_words = all(isinstance(part, str | int) for part in value)
            self._summary.setText(
                ", ".join(map(str, value))[:24] if is_words else quantity(len(value), "place")
            )
        if self.box:
            number = resolved if value == "auto" else value if is_on else self._last_on
            unit = about.unit if unit is None else unit
            self.box.setFixedWidth(letters(self, _WEIGHT_LETTERS if self.remover else _BOX_LETTERS))
            if self.box.suffix() != (suffix := f" {unit}" if 0 < len(unit) < 4 else ""):
                self.box.setSuffix(suffix)
            self.auto.setChecked(value == "auto")
            if self.switch:
                self.show_amount(is_on)
            # Until the first run says what "auto" is, the box is at its minimum, which is no value.
            is_unknown = number is None and self.box.value() == self.box.minimum()
            self.box.setSpecialValueText("…" if is_unknown else "")
            if isinstance(number, int | float):
                self.box.show_value(number)
                if self.slider:
                    self.slider.show_value(self._position(number))

    def _change(self, value: object) -> None:
        self._shown = None  # If the value is refused, the controls must be put back.
        if self.box and isinstance(value, int | float) and value:  # The rest of the panel can wait.
            self.box.show_value(value)
        self._report(value)

    def _is_stepped(self) -> bool:
        return self.parameter.kind is int and self._span[1] - self._span[0] <= 300

    def _is_logarithmic(self) -> bool:
        return is_wide(*self._span)

    def _position(self, number: float) -> int:
        low, high = self._span
        number = min(high, max(low, number))
        if self._is_stepped():
            return round(number)
        share = (
            math.log(number / low, high / low)
            if self._is_logarithmic()
            else (number - low) / (high - low)
        )
        return round(share * _SLIDER_STEPS)

    def _slide(self, position: int) -> None:
        (low, high), share = self._span, position / _SLIDER_STEPS
        number = (
            low * (high / low) ** share if self._is_logarithmic() else low + (high - low) * share
        )
        if self._is_stepped():
            self._change(position)
        elif self.parameter.kind is int:
            # Near the low end, a step of the slider is less than one.
            previous = self.box.value() if self.box else number
            stuck = (
                round(number) == previous
                and self.slider is not None
                and not self.slider.isSliderDown()
            )
            self._change(
                round(previous + math.copysign(1, position - self._position(previous)))
                if stuck
                else round(number)
            )
        else:
            self._change(rounded(number))

    def _type(self, number: float) -> None:
        self._change(self.parameter.kind(number))

    def _choose(self) -> None:
        assert self.choice is not None
        self._change(self.choice.currentData())

    def _toggle(self, is_on: bool) -> None:
        self._change((self._last_on or self.parameter.default) if is_on else self._off)

    def _toggle_auto(self) -> None:
        assert self.box is not None
        known = self._span[0] if self.box.specialValueText() else self.box.value()
        self._change(self.parameter.kind(known) if self._value == "auto" else "auto")
