"""Play, pause, step and scrub through a run, beside a plot of its cost."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, QSize, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from segviewer.core.text import number_text
from segviewer.gui.widgets.basic import (
    Caption,
    action,
    action_button,
    column,
    described,
    letters,
    row,
)
from segviewer.gui.widgets.fields import Choice, Slider
from segviewer.gui.widgets.theme import icon
from segviewer.workspace.draft import Draft
from segviewer.workspace.viewer import Viewer

_STEPS_PER_SECOND = {"1": "¼×", "2": "½×", "4": "1×", "8": "2×", "20": "5×"}


class CostPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        described(self, "Cost plot", "The method's cost at each step. The dot is the step shown.")
        self.values, self._index, self._name = np.empty(0), 0, ""

    def show_values(self, name: str, values: list[float | None], index: int) -> None:
        self.values, self._index, self._name = np.array(values, float), index, name
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(letters(self, 27), 3 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        known, role = np.flatnonzero(np.isfinite(self.values)), QPalette.ColorRole
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().color(role.Base))
            painter.setPen(self.palette().color(role.PlaceholderText))
            value = number_text(self.values[self._index], 4) if self._index in known else ""
            title = f"{self._name} {value}" if known.size else f"No {self._name} so far"
            painter.drawText(5, self.fontMetrics().ascent() + 1, title)
            if known.size == 0:
                return
            top = self.fontMetrics().height() + 4
            shares = (self.values[known] - self.values[known].min()) / (
                np.ptp(self.values[known]) or 1
            )
            xs = 5 + known / max(len(self.values) - 1, 1) * (self.width() - 10)
            points = [
                QPointF(x, y)
                for x, y in zip(xs, top + (1 - shares) * (self.height() - top - 5), strict=True)
            ]
            painter.setPen(QPen(self.palette().color(role.Highlight), 1.5))
            painter.drawPolyline(QPolygonF(points))
            if value:
                painter.setBrush(self.palette().color(role.Text))
                painter.drawEllipse(points[int(known.searchsorted(self._index))], 3, 3)


class Timeline(QWidget):
    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        self.first = action(self, "First step", partial(self._jump, 0), "Home", "skip-previous")
        self.back = action(self, "Step back", partial(self.step, -1), ",", "step-backward")
        self.play = action(
            self, "Play", self._toggle, "Space", "play", "Replay how the method got here"
        )
        self.forward = action(self, "Step forward", partial(self.step, 1), ".", "step-forward")
        self.last = action(self, "Last step", partial(self._jump, 10**9), "End", "skip-next")
        self.addActions([self.first, self.back, self.play, self.forward, self.last])
        self.buttons = {one: action_button(one) for one in self.actions()}
        self.slider = Slider("Step", "Scrub through the run.")
        self.speed = Choice("Speed", "How fast Play goes.")
        self.speed.show_options(_STEPS_PER_SECOND, "4")
        self.sentence, self.cost = Caption(), CostPlot()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.slider.valueChanged.connect(self._jump)
        self.speed.activated.connect(self._set_speed)
        self._set_speed()
        self._run_started = 0.0
        layout = row(
            column(row(*self.buttons.values(), self.slider, self.speed), self.sentence),
            self.cost,
            margin=4,
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        draft.run_changed.connect(self._refresh)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def step(self, by: int) -> None:
        self._jump(self._draft.run.index + by)

    def _jump(self, index: int) -> None:
        self._set_playing(False)
        self._viewer.seek(index)

    def _toggle(self) -> None:
        self._set_playing(not self.is_playing)
        if self.is_playing and self._draft.run.position is None:
            self._viewer.seek(0)

    def _set_speed(self) -> None:
        self._timer.setInterval(1000 // int(self.speed.currentData()))

    def _set_playing(self, is_playing: bool) -> None:
        if is_playing != self.is_playing:
            if is_playing:
                self._timer.start()
            else:
                self._timer.stop()
            self.play.setIcon(icon("pause" if is_playing else "play"))
            self.play.setText("Pause" if is_playing else "Play")

    def _advance(self) -> None:
        self._viewer.seek(self._draft.run.index + 1)
        if self._draft.run.position is None:
            self._set_playing(False)

    def _refresh(self) -> None:
        run = self._draft.run
        if run.started != self._run_started:
            self._run_started = run.started
            self._set_playing(False)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(0, len(run.steps) - 1))
        self.slider.show_value(run.index)
        self.setEnabled(bool(run.steps))
        text = (
            f"Step {run.index + 1} of {len(run.steps)}. {run.steps[run.index].text}"
            if run.steps
            else ""
        )
        self.sentence.show_text(text)
        name = self._draft.settings.method.explainer().progress_name
        self.cost.show_values(name, [step.progress for step in run.steps], run.index)
