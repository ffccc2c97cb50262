"""Spreads chunks of work over the cores, and lets a running job be watched and cancelled."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from segviewer.core.errors import Cancelled

T = TypeVar("T")

TOKENS_PER_CHUNK = 1 << 16
THREADS = max(1, int(os.environ.get("SEGVIEWER_THREADS") or os.cpu_count() or 1))
_helpers = ThreadPoolExecutor(THREADS, thread_name_prefix="segviewer-helper")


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

    helping = [_helpers.submit(drain) for _ in range(min(THREADS, len(starts)) - 1)]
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
