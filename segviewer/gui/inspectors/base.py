"""A tab in the drawer under the pictures, which works only while it is seen."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtGui import (
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from segviewer.views.sight import Sight
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.viewer import Viewer

T = TypeVar("T")
_PAUSE_SECONDS = 0.012


class Inspector(QWidget):
    """A tab. It opens when the user picks its `tool`."""

    title: str
    tool = ""
    comes_forward = False  # Whether it takes the front when it first applies.

    def __init__(self, draft: Draft, viewer: Viewer, messages: Messages) -> None:
        super().__init__()
        self.draft, self.viewer, self.messages = draft, viewer, messages
        self._worker, self._pause = (viewer.workers.add("replace") for _ in range(2))
        self._subject: object = None
        viewer.changed.connect(self.refresh_soon)
        draft.run_changed.connect(self.refresh_soon)

    def subject(self, sight: Sight) -> object:
        """What the content depends on. While it stays equal, `refresh` is not called."""
        return sight.snapshot, sight.focus

    def refresh(self, sight: Sight) -> None:
        raise NotImplementedError

    def in_background(
        self, work: Callable[[Sight], T], sight: Sight, receive: Callable[[T], None]
    ) -> None:
        self._worker.call(partial(work, sight), receive)

    def showEvent(self, _: QShowEvent) -> None:
        self.refresh_soon()

    def refresh_soon(self) -> None:
        """The pictures go first: filling a tab at the same time would hold them up."""
        if not self.isVisible():
            self._subject = None
        elif self._new_sight():
            self._pause.call(partial(time.sleep, _PAUSE_SECONDS), self._refresh_now)

    def _new_sight(self) -> Sight | None:
        sight = self.viewer.sight
        is_new = sight and sight.snapshot.reduction == 1 and self.subject(sight) != self._subject
        return sight if is_new else None

    def _refresh_now(self, _: None) -> None:
        if sight := self._new_sight():
            self._subject = self.subject(sight)
            self.refresh(sight)
