"""`segviewer compile`: compile every method now, so that none waits at its first use."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial

SUMMARY = "Compile every method for this computer now, so that none waits at its first use."


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> int:
    from segviewer.cli.progress import Bar
    from segviewer.core.errors import Error
    from segviewer.core.jit import kernel_folder
    from segviewer.workspace.warm_up import warm_up

    if kernel_folder() is None:
        raise Error("compiled code cannot be kept anywhere; name a folder in NUMBA_CACHE_DIR")
    with Bar("runs") as bar:
        warm_up(partial(bar.show, "Compiling"))
    print("Every method is compiled.")
    return 0


def compile_the_rest() -> None:
    """After a command that a person waited for, spare them the next wait. Scripts leave nothing."""
    if sys.stderr.isatty() and "numba" in sys.modules:
        from segviewer.workspace.warm_up import start_warming_up

        if start_warming_up(outlives_us=True):
            print("note: the other methods are being compiled in the background", file=sys.stderr)
