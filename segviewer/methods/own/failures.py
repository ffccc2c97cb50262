"""Says where in somebody's own code an exception came from."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segviewer.core.errors import Cancelled, Error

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
            and call.filename.endswith((".py", ">"))
        ]
        where = _line_text(own[-1].filename, own[-1].lineno, own[-1].line) if own else ""
        raise Error(f"{title} failed{where}: {type(error).__name__}: {error}") from error


def _line_text(file: str, number: int | None, line: str | None) -> str:
    return f" at line {number} of {Path(file).name}" + (f", “{line.strip()}”" if line else "")
