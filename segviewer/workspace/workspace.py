"""The window's state, in parts by job."""

from segviewer.views.snapshots import Snapshot
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.running.runner import Runner
from segviewer.workspace.running.workers import Workers
from segviewer.workspace.storage import Storage
from segviewer.workspace.teacher import Teacher
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer


class Workspace:
    """Makes the parts and joins them. A pane is given only the parts that it needs.

    Call `poll` while `workers` is busy. Events are only ever emitted on the caller's thread.
    """

    def __init__(self) -> None:
        self.messages = Messages()
        self.workers = Workers(self.messages.complain)
        self.draft = Draft(Runner(self.workers, self._show), self.messages)
        self.viewer = Viewer(self.draft, self.workers)
        self.teacher = Teacher(self.draft, self.viewer, self.messages)
        self.toolbox = Toolbox(self.draft, self.viewer, self.teacher, self.messages)
        self.storage = Storage(self.draft, self.workers, self.messages)

    def poll(self) -> None:
        self.workers.poll()
        self.draft.runner.follow()

    def close(self) -> None:
        """Stop, and let go of all that can be made again. A program may still want the result."""
        self.workers.cancel()
        self.draft.files.clear()
        self.draft.runner.stages.clear()

    def _show(self, snapshot: Snapshot) -> None:
        self.viewer.show(snapshot)
