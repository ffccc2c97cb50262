"""The one way that kernels are compiled.

Kernels are serial and release the GIL; `core.work` spreads them over threads. numba's own
`parallel=True` kills the process on concurrent calls under the threading layer that Macs get.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def jit(function: Kernel, **options: object) -> Kernel:
    try:
        return cast(Kernel, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # No folder is writable, so there is nowhere to keep compiled code.
        return cast(Kernel, numba.njit(**_OPTIONS, **options)(function))


def inlined(function: Kernel) -> Kernel:
    """For a piece of an inner loop. It counts no references to arrays, and so can make none."""
    return jit(function, forceinline=True, _nrt=False)
