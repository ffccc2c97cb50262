"""Plays a run: turns the passing of time into the step on show, and the phase of its motion."""

import time
from collections.abc import Callable
from functools import partial

from segviewer.core.work import checkpoint
from segviewer.views.playback import Moment, Schedule, schedule_of
from segviewer.workspace.events import Event
from segviewer.workspace.running.runner import Runner
from segviewer.workspace.running.workers import Workers

_LONGEST_TICK = 0.1  # After a stall, go on from where the picture is.
_GLIDE_SECONDS = 0.35
_LONG_STEP = 1.5  # A step that Play gives more seconds has stages, which a glide must not blur.
_LOOK_AHEAD = 3


def _wait(seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        checkpoint()
        time.sleep(0.01)


class Player:
    """Call `tick` for each frame of the screen while `is_moving`."""

    def __init__(
        self, runner: Runner, workers: Workers, clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self.changed = Event()  # It has started or stopped.
        self.speed = 1.0
        self.is_playing = False
        self._runner, self._clock = runner, clock
        self._glider = workers.add("cancel")
        self._time = self._ticked = self._glide_start = self._glide_seconds = 0.0
        self._scheduled: tuple[float, int, Schedule] | None = None
        runner.interrupted.connect(self._stop)

    @property
    def is_moving(self) -> bool:
        return self.is_playing or self._glider.busy

    def play(self) -> None:
        """Go on from the moment on show, or from the start if that is the end."""
        runner = self._runner
        if not runner.run.steps:
            return
        if runner.phase == 1 or self._glider.busy:
            position = runner.run.position
            self._time = 0 if position is None else self._schedule().time_after(position)
            runner.go_to(position or 0)
        self._glider.cancel()
        self.is_playing, self._ticked = True, self._clock()
        self.changed.emit()

    def pause(self) -> None:
        """Hold the moment on show. If the first is not ready yet, settle on its step."""
        runner = self._runner
        if self.is_moving and not runner.is_showing(runner.run.index):
            runner.seek(runner.run.index)
        self._stop()

    def glide(self) -> None:
        """Move smoothly on to the next step, if there is one."""
        runner, index = self._runner, self._runner.run.index + 1
        if index < len(runner.run.steps):
            self.is_playing, self._glide_start = False, self._clock()
            schedule = self._schedule()
            played = schedule.time_after(index) - schedule.time_after(index - 1)
            self._glide_seconds = played / self.speed if played > _LONG_STEP else _GLIDE_SECONDS
            runner.go_to(index)
            # A worker keeps the time, so that whoever waits for the window waits for the glide.
            self._glider.call(partial(_wait, self._glide_seconds), lambda _: runner.seek(index))
            self.changed.emit()

    def tick(self) -> None:
        runner, now = self._runner, self._clock()
        if self._glider.busy:
            index, phase = runner.run.index, (now - self._glide_start) / self._glide_seconds
            runner.show_moment(Moment(index, index - 1, min(phase, 1)))
        elif self.is_playing:
            schedule = self._schedule()
            passed, self._ticked = min(now - self._ticked, _LONGEST_TICK), now
            wanted = min(self._time + passed * self.speed, schedule.seconds)
            moment = schedule.moment(wanted)
            coming = schedule.indices[schedule.indices > moment.index][:_LOOK_AHEAD]
            if runner.show_moment(moment, coming.tolist()):
                self._time = wanted
                if wanted == schedule.seconds and not runner.run.is_working:
                    self._stop()

    def _stop(self) -> None:
        if self.is_moving:
            self._glider.cancel()
            self.is_playing = False
            self.changed.emit()

    def _schedule(self) -> Schedule:
        run = self._runner.run
        if self._scheduled is None or self._scheduled[:2] != (run.started, len(run.steps)):
            self._scheduled = run.started, len(run.steps), schedule_of(run.steps)
        return self._scheduled[2]
