"""Runs one task for each image: on this computer's cores, or on any executor."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from segviewer.core.cache import Cache
from segviewer.core.work import THREADS, Job, checkpoint

Item = TypeVar("Item")
T = TypeVar("T")

_MOST_WAITING = 512  # Enough to keep a cluster busy. Tasks and their answers are small.
_POLL_SECONDS = 0.05


class WorkerCache(Cache):
    """Sent to another process, it stands for that process's own cache, which outlives the task."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _process_cache, (self.max_bytes,)


@cache
def _process_cache(max_bytes: float) -> Cache:
    return WorkerCache(max_bytes)


def run_each(
    work: Callable[[Item], T], items: Iterable[Item], executor: Executor | None
) -> Generator[T, None, None]:
    """Yield `work(item)` for each item, in order. Leaving early cancels what has not run."""
    job, remaining = Job(), iter(items)
    waiting: deque[Future[T]] = deque()
    with ExitStack() as stack:
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(THREADS, "segviewer-batch"))
        if isinstance(executor, ThreadPoolExecutor):  # Threads can also be stopped mid-task.
            work = partial(_as_part_of, job, work)
        try:
            while True:
                for item in islice(remaining, _MOST_WAITING - len(waiting)):
                    waiting.append(executor.submit(work, item))
                if not waiting:
                    return
                checkpoint()
                if wait([waiting[0]], _POLL_SECONDS).done:
                    yield waiting.popleft().result()
        finally:
            job.cancelled = True
            for future in waiting:
                future.cancel()


def _as_part_of(job: Job, work: Callable[[Item], T], item: Item) -> T:
    with job.running():
        return work(item)
