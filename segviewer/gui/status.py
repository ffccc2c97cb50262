"""The status line, and the strip where errors and notes show in place."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from segviewer.core.text import counted
from segviewer.gui.widgets.basic import Caption, described, label
from segviewer.workspace.running.workers import is_compiling
from segviewer.workspace.workspace import Workspace

_SLOW_MILLISECONDS = 120
_MOST_VALUES = 5


class Status(QStatusBar):
    """`error` belongs above the pictures, where the window puts it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.summary, self.pointer = Caption(), Caption("faint")
        self.error = label(role="error", wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.error.setMargin(5)
        self.error.hide()
        self.progress = described(QProgressBar(), "Working")
        self.progress.setRange(0, 0)
        self.progress.setFixedSize(90, 12)
        self.progress.hide()
        self.addWidget(self.summary, 3)
        self.addWidget(self.pointer, 2)
        self.addPermanentWidget(self.progress)
        self.pointer.hide()
        self._watch = QTimer(self, interval=_SLOW_MILLISECONDS)
        self._watch.timeout.connect(self._show_activity)
        for event in (workspace.run_changed, workspace.sight_changed, workspace.message_changed):
            event.connect(self._refresh)
        for event in (workspace.hover_changed, workspace.sight_changed):
            event.connect(self._show_pointer)

    def watch(self) -> None:
        """Say what the workers are doing, if they are still at it in a moment."""
        if not self._watch.isActive():
            self._watch.start()

    def _show_activity(self) -> None:
        workspace = self._workspace
        doing = {
            "Saving": workspace.writer,
            "Opening": workspace.opener,
            "Working": workspace.runner.worker,
        }
        busy = [worker.activity or name for name, worker in doing.items() if worker.busy]
        if is_compiling() and workspace.workers.busy:
            busy = ["Compiling for this computer, which happens only once"]
        self.progress.setVisible(bool(busy))
        if busy:
            frame = workspace.frame
            preview = (
                f"Preview at 1/{frame.reduction} size. " if frame and frame.reduction > 1 else ""
            )
            self.summary.show_text(f"{preview}{busy[0]}…")
        else:
            self._refresh()
            if not workspace.workers.busy:
                self._watch.stop()

    def _refresh(self) -> None:
        workspace, run, frame = self._workspace, self._workspace.run, self._workspace.frame
        problem = workspace.message if workspace.message_is_error else run.error or ""
        # An error stays until a run that works, so that nothing jumps.
        if problem or not run.is_working:
            self.error.setText(problem and f"⚠ {problem}")
            self.error.setVisible(bool(problem))
        if run.final is not None and run.result is not None:
            self.progress.setVisible(self.progress.isVisible() and workspace.writer.busy)
            tokens, selection = run.final.tokens, workspace.selection
            seconds = f"{run.seconds * 1000:.0f} ms" if run.seconds < 1 else f"{run.seconds:.1f} s"
            parts = [
                counted(tokens.count, tokens.noun),
                counted(run.final.count, "segment"),
                seconds,
            ]
            parts += [f"{selection.count:,} selected (Esc clears)"] if selection else []
            parts += [workspace.message] if workspace.message and not problem else run.result.notes
            self.summary.show_text(" · ".join(parts))
        elif run.error:
            self.summary.show_text("No result for these settings.")
        elif frame is not None and frame.reduction > 1 and workspace.runner.worker.busy:
            self._show_activity()

    def _show_pointer(self) -> None:
        frame, token = self._workspace.frame, self._workspace.hover
        self.pointer.setVisible(frame is not None and token is not None)
        if frame is not None and token is not None:
            space = frame.space
            values = space.unweighted(space.planes[:, token])
            parts = [
                f"{name} {value:.4g}"
                for name, value in zip(space.names[:_MOST_VALUES], values, strict=False)
            ]
            if frame.backdrop is not None:
                row, column = frame.tokens.positions(np.array([token]))[:, 0] * frame.reduction
                parts.insert(0, f"row {row:.0f}, column {column:.0f}")
            self.pointer.show_text(" · ".join([f"segment {frame.token_labels[token]}", *parts]))
