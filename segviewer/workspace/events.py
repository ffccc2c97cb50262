"""A signal with no Qt."""

from collections.abc import Callable


class Event:
    def __init__(self) -> None:
        self._listeners: list[Callable[[], None]] = []

    def connect(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[[], None]) -> None:
        self._listeners.remove(listener)

    def emit(self) -> None:
        for listener in list(self._listeners):
            if listener in self._listeners:  # An earlier one may have disconnected it.
                listener()
