"""The one way that kernels are compiled, and kept on disk.

Kernels are serial and release the GIL; `core.work` spreads them over threads. numba's own
`parallel=True` kills the process on concurrent calls under the threading layer that Macs get.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def jit(function: Kernel, **options: object) -> Kernel:
    kernel = numba.njit(**_OPTIONS, **options)(function)
    kernel._cache = _CacheWhenNeeded(function, options)
    return cast(Kernel, kernel)


def inlined(function: Kernel) -> Kernel:
    """For a piece of an inner loop. It counts no references to arrays, and so can make none."""
    return jit(function, forceinline=True, _nrt=False)


def kernel_folder() -> Path | None:
    """Return where the kernels of this folder of the package are kept, if anywhere is writable."""
    with suppress(RuntimeError):
        return Path(FunctionCache(kernel_folder).cache_path)
    return None


class _CacheWhenNeeded:
    """Stands in for a kernel's cache. Opening one takes a while, and most are never used."""

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        how = {k: sorted(v) if isinstance(v, set) else v for k, v in (_OPTIONS | options).items()}
        # numba's own stamp covers one file, and so misses an edit to a kernel that this one calls.
        self._stamp = repr((_source_stamp(function.__module__), how, numba.__version__))
        self._function = function

    @cached_property
    def _opened(self) -> object:
        with suppress(RuntimeError):  # No folder is writable, so there is nowhere to keep the code.
            return _KernelCache(self._function, self._stamp)
        return NullCache()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opened, name)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of one kernel, made quicker to load and safe for processes to share."""

    def __init__(self, function: Callable[..., Any], stamp: str) -> None:
        super().__init__(function)
        self._cache_file = _KernelFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        # numba would first import all of its compiler, and SciPy. Compiled code needs only this.
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _KernelFiles(IndexDataCacheFile):  # type: ignore[misc]
    """One file for each signature of a kernel, which is replaced whole.

    numba numbers the files in an index. Two processes can take the same number for different
    signatures, and from then on one of them loads the other's code.
    """

    def load(self, key: object) -> object:
        try:
            stamp, code = self._load_data(self._name(key))
        except (OSError, EOFError, pickle.UnpicklingError):  # Missing, or cut short by a crash.
            return None
        return pickle.loads(code) if stamp == self._source_stamp else None

    def save(self, key: object, compiled: object) -> None:
        with suppress(OSError):  # The disk is full, or Windows has the file open elsewhere.
            self._save_data(self._name(key), (self._source_stamp, self._dump(compiled)))

    def _name(self, key: object) -> str:
        return f"{Path(self._index_name).stem}.{_digest(key)[:16]}.nbc"


@cache
def _source_stamp(name: str) -> str:
    """A hash of a module's text, and of the kernels and constants that it has imported."""
    module = import_module(name)
    parts: list[object] = [Path(inspect.getfile(module)).read_bytes()]
    for key, value in vars(module).items():
        origin = getattr(value, "__module__", None)
        if (is_jitted(value) or origin == "segviewer.core.lanes") and origin != name:
            parts.append(_source_stamp(value.__module__))
        elif key.isupper() and isinstance(value, int | float | tuple):
            parts.append(value)
    return _digest(parts)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
