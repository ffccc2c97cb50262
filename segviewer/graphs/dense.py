"""A dense eigensolver that leaves the window alive: SciPy's own holds the GIL, for seconds."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg.lapack import dsyevr_lwork

from segviewer.core.arrays import Array, Doubles
from segviewer.core.work import checkpoint

T = TypeVar("T")
_one_at_a_time = threading.Lock()


def lowest_eigenpairs(matrix: Doubles, count: int) -> tuple[Doubles, Doubles]:
    """Return a symmetric matrix's lowest eigenvalues, and (size, count) vectors. It is used up."""
    size = len(matrix)
    reals, integers = map(int, dsyevr_lwork(size, lower=True)[:2])
    values, vectors, status = np.empty(size), np.empty((size, count), order="F"), _integer(0)
    # Fortran takes every argument by its address.
    arguments = [
        *(np.array(letter) for letter in (b"V", b"I", b"L")),  # Vectors, by index, lower triangle.
        *(_integer(size), np.asfortranarray(matrix.T, float), _integer(size)),
        *(np.zeros(1), np.zeros(1), _integer(1), _integer(count), np.zeros(1)),
        *(_integer(0), values, vectors, _integer(size), np.empty(2 * size, np.intc)),
        *(np.empty(reals), _integer(reals), np.empty(integers, np.intc), _integer(integers)),
        status,
    ]
    _dsyevr()(*(one.ctypes.data for one in arguments))
    if status:
        raise np.linalg.LinAlgError(f"LAPACK's dsyevr failed with status {status}")
    return values[:count], vectors


def cancellable(work: Callable[[], T]) -> T:
    """Wait for work that cannot be interrupted. If the job is cancelled, it ends unheeded."""
    future: Future[T] = Future()

    def run() -> None:
        with _one_at_a_time:  # So that a dragged slider does not pile up abandoned work.
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)

    threading.Thread(target=run, name="segviewer-solver", daemon=True).start()
    try:
        while not wait([future], timeout=0.02).done:
            checkpoint()
    finally:
        future.cancel()
    return future.result()


def _integer(value: int) -> Array:
    return np.array(value, np.intc)


@cache
def _dsyevr() -> Any:
    """LAPACK's routine as SciPy ships it. A call through ctypes lets go of the GIL."""
    address = get_cython_function_address("scipy.linalg.cython_lapack", "dsyevr")
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 21)(address)
