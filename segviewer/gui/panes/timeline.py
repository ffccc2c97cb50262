"""Play, pause, step and scrub through a run, beside a plot of its cost."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, QSize, Qt, QTimer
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
from segviewer.workspace.running.player import Player
from segviewer.workspace.viewer import Viewer

SPEEDS = {"0.25": "¼×", "0.5": "½×", "1": "1×", "2": "2×", "5": "5×"}
_TICK_MILLISECONDS = 15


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
        self.speed.show_options(SPEEDS, "1")
        self.sentence, self.cost = Caption(), CostPlot()
        self.player = Player(draft.runner, viewer.workers)
        self.player.changed.connect(self._show_playing)
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.player.tick)
        self.slider.valueChanged.connect(self._jump)
        self.speed.activated.connect(self._set_speed)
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
        return self.player.is_playing

    def step(self, by: int) -> None:
        run = self._draft.run
        wanted = run.index + by
        self._jump(wanted)
        if by == 1 and run.index == wanted and run.position is not None:
            self.player.glide()

    def _jump(self, index: int) -> None:
        self._viewer.seek(index)

    def _toggle(self) -> None:
        if self.is_playing:
            self.player.pause()
        else:
            self._viewer.set_focus(split=None, threshold=None)
            self.player.play()

    def _set_speed(self) -> None:
        self.player.speed = float(self.speed.currentData())

    def _show_playing(self) -> None:
        if self.player.is_moving:
            self._timer.start()
        else:
            self._timer.stop()
        self.play.setIcon(icon("pause" if self.is_playing else "play"))
        self.play.setText("Pause" if self.is_playing else "Play")

    def _refresh(self) -> None:
        run = self._draft.run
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
