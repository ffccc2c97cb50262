"""Runs somebody's own code: says where it failed, and stops it when it is no longer wanted."""

import ctypes
import sysconfig
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path

from segviewer.core.errors import Cancelled, Error
from segviewer.core.work import checkpoint

_WATCH_SECONDS = 0.1
_PACKAGE = str(Path(__file__).parents[2])
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


@contextmanager
def explained_failures(title: str) -> Iterator[None]:
    """Raise an `Error` that names the line, with the original as its cause."""
    try:
        yield
    except (Cancelled, MemoryError):
        raise
    except SyntaxError as error:
        where = _line_text(error.filename or "", error.lineno, error.text)
        raise Error(f"{title} failed{where}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        calls = traceback.extract_tb(error.__traceback__)
        # The author's own line says more than the library's that it called.
        own = [
            call
            for call in calls
            if not call.filename.startswith((_PACKAGE, *_LIBRARIES, "<frozen"))
            and not call.filename.endswith(".pyx")
        ]
        where = _line_text(own[-1].filename, own[-1].lineno, own[-1].line) if own else ""
        raise Error(f"{title} failed{where}: {type(error).__name__}: {error}") from error


def _line_text(file: str, number: int | None, line: str | None) -> str:
    return f" at line {number} of {Path(file).name}" + (f", “{line.strip()}”" if line else "")


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise `Cancelled` inside code that has no checkpoints, such as a loop that never ends."""
    thread, context = ctypes.c_ulong(threading.get_ident()), copy_context()
    has_left, leaving = threading.Event(), threading.Lock()
    raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def watch() -> None:
        while not has_left.wait(_WATCH_SECONDS):
            try:
                context.run(checkpoint)
            except Cancelled:
                with leaving:
                    if not has_left.is_set():
                        raise_in_thread(thread, ctypes.py_object(Cancelled))

    threading.Thread(target=watch, name="segviewer-watchdog", daemon=True).start()
    try:
        yield
    finally:
        with leaving:
            has_left.set()
