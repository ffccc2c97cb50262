"""A tab under the pictures, which works only while it is seen."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtGui import (
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from segviewer.workspace.sight import Sight
from segviewer.workspace.workspace import Workspace

T = TypeVar("T")


class Inspector(QWidget):
    """A tab. It comes to the front when the user picks its `tool`."""

    title: str
    tool = ""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._worker = workspace.workers.add("replace")
        self._subject: object = None
        workspace.sight_changed.connect(self._refresh_if_seen)
        workspace.run_changed.connect(self._refresh_if_seen)

    def subject(self, sight: Sight) -> object:
        """What the content depends on. While it stays equal, `refresh` is not called."""
        return sight.frame, sight.focus

    def refresh(self, sight: Sight) -> None:
        raise NotImplementedError

    def in_background(
        self, work: Callable[[Sight], T], sight: Sight, receive: Callable[[T], None]
    ) -> None:
        self._worker.call(partial(work, sight), receive)

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh_if_seen()

    def _refresh_if_seen(self) -> None:
        sight = self.workspace.sight
        if not self.isVisible():
            self._subject = None
        elif (
            sight is not None
            and sight.frame.reduction == 1
            and (subject := self.subject(sight)) != self._subject
        ):
            self._subject = subject
            self.refresh(sight)
