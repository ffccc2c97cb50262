"""A Python file that holds the user's own method. It runs only when the user has chosen it."""

import inspect
import linecache
import runpy
from pathlib import Path

from segviewer.core.errors import Error
from segviewer.methods.own.guard import explained_failures, interruptible
from segviewer.settings.own import Number, OwnMethod, is_own_method, own_method


def read_own_method(path: Path, arguments: dict[str, Number]) -> OwnMethod:
    """Run a file, and return what it calls `method`, or else the last function that it defines."""
    linecache.checkcache(str(path))  # So that an error quotes the line as it now stands.
    with explained_failures(path.name), interruptible():
        names = runpy.run_path(str(path))
    defined = [
        value
        for value in names.values()
        if inspect.isfunction(value) and value.__code__.co_filename == str(path)
    ]
    chosen = names.get("method", defined[-1] if defined else None)
    if not is_own_method(chosen):
        raise Error(
            f"{path.name} must define method(points), which returns or yields each point's "
            "cluster, or set method to an object with fit_predict"
        )
    return own_method(chosen, path.name, arguments)
