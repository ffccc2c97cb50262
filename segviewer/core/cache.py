"""A byte-bounded store of stage results."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

T = TypeVar("T")

_ENTRY_OVERHEAD = 4096  # Bounds the number of small entries too.


class Cache:
    """Keeps the values used most recently. A key holds everything that its stage reads."""

    def __init__(self, max_bytes: float = math.inf) -> None:
        self.max_bytes = max_bytes
        self.used_bytes = 0
        self._entries: OrderedDict[Hashable, tuple[object, int]] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, key: Hashable) -> object:
        """Return a kept value, or None, for a stage that cannot be computed in one call."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return cast(T, self._entries[key][0])
        value = compute()
        size = _bytes_in(value) + _ENTRY_OVERHEAD
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size
                self.used_bytes += size
            while self.used_bytes > self.max_bytes:
                self.used_bytes -= self._entries.popitem(last=False)[1][1]
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.used_bytes = 0


def _bytes_in(value: object) -> int:
    if isinstance(value, tuple | list):
        return sum(map(_bytes_in, value))
    return int(getattr(value, "nbytes", 0))
