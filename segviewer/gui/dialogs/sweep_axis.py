"""The row in which a swept parameter and its values are chosen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from segviewer.gui.dialogs.base import count_box
from segviewer.gui.widgets.basic import (
    label,
    row,
)
from segviewer.gui.widgets.fields import Choice, NumberBox
from segviewer.settings.declaration import Parameter
from segviewer.tuning.ranges import Range
from segviewer.workspace.contact_sheet import first_range
from segviewer.workspace.draft import Draft


class SweepAxis(QWidget):
    """A parameter and its values."""

    def __init__(self, draft: Draft, name: str, steps: int, changed: Callable[[], None]) -> None:
        super().__init__()
        self._draft = draft
        self._range: Range | None = None
        self.choice = Choice(
            name, f"The parameter that changes {name.lower()} the sheet.", letters=13
        )
        self.low = NumberBox(f"{name}: from", "The first value.", (0, 1), whole=False)
        self.high = NumberBox(f"{name}: to", "The last value.", (0, 1), whole=False)
        self.steps = count_box(f"{name}: steps", "How many values to try.", (2, 24), steps)
        self.choice.activated.connect(changed)
        for box in (self.low, self.high, self.steps):
            box.setFixedWidth(self.steps.width())
            box.valueChanged.connect(changed)
        self.setLayout(
            row(
                label(name, "title"),
                self.choice,
                self.low,
                label("to"),
                self.high,
                label("in"),
                self.steps,
                label("steps"),
            )
        )

    def offer(self, parameters: dict[str, Parameter], optional: bool) -> None:
        options = {"": "Nothing"} if optional else {}
        self.choice.show_options(
            options | {n: p.about.label for n, p in parameters.items()}, self.choice.currentData()
        )
        parameter = parameters.get(self.choice.currentData())
        if parameter != (self._range and self._range.parameter):
            self._range = first_range(self._draft, parameter) if parameter else None
            for box, end in ((self.low, "low"), (self.high, "high")) if parameter else ():
                box.blockSignals(True)
                box.setRange(
                    *(parameter.about.limits if parameter and parameter.about.limits else (0, 1))
                )
                box.setValue(getattr(self._range, end))
                box.blockSignals(False)
        for box in (self.low, self.high, self.steps):
            box.setEnabled(self._range is not None and not self._range.choices)

    def forget_range(self) -> None:
        self._range = None

    def values(self) -> dict[str, tuple[Any, ...]]:
        if self._range is None:
            return {}
        parameter, ends = self._range.parameter, sorted([self.low.value(), self.high.value()])
        chosen = Range(parameter, ends[0], ends[1], self._range.choices)
        return {parameter.name: chosen.spaced(round(self.steps.value()))}
