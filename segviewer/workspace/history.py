"""Undo and redo."""

import time
from collections import deque
from collections.abc import Hashable

from segviewer.document.document import Document

_MOST_UNDOS = 300
_MOST_DOT_BYTES = 100e6
_PAUSE_SECONDS = 1.0


class History:
    """Changes with one `gesture` in quick succession, such as a slider's drag, undo as one."""

    def __init__(self) -> None:
        self.past: deque[Document] = deque(maxlen=_MOST_UNDOS)
        self.future: list[Document] = []
        self._gesture: Hashable = None
        self._time = 0.0

    def record(self, before: Document, gesture: Hashable) -> None:
        now = time.monotonic()
        if gesture is None or gesture != self._gesture or now - self._time > _PAUSE_SECONDS:
            self.past.append(before)
            while len(self.past) > 1 and self._dot_bytes() > _MOST_DOT_BYTES:
                self.past.popleft()
        self.future.clear()
        self._gesture, self._time = gesture, now

    def undo(self, current: Document) -> Document:
        self._gesture = None
        self.future.append(current)
        return self.past.pop()

    def redo(self, current: Document) -> Document:
        self._gesture = None
        self.past.append(current)
        return self.future.pop()

    def _dot_bytes(self) -> int:
        return sum(dots.coordinates.nbytes for dots in {one.inputs.dots for one in self.past})
