"""Background threads, whose answers reach the main thread only when it polls."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar

from numba.core import event

from segviewer.core.errors import Cancelled, Error
from segviewer.core.work import Job, checkpoint

T = TypeVar("T")

# What a new request does to earlier ones: cancels them, replaces those still waiting, or waits.
Policy = Literal["cancel", "replace", "queue"]

_END = object()
_LONGEST_DELAY_SECONDS = 0.05


class _Compiling(event.Listener):  # type: ignore[misc]
    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1


_compiling = _Compiling()
event.register("numba:compile", _compiling)


def is_compiling() -> bool:
    return _compiling.depth > 0


class _Request(NamedTuple):
    job: Job
    receive: Callable[[Any], None]
    fail: Callable[[str], None]


class Worker:
    """Runs one request at a time, on a thread that lives while there is work.

    The work must not touch Qt objects. Its callbacks run on the thread that calls `poll`.
    Threads take turns at running Python, so work that matters less has some seconds of `patience`,
    for which it lets the workers that have none go first.
    """

    def __init__(self, team: "Workers", policy: Policy, patience: float) -> None:
        self._team, self._policy, self.patience = team, policy, patience
        self._requests: dict[int, _Request] = {}
        self._waiting: deque[tuple[int, Job, Callable[[], Iterable[object]]]] = deque()
        self._answers: deque[tuple[int, object]] = deque()
        self._lock = threading.Lock()
        self._running = False
        self._serial = 0

    @property
    def busy(self) -> bool:
        return bool(self._requests)

    @property
    def activity(self) -> str:
        return next((request.job.activity for request in self._requests.values()), "")

    def call(
        self,
        work: Callable[[], T],
        receive: Callable[[T], None],
        fail: Callable[[str], None] | None = None,
    ) -> None:
        self.stream(lambda: [work()], receive, fail)

    def stream(
        self,
        work: Callable[[], Iterable[T]],
        receive: Callable[[T], None],
        fail: Callable[[str], None] | None = None,
    ) -> None:
        """Pass everything that `work` yields to `receive`, in order."""
        if self._policy == "cancel":
            self.cancel()
        self._serial += 1
        job = Job()
        self._requests[self._serial] = _Request(job, receive, fail or self._team.report)
        with self._lock:
            while self._policy != "queue" and self._waiting:
                self._requests.pop(self._waiting.pop()[0], None)
            self._waiting.append((self._serial, job, work))
            if not self._running:
                self._running = True
                threading.Thread(target=self._serve, name="segviewer-worker", daemon=True).start()
        self._team.watch(self)

    def cancel(self) -> None:
        for request in self._requests.values():
            request.job.cancelled = True
        self._requests.clear()

    def finish(self) -> None:
        """Wait for every request, and pass on its answers."""
        while self.busy:
            time.sleep(0.001)
            self.poll()

    def poll(self) -> None:
        for _ in range(len(self._answers)):
            if not self._answers:  # A callback has polled again, from a dialog's event loop.
                break
            serial, answer = self._answers.popleft()
            if (request := self._requests.get(serial)) is None:
                continue
            if answer is _END:
                del self._requests[serial]
            elif isinstance(answer, Error):
                request.fail(str(answer))
            else:
                request.receive(answer)

    def _give_way(self) -> None:
        end = time.perf_counter() + self.patience
        while time.perf_counter() < end and self._team.is_pressed:
            time.sleep(0.002)

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running = False
                    return
                serial, job, work = self._waiting.popleft()
            try:
                with job.running():
                    self._give_way()
                    checkpoint()
                    for answer in work():
                        checkpoint()
                        self._answers.append((serial, answer))
            except Cancelled:
                pass
            except Error as error:
                self._answers.append((serial, Error(str(error))))
            except MemoryError:
                self._answers.append(
                    (serial, Error("Out of memory. Use fewer tokens or features."))
                )
            except Exception as error:
                logging.getLogger("segviewer").exception("A fault in segviewer")
                self._answers.append((serial, Error(f"A fault in segviewer: {error!r}")))
            self._answers.append((serial, _END))


class Workers:
    """All of one window's workers. `wake` is called whenever there is something to poll for."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.report = report
        self.wake: Callable[[], None] = lambda: None
        self._active: list[Worker] = []
        self._pictures_go_first = False
        self._delayed: dict[Callable[[], None], float] = {}  # With the time when each is due.

    def add(self, policy: Policy, patience: float = 0) -> Worker:
        return Worker(self, policy, patience)

    @property
    def is_pressed(self) -> bool:
        return any(worker.busy and not worker.patience for worker in self._active)

    @property
    def busy(self) -> bool:
        return bool(self._delayed) or any(worker.busy for worker in self._active)

    def put_pictures_first(self) -> None:
        """Delay what is `unhurried` until the work in hand is done, as for a slider's move."""
        self._pictures_go_first = True
        self.wake()

    def unhurried(self, refresh: Callable[[], None]) -> Callable[[], None]:
        """Return a listener that may wait a moment, and then answers many events at once.

        Python runs one thread at a time, so a control that is refreshed holds the pictures up.
        """

        def listener() -> None:
            if self._pictures_go_first:
                self._delayed.setdefault(refresh, time.perf_counter() + _LONGEST_DELAY_SECONDS)
            else:
                refresh()

        return listener

    def watch(self, worker: Worker) -> None:
        if worker not in self._active:
            self._active.append(worker)
        self.wake()

    def poll(self) -> None:
        # Before any answers, so that the last poll's pictures have had their turn to be painted.
        self._pictures_go_first &= self.is_pressed
        now = time.perf_counter() if self._pictures_go_first else math.inf
        while due := next((one for one, when in self._delayed.items() if when <= now), None):
            del self._delayed[due]
            due()
        for worker in list(self._active):
            worker.poll()
        self._active = [worker for worker in self._active if worker.busy]
        self._pictures_go_first &= self.busy

    def cancel(self) -> None:
        self._pictures_go_first = False
        self._delayed.clear()
        for worker in self._active:
            worker.cancel()
