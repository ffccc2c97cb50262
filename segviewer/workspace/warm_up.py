"""Compiles the kernels ahead of their first use, in this process or in another."""

import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba

from segviewer.core.jit import kernel_folder

SWITCH = "SEGVIEWER_WARM_UP"

_PACKAGE = Path(__file__).resolve().parents[1]
# The path comes first, so that it runs this copy of segviewer, whatever the current folder holds.
_IN_BACKGROUND = """
import sys
sys.path[:] = sys.argv[2:]
from segviewer.workspace.warm_up import serve
serve(sys.argv[1] == "True")
"""
_children: list[subprocess.Popen[bytes]] = []


def warm_up(report: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Compile all that is not compiled yet, reporting how many rehearsals are done of how many."""
    from segviewer.workspace.rehearsals import rehearsals, rehearse

    each = rehearsals()
    for done, rehearsal in enumerate(each):
        report(done, len(each))
        rehearse(rehearsal)
    if receipt := _receipt():
        with suppress(OSError):
            receipt.write_text(_stamp())


def start_warming_up(outlives_us: bool) -> bool:
    """Warm up in another process, unless there is no need. Return whether one was started."""
    if _children or os.environ.get(SWITCH) == "0" or (receipt := _receipt()) is None:
        return False
    with suppress(OSError):
        if receipt.exists() and receipt.read_text() == _stamp():
            return False
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        child = subprocess.Popen(
            [sys.executable, "-c", _IN_BACKGROUND, str(outlives_us), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"SEGVIEWER_THREADS": "1"},
            start_new_session=True,
            creationflags=flags,
        )
        _children.append(child)
    return bool(_children)


def serve(outlives_parent: bool) -> None:
    """Be that other process: one at a time, and only on cores that nothing else wants."""
    from filelock import FileLock, Timeout

    def end_with_parent() -> None:
        os.read(0, 1)  # The pipe closes however the parent ends.
        os._exit(0)

    if sys.platform != "win32":
        os.nice(19)
    if not outlives_parent:
        threading.Thread(target=end_with_parent, daemon=True).start()
    with suppress(Timeout), FileLock(f"{_receipt()}.lock", timeout=0):
        warm_up()


def _receipt() -> Path | None:
    folder = kernel_folder()
    return folder and folder / f"warm-up.{sys.implementation.cache_tag}.txt"


@cache
def _stamp() -> str:
    """It changes with segviewer's source, and with numba."""
    files = [(file.name, file.stat().st_mtime_ns) for file in sorted(_PACKAGE.rglob("*.py"))]
    return hashlib.sha256(repr((files, numba.__version__)).encode()).hexdigest()
