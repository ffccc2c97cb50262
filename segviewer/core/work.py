"""Spreads chunks of work over the cores, and lets a running job be watched and cancelled."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from segviewer.core.errors import Cancelled

T = TypeVar("T")

TOKENS_PER_CHUNK = 1 << 16


def allowed_cores() -> int:
    """Return the cores that this process may use. A scheduler or a container may allow few."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # With no quota, the file is missing or says "max".
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


THREADS = max(1, int(os.environ.get("SEGVIEWER_THREADS") or allowed_cores()))


@cache
def _helpers(_process: int) -> ThreadPoolExecutor:
    """One pool for each process. A forked one has no threads, and its queue would grow for ever."""
    return ThreadPoolExecutor(THREADS, thread_name_prefix="segviewer-helper")


@dataclass
class Job:
    """Shared between the thread that does some work and the thread that waits for it."""

    cancelled: bool = False
    activity: str = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        previous = _current_job.set(self)
        try:
            yield
        finally:
            _current_job.reset(previous)


_current_job: ContextVar[Job | None] = ContextVar("job", default=None)


def checkpoint(activity: str | None = None) -> None:
    """Stop here if this thread's job was cancelled; otherwise say what it does next."""
    job = _current_job.get()
    if job is not None:
        if job.cancelled:
            raise Cancelled
        job.activity = activity or job.activity


def map_chunks(work: Callable[[int, int], T], count: int, size: int = TOKENS_PER_CHUNK) -> list[T]:
    """Return `work(start, stop)` for each chunk of `range(count)`, in order.

    Chunks do not depend on the number of threads, so neither do results. The caller works too and
    the pool only helps, so nested calls cannot deadlock.
    """
    starts = range(0, count, size)
    waiting = iter(starts)
    results: dict[int, T] = {}
    job = _current_job.get() or Job()

    def drain() -> None:
        for start in waiting:
            if job.cancelled:
                return
            results[start] = work(start, min(start + size, count))

    pool, helping = _helpers(os.getpid()), []
    with suppress(RuntimeError):  # Python is exiting, and lends no more threads.
        for _ in range(min(THREADS, len(starts)) - 1):
            helping.append(pool.submit(drain))
    try:
        drain()
    finally:
        for _ in waiting:  # After an error, leave the helpers nothing more to take.
            pass
        for helper in helping:
            if not helper.cancel():
                helper.result()
    checkpoint()
    return [results[start] for start in starts]


def at_once(*jobs: Callable[[], T]) -> list[T]:
    """Return what each of some independent jobs returns."""
    return map_chunks(lambda index, _: jobs[index](), len(jobs), 1)
