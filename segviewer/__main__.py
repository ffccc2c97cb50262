"""The `segviewer` program."""

import gc
import sys
import threading

_IMPORTING_SECONDS = 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def launch() -> int:
    """Run the command line in a process of its own.

    Imports make objects by the hundred thousand, and next to no garbage. Searching them for some,
    as they are made and again at exit, would be a third of a short command's time.
    """
    gc.set_threshold(0)
    timer = threading.Timer(
        _IMPORTING_SECONDS, gc.set_threshold, [_ALLOCATIONS_BETWEEN_COLLECTIONS]
    )
    timer.daemon = True
    timer.start()
    from segviewer.cli import main
    from segviewer.cli.warm_up import compile_the_rest

    status = main()
    if status == 0:
        compile_the_rest()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(launch())
