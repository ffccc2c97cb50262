"""Play, pause, step and scrub through a run, beside a plot of its cost."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QWidget

from segviewer.gui.panes.cost_plot import CostPlot
from segviewer.gui.widgets.basic import (
    Caption,
    action,
    action_button,
    column,
    row,
)
from segviewer.gui.widgets.fields import Choice, Slider
from segviewer.gui.widgets.theme import icon
from segviewer.views.playback import step_caption
from segviewer.workspace.draft import Draft
from segviewer.workspace.running.player import Player
from segviewer.workspace.viewer import Viewer

SPEEDS = {"0.25": "¼×", "0.5": "½×", "1": "1×", "2": "2×", "5": "5×"}
_TICK_MILLISECONDS = 15
_PLAY_PIXELS = 46


class Timeline(QWidget):
    """One large Play button, and the step on show, in a slider, a sentence and a plot."""

    def __init__(self, draft: Draft, viewer: Viewer) -> None:
        super().__init__()
        self._draft, self._viewer = draft, viewer
        self.first = action(self, "First step", partial(self._jump, 0), "Home", "skip-previous")
        self.back = action(self, "Step back", self._step_back, ",", "step-backward")
        self.play = action(
            self, "Play", self._toggle, "Space", "play", "Replay how the method got here"
        )
        self.forward = action(self, "Step forward", self._step_forward, ".", "step-forward")
        self.last = action(self, "Last step", partial(self._jump, 10**9), "End", "skip-next")
        self.addActions([self.first, self.back, self.play, self.forward, self.last])
        self.buttons = {one: action_button(one) for one in (self.back, self.play, self.forward)}
        self.buttons[self.play].setProperty("role", "play")
        self.buttons[self.play].setFixedSize(_PLAY_PIXELS, _PLAY_PIXELS)
        self._icons = {
            name: icon(name, color="white", color_disabled="white", scale_factor=1.4)
            for name in ("play", "pause")
        }
        self.slider = Slider("Step", "Scrub through the run.")
        self.speed = Choice("Speed", "How fast Play goes.")
        self.speed.show_options(SPEEDS, "1")
        self.sentence, self.cost = Caption(), CostPlot()
        self.player = Player(draft.runner, viewer.workers)
        self.player.changed.connect(self._show_playing)
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.slider.valueChanged.connect(self._jump)
        self.speed.activated.connect(self._set_speed)
        self.cost.chosen.connect(self._jump)
        self._plotted: object = None
        self._show_playing()
        back, play, forward = self.buttons.values()
        above = row(back, forward, self.slider, self.speed)
        layout = row(play, column(above, self.sentence), self.cost, margin=3)
        layout.setSpacing(10)
        layout.setStretch(1, 1)
        self.setProperty("role", "quiet")
        self.setLayout(layout)
        draft.run_changed.connect(viewer.workers.unhurried(self._refresh))

    @property
    def is_playing(self) -> bool:
        return self.player.is_playing

    def _step_back(self) -> None:
        self._jump(self._draft.run.index - 1)

    def _step_forward(self) -> None:
        self._viewer.set_focus(threshold=None)
        self.player.glide()

    def _tick(self) -> None:
        if self.window().isVisible():
            self.player.tick()
        else:
            self.player.pause()

    def _jump(self, index: int) -> None:
        self._viewer.seek(index)

    def _toggle(self) -> None:
        if self.is_playing:
            self.player.pause()
        else:
            self._viewer.set_focus(threshold=None)
            self.player.play()

    def _set_speed(self) -> None:
        self.player.speed = float(self.speed.currentData())

    def _show_playing(self) -> None:
        if self.player.is_moving:
            self._timer.start()
        else:
            self._timer.stop()
        self.play.setIcon(self._icons["pause" if self.is_playing else "play"])
        self.play.setText("Pause" if self.is_playing else "Play")

    def _refresh(self) -> None:
        run = self._draft.run
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(0, len(run.steps) - 1))
        self.slider.show_value(run.index)
        self.setEnabled(bool(run.steps))
        self.sentence.show_text(step_caption(run.steps, run.index) if run.steps else "")
        if self._plotted != (run.started, len(run.steps)):
            self._plotted = run.started, len(run.steps)
            explainer = self._draft.settings.method.explainer()
            starts = [i for i, step in enumerate(run.steps) if explainer.starts_afresh(step)]
            costs = [step.progress for step in run.steps]
            self.cost.show_values(explainer.progress_name, costs, starts)
        self.cost.show_step(run.index)
