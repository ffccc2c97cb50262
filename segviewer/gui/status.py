"""The status line, and the strip where errors and notes show in place."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from segviewer.core.text import number_text, quantity
from segviewer.gui.widgets.banner import Banner
from segviewer.gui.widgets.basic import Caption, described, label
from segviewer.workspace.draft import Draft
from segviewer.workspace.messages import Messages
from segviewer.workspace.running.workers import is_compiling
from segviewer.workspace.storage import Storage
from segviewer.workspace.toolbox import Toolbox
from segviewer.workspace.viewer import Viewer

_SLOW_MILLISECONDS = 120
_MOST_VALUES = 5
_SHARE_FOR_WORDS = 0.75  # Of the line. The hint gives way to a summary that would be cut short.


class Status(QStatusBar):
    """The result in brief, and the token under the pointer or else the tool's hint.

    `banner` belongs above the pictures, where the window puts it.
    """

    def __init__(
        self, draft: Draft, viewer: Viewer, toolbox: Toolbox, storage: Storage, messages: Messages
    ) -> None:
        super().__init__()
        self._draft, self._viewer, self._toolbox = draft, viewer, toolbox
        self._storage, self._messages = storage, messages
        self.setSizeGripEnabled(False)
        self.summary, self.pointer = Caption("faint"), Caption("faint")
        self.pointer.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.hint = label(role="faint")
        self.hint.setMinimumWidth(1)
        self.pointer.hide()
        self.banner = Banner()
        self.error = self.banner.words
        self.progress = described(QProgressBar(), "Working")
        self.progress.setProperty("role", "thin")
        self.progress.setRange(0, 0)
        self.progress.setFixedSize(90, 4)
        self.progress.hide()
        self.addWidget(self.summary, 3)
        self.addWidget(self.pointer, 2)
        self.addWidget(self.hint)
        self.addPermanentWidget(self.progress)
        self.setContentsMargins(7, 0, 12, 0)
        self._watch = QTimer(self, interval=_SLOW_MILLISECONDS)
        self._watch.timeout.connect(self._show_activity)
        for event in (draft.run_changed, viewer.changed, messages.changed):
            event.connect(viewer.workers.unhurried(self._refresh))
        for event in (viewer.hover_changed, viewer.changed, toolbox.changed):
            event.connect(viewer.workers.unhurried(self._show_pointer))

    def watch(self) -> None:
        """Say what the workers are doing, if they are still at it in a moment."""
        if not self._watch.isActive():
            self._watch.start()

    def rest(self) -> None:
        """Take back what was said of the workers, now that they are done."""
        if not self.progress.isHidden():
            self._show_activity()

    def _show_activity(self) -> None:
        doing = {
            "Saving": self._storage.writer,
            "Opening": self._storage.opener,
            "Working": self._draft.runner.worker,
        }
        busy = [worker.activity or name for name, worker in doing.items() if worker.busy]
        if is_compiling() and self._viewer.workers.busy:
            busy = ["Compiling for this computer, which happens only once"]
        self.progress.setVisible(bool(busy))
        if busy:
            snapshot = self._viewer.snapshot
            preview = (
                f"Preview at 1/{snapshot.reduction} size. "
                if snapshot and snapshot.reduction > 1
                else ""
            )
            self.summary.show_text(f"{preview}{busy[0]}…")
        else:
            self._refresh()
            if not self._viewer.workers.busy:
                self._watch.stop()

    def _refresh(self) -> None:
        run, snapshot = self._draft.run, self._viewer.snapshot
        problem = self._messages.text if self._messages.is_error else run.error or ""
        # An error stays until a run that works, so that nothing jumps.
        if problem or not run.is_working:
            self.banner.show_text(problem)
        if run.final is not None and run.result is not None:
            self.progress.setVisible(self.progress.isVisible() and self._storage.writer.busy)
            tokens, selection = run.final.tokens, self._viewer.selection
            seconds = f"{run.seconds * 1000:.0f} ms" if run.seconds < 1 else f"{run.seconds:.1f} s"
            parts = [
                quantity(tokens.count, tokens.noun),
                quantity(run.final.count, "segment"),
                seconds,
            ]
            parts += [f"{selection.count:,} selected (Esc clears)"] if selection else []
            parts += (
                [self._messages.text] if self._messages.text and not problem else run.result.notes
            )
            self.summary.show_text(" · ".join(parts))
            self._show_pointer()
        elif run.error:
            self.summary.show_text("No result for these settings.")
        elif snapshot is not None and snapshot.reduction > 1 and self._draft.runner.worker.busy:
            self._show_activity()

    def _show_pointer(self) -> None:
        snapshot, token = self._viewer.snapshot, self._viewer.hover
        self.pointer.setVisible(snapshot is not None and token is not None)
        words = self.fontMetrics().horizontalAdvance(
            self.summary.text() + self._toolbox.active.hint
        )
        self.hint.setVisible(self.pointer.isHidden() and words < _SHARE_FOR_WORDS * self.width())
        self.hint.setText(self._toolbox.active.hint)
        if snapshot is not None and token is not None:
            space = snapshot.space
            values = space.unweighted(space.planes[:, token])
            parts = [
                f"{name} {number_text(value, 3)}"
                for name, value in zip(space.names[:_MOST_VALUES], values, strict=False)
            ]
            if snapshot.backdrop is not None and "row" not in space.names[:_MOST_VALUES]:
                row, column = (
                    snapshot.tokens.positions(np.array([token]))[:, 0] * snapshot.reduction
                )
                parts.insert(0, f"row {row:.0f}, column {column:.0f}")
            number, names = snapshot.token_labels[token], snapshot.class_names
            name = names[number - 1] if names and number else f"segment {number}"
            self.pointer.show_text(" · ".join([name, *parts]))
