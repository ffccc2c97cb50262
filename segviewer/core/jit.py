"""The one way that kernels are compiled.

Kernels are serial and release the GIL; `core.work` spreads them over threads. numba's own
`parallel=True` kills the process on concurrent calls under the threading layer that Macs get.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def jit(function: Kernel, **options: object) -> Kernel:
    kernel = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # No folder is writable, so there is nowhere to keep the code.
        kernel.enable_caching()
        # numba's own stamp covers one file, and so misses an edit to a kernel that this one calls.
        kernel._cache._cache_file._source_stamp = _source_stamp(function.__module__)
    return cast(Kernel, kernel)


def inlined(function: Kernel) -> Kernel:
    """For a piece of an inner loop. It counts no references to arrays, and so can make none."""
    return jit(function, forceinline=True, _nrt=False)


@cache
def _source_stamp(name: str) -> str:
    """A hash of a module's text, and of the kernels and constants that it has imported."""
    module = import_module(name)
    files = inspect.getfile(module), __file__
    parts: list[object] = [Path(file).read_bytes() for file in files]
    for key, value in vars(module).items():
        if is_jitted(value) and value.__module__ != name:
            parts.append(_source_stamp(value.__module__))
        elif key.isupper() and isinstance(value, int | float | tuple):
            parts.append(value)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
